#include "hart.h"

Stop ExecuteVector(Hart&, Memory&, uint32_t) { return Stop::kIllegalInstruction; }
