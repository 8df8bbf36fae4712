// start.S for an image that uses Kelvin's SIMD.
#define KBENCH_DRAINS_SIMD
#include "platform/start.S"
