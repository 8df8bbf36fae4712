// CFU Playground's cfu.h takes this macro from a header of this name, in RISC-V assembly. On the
// host, the instruction is its model.
#define opcode_R(opcode, funct3, funct7, rs1, rs2) software_cfu(funct3, funct7, rs1, rs2)
