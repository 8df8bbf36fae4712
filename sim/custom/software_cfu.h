// For a CFU Playground project, whose model includes a header of this name from outside its folder.
// The model's own definition of software_cfu is all that kbench needs.
#include <stdint.h>
