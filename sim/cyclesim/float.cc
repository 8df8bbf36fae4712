#include "hart.h"

Stop ExecuteFloat(Hart&, uint32_t) { return Stop::kIllegalInstruction; }
