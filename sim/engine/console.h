// Where the program's text goes. It is not `stdout` itself, to which the user's models may print.
#ifndef KBENCH_SIM_ENGINE_CONSOLE_H_
#define KBENCH_SIM_ENGINE_CONSOLE_H_

#include <stdio.h>

inline FILE* g_console = stdout;

#endif  // KBENCH_SIM_ENGINE_CONSOLE_H_
