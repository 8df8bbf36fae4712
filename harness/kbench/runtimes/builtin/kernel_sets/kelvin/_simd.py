"""Facts of Kelvin's SIMD unit that several planners need."""

REGISTER_BYTES = 32  # kRegisterBytes
SIGNED_DATA_AND_WEIGHTS = 1 << 21 | 1 << 31  # in the command of either convolution engine
