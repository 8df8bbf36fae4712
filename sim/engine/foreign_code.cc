#include "engine/foreign_code.h"

#include "engine/require.h"

#ifdef _WIN32

namespace foreign_code {
void Watch(uint32_t) { Require(false, "models of custom hardware need Linux, macOS or WSL"); }
void EndWatch() {}
Visit::Visit(uint32_t, int64_t) {}
Visit::~Visit() {}
void* Open(const char*) { return nullptr; }
void* Find(void*, const char*) { return nullptr; }
void Close(void*) {}
void Fail(const char*, const char*) { abort(); }
}  // namespace foreign_code

#else

#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include "engine/console.h"

namespace foreign_code {
namespace {

constexpr uint32_t kTickMilliseconds = 100;
constexpr off_t kMostPrintedBytes = 16 << 20;

volatile int64_t g_library = -1, g_pc = kNoPc;
volatile uint32_t g_ticks;  // in this visit; a process that is suspended gets none
uint32_t g_patience_milliseconds;
int g_stderr;

void PrintTo(const char* path) {
  const int file = open(path, O_WRONLY | O_CREAT, 0666);
  dup2(file, STDOUT_FILENO);
  dup2(file, STDERR_FILENO);
  close(file);
}

void OnTick(int) {
  if (lseek(STDOUT_FILENO, 0, SEEK_CUR) > kMostPrintedBytes) PrintTo("/dev/null");
  if (g_library < 0) return;
  g_ticks = g_ticks + 1;
  if (g_ticks * kTickMilliseconds <= g_patience_milliseconds) return;
  char seconds[32];
  snprintf(seconds, sizeof(seconds), "%g s", g_patience_milliseconds / 1000.0);
  Fail("hangs: one call did not return in ", seconds);
}

void OnCrash(int signal) {
  Fail("crashed: ", signal == SIGFPE    ? "it divided by zero"
                    : signal == SIGABRT ? "it aborted"
                    : signal == SIGSEGV || signal == SIGBUS
                        ? "it used a bad pointer, or overflowed its stack"
                        : "it reached a trap");
}

void Handle(int signal, void (*handler)(int)) {
  struct sigaction action = {};
  action.sa_handler = handler;
  action.sa_flags = SA_ONSTACK | SA_RESTART;
  sigaction(signal, &action, nullptr);
}

}  // namespace

void Watch(uint32_t patience_milliseconds) {
  g_patience_milliseconds = patience_milliseconds;
  g_console = fdopen(dup(STDOUT_FILENO), "w");
  Require(g_console, "cannot keep the console");
  g_stderr = dup(STDERR_FILENO);
  PrintTo("printed");
  setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);  // so that a crash loses no line

  static char spare_stack[1 << 17];
  stack_t stack = {};
  stack.ss_sp = spare_stack;
  stack.ss_size = sizeof(spare_stack);
  sigaltstack(&stack, nullptr);
  constexpr int kCrashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
  for (const int signal : kCrashes) Handle(signal, OnCrash);
  atexit([] {
    if (g_library >= 0) Fail("called exit");
  });
  Handle(SIGALRM, OnTick);
  const itimerval ticks = {{0, 1000 * kTickMilliseconds}, {0, 1000 * kTickMilliseconds}};
  setitimer(ITIMER_REAL, &ticks, nullptr);
}

void EndWatch() { dup2(g_stderr, STDERR_FILENO); }

Visit::Visit(uint32_t library, int64_t pc) {
  g_ticks = 0;
  g_pc = pc;
  g_library = library;
}

Visit::~Visit() { g_library = -1; }

void* Open(const char* path) {
  void* handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (!handle) Fail("cannot be loaded: ", dlerror());
  return handle;
}

void* Find(void* handle, const char* symbol) {
  void* address = dlsym(handle, symbol);
  if (!address) Fail("lacks ", symbol);
  return address;
}

void Close(void* handle) { dlclose(handle); }

// It allocates nothing, since the heap may be what is damaged.
void Fail(const char* phrase, const char* more) {
  char line[512];
  const int size = snprintf(line, sizeof(line), "%" PRId64 " %" PRId64 " %.100s%.300s", g_library,
                            g_pc, phrase, more);
  const bool is_told = write(open("failure", O_WRONLY | O_CREAT, 0666), line, size) == size;
  fflush(g_console);
  _exit(is_told ? 3 : 2);
}

}  // namespace foreign_code

#endif
