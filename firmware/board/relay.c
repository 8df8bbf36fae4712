/* kbench's relay: it runs on a host core, loads and starts Kelvin, and forwards Kelvin's log to a
 * UART. docs/reference/board-protocol.md describes what it says. Add this file to your firmware,
 * supply the three functions below, set the UART up, and call kbench_relay.
 *
 * With KBENCH_SAME_CORE it is the resident loader of a board that has only one core. */
#include <stddef.h>
#include <stdint.h>

/* Yours. */
void kbench_uart_put(uint8_t byte); /* waits for room */
int kbench_uart_get(void);          /* the next byte, or at once -1 */
void kbench_relay_idle(void);       /* may be empty; must return before the UART's FIFO fills */

/* Never returns. With `run_at_once`, it first runs the image that is in memory already. */
void kbench_relay(int run_at_once);

/* The settings. These are Matcha's, and `kbench build` writes a copy with a target's own. */
#ifndef KBENCH_RANGES
#define KBENCH_RANGES {0x0, 0x3FFFFF} /* first and last addresses, as the core sees them */
#endif
#ifndef KBENCH_ENTRY
#define KBENCH_ENTRY 0x0
#endif
#ifndef KBENCH_HEADER
#define KBENCH_HEADER 0x3FFFC0
#endif
#ifndef KBENCH_CORE_MEMORY
#define KBENCH_CORE_MEMORY 0x5A000000 /* where this core sees the other's address 0 */
#endif
#ifndef KBENCH_CORE_CONTROL
#define KBENCH_CORE_CONTROL 0x5C000000
#endif

enum { VERSION = 1, BLOCK = 1024, BLOCKS_PER_SUM = 32, HEAD = 10, CRC_BYTES = 4, NEWS = 0 };
enum { SLIP_END = 0xC0, SLIP_ESCAPE = 0xDB, SLIP_ESCAPED_END = 0xDC, SLIP_ESCAPED_ESCAPE = 0xDD };

static const uint32_t ranges[][2] = {KBENCH_RANGES};
static uint8_t frame[HEAD + BLOCK + CRC_BYTES];
static size_t frame_length; /* one more than `frame` holds, once it is too long */
static int is_escaped;
static int is_line_fresh;
static uint32_t reply_crc;

static volatile uint8_t* core_bytes(uint32_t address) {
  return (volatile uint8_t*)((uintptr_t)(KBENCH_CORE_MEMORY) + address);
}

static int is_in_memory(uint32_t address, uint32_t length) {
  for (size_t i = 0; i < sizeof ranges / sizeof *ranges; ++i) {
    if (address < ranges[i][0] || address > ranges[i][1]) continue;
    return length == 0 || length - 1 <= ranges[i][1] - address;
  }
  return 0;
}

static uint32_t crc32(uint32_t crc, const volatile uint8_t* bytes, size_t count) {
  static const uint32_t table[16] = {0x00000000, 0x1DB71064, 0x3B6E20C8, 0x26D930AC,
                                     0x76DC4190, 0x6B6B51F4, 0x4DB26158, 0x5005713C,
                                     0xEDB88320, 0xF00F9344, 0xD6D6A3E8, 0xCB61B38C,
                                     0x9B64C2B0, 0x86D3D2D4, 0xA00AE278, 0xBDBDF21C};
  crc = ~crc;
  while (count--) {
    crc ^= *bytes++;
    crc = crc >> 4 ^ table[crc & 15];
    crc = crc >> 4 ^ table[crc & 15];
  }
  return ~crc;
}

/* Replies. */

static void put(uint8_t byte) {
  kbench_uart_put(byte);
  is_line_fresh = byte == '\n';
  reply_crc = crc32(reply_crc, &byte, 1);
}

static void put_text(const char* text) {
  while (*text) put((uint8_t)*text++);
}

static void put_hex(uint32_t value, int digits) {
  while (digits--) put((uint8_t)"0123456789abcdef"[value >> 4 * digits & 15]);
}

static void put_value(uint32_t value) {
  put(' ');
  put_hex(value, 8);
}

static void begin_reply(uint8_t sequence, const char* word) {
  if (!is_line_fresh) put_text("\r\n");
  put_text("kbench-board: ");
  reply_crc = 0;
  put_hex(sequence, 2);
  put(' ');
  put_text(word);
}

static void end_reply(void) {
  put_value(reply_crc);
  put_text("\r\n");
}

static void reply(uint8_t sequence, const char* word) {
  begin_reply(sequence, word);
  end_reply();
}

/* The benchmarked core. */

#ifdef KBENCH_SAME_CORE

void kbench_enter_image(uint32_t entry);

static void stop_core(void) {}
static void ask_again(void) {}
static int follow_core(void) { return 0; }
static int can_start_at(uint32_t entry) { return entry % 4 == 0; }
static const uint32_t log_route[] = {KBENCH_UART};

static void start_core(uint32_t entry) {
  is_line_fresh = 0;
  kbench_enter_image(entry);
}

#else

enum { INTR_STATE = 0, CTRL = 3 };                            /* words of the control block */
enum { FINISHED = 2, INSTRUCTION_FAULT = 4, DATA_FAULT = 8 }; /* of INTR_STATE */
enum { FAULTED = INSTRUCTION_FAULT | DATA_FAULT };
enum { HOLD = 2, PC_START_SHIFT = 2, PC_START_BITS = 22 }; /* of CTRL */
enum { TOTALS_WORDS = 4, LOG_ADDRESS_WORD = 15 };          /* of the output header */
#define STILL_RUNNING 0x0BADD00Du
#define LOG_OVERFLOWED 0x80000000u

static enum { NO_RUN, RUNNING, SENDING_THE_REST, ALL_SENT } run;
static uint32_t ending; /* INTR_STATE, once the core has stopped */
static uint32_t forwarded;
static const uint32_t log_route[] = {0, KBENCH_HEADER, 0};

static int can_start_at(uint32_t entry) { return entry % 4 == 0 && entry >> PC_START_BITS == 0; }

static volatile uint32_t* control(void) {
  return (volatile uint32_t*)(uintptr_t)(KBENCH_CORE_CONTROL);
}

static volatile uint32_t* core_words(uint32_t address) {
  return (volatile uint32_t*)((uintptr_t)(KBENCH_CORE_MEMORY) + address);
}

/* Memory and the control block are different devices, whose accesses must not pass each other. */
static void order_accesses(void) {
#if defined(__riscv) && defined(__GNUC__)
  __asm__ volatile("fence" ::: "memory");
#endif
}

static void stop_core(void) {
  control()[CTRL] = HOLD;
  control()[INTR_STATE] = FINISHED | FAULTED;
  order_accesses();
  run = NO_RUN;
}

/* An image names its log only after emptying it, so the last image's is never taken for new. */
static void start_core(uint32_t entry) {
  volatile uint32_t* header = core_words(KBENCH_HEADER);
  for (int i = 0; i <= LOG_ADDRESS_WORD; ++i) header[i] = i ? 0 : STILL_RUNNING;
  control()[CTRL] = entry << PC_START_SHIFT | HOLD; /* Kelvin takes its PC while it is held */
  order_accesses();
  forwarded = 0;
  run = RUNNING;
  control()[CTRL] = entry << PC_START_SHIFT;
}

static void ask_again(void) {
  if (run != ALL_SENT) return;
  forwarded = 0;
  run = SENDING_THE_REST;
}

static void send_ending(int has_overflowed) {
  if (has_overflowed) reply(NEWS, "overflowed");
  begin_reply(NEWS, ending & FAULTED ? "fault" : "halted");
  for (int i = 0; i < TOTALS_WORDS; ++i) put_value(core_words(KBENCH_HEADER)[i]);
  end_reply();
  frame_length = 0; /* noise that looked like a frame must not swallow a `?` */
  run = ALL_SENT;
}

/* Forwards one byte at most, so that the UART is never left unread. Gives 0 if there was none. */
static int follow_core(void) {
  if (run == NO_RUN || run == ALL_SENT) return 0;
  if (run == RUNNING && (ending = control()[INTR_STATE] & (FINISHED | FAULTED)) != 0) {
    stop_core();
    run = SENDING_THE_REST;
  }
  const uint32_t log = core_words(KBENCH_HEADER)[LOG_ADDRESS_WORD];
  const uint32_t word = log && log % 4 == 0 && is_in_memory(log, 4) ? *core_words(log) : 0;
  const uint32_t length = word & ~LOG_OVERFLOWED;
  if (forwarded < length && is_in_memory(log, 4 + length)) {
    put(*core_bytes(log + 4 + forwarded++));
    return 1;
  }
  if (run == SENDING_THE_REST) send_ending((word & LOG_OVERFLOWED) != 0);
  return 0;
}

#endif

/* Commands. */

static uint32_t frame_word(size_t offset) {
  uint32_t word = 0;
  for (size_t i = 4; i--;) word = word << 8 | frame[offset + i];
  return word;
}

static void send_sums(uint8_t sequence, uint32_t address, uint32_t length) {
  begin_reply(sequence, "ok");
  for (uint32_t done = 0; done < length; done += BLOCK) {
    put_value(crc32(0, core_bytes(address + done), length - done < BLOCK ? length - done : BLOCK));
  }
  end_reply();
}

static void describe_board(uint8_t sequence) {
  begin_reply(sequence, "ok");
  for (size_t i = 0; i < sizeof log_route / sizeof *log_route; ++i) put_value(log_route[i]);
  for (size_t i = 0; i < sizeof ranges / sizeof *ranges; ++i) {
    put_value(ranges[i][0]);
    put_value(ranges[i][1]);
  }
#ifdef KBENCH_EXTENSIONS
  put_value(KBENCH_EXTENSIONS);
#endif
  end_reply();
}

static int store(uint32_t address, const uint8_t* bytes, uint32_t length) {
  volatile uint8_t* memory = core_bytes(address);
  for (uint32_t i = 0; i < length; ++i) memory[i] = bytes[i];
  for (uint32_t i = 0; i < length; ++i) {
    if (memory[i] != bytes[i]) return 0;
  }
  return 1;
}

static void obey(size_t payload_length) {
  const uint8_t command = frame[0], sequence = frame[1];
  const uint32_t address = frame_word(2), length = frame_word(6);
  const int is_allowed = is_in_memory(address, length);
  stop_core();
  if (command == 'H') {
    begin_reply(sequence, "ok");
    put_value(VERSION);
    end_reply();
  } else if (command == 'D') {
    describe_board(sequence);
  } else if (command == 'S' && is_allowed && length <= (uint32_t)BLOCK * BLOCKS_PER_SUM) {
    send_sums(sequence, address, length);
  } else if (command == 'W' && is_allowed && length == payload_length) {
    reply(sequence, store(address, frame + HEAD, length) ? "ok" : "failed");
  } else if (command == 'G' && is_allowed && can_start_at(address)) {
    reply(sequence, "started");
    start_core(address);
  } else {
    reply(sequence, "refused");
  }
}

static void end_frame(void) {
  const size_t length = frame_length, summed = length - CRC_BYTES;
  frame_length = 0;
  is_escaped = 0;
  if (length == 0) return;
  if (length >= HEAD + CRC_BYTES && length <= sizeof frame &&
      crc32(0, frame, summed) == frame_word(summed)) {
    obey(summed - HEAD);
  } else {
    reply(NEWS, "damaged");
  }
}

static void receive(uint8_t byte) {
  if (byte == SLIP_END) {
    end_frame();
  } else if (frame_length == 0 && (byte < 'A' || byte > 'Z')) { /* no frame begins so */
    if (byte == '?') ask_again();
  } else if (byte == SLIP_ESCAPE) {
    is_escaped = 1;
  } else {
    if (is_escaped && byte == SLIP_ESCAPED_END) byte = SLIP_END;
    if (is_escaped && byte == SLIP_ESCAPED_ESCAPE) byte = SLIP_ESCAPE;
    is_escaped = 0;
    if (frame_length < sizeof frame) frame[frame_length] = byte;
    if (frame_length <= sizeof frame) ++frame_length;
  }
}

static void serve(void) {
  for (;;) {
    const int byte = kbench_uart_get();
    if (byte >= 0) {
      receive((uint8_t)byte);
    } else if (!follow_core()) {
      kbench_relay_idle();
    }
  }
}

void kbench_relay(int run_at_once) {
  stop_core();
  reply(NEWS, "ready");
  if (run_at_once) start_core(KBENCH_ENTRY);
  serve();
}

#ifdef KBENCH_SAME_CORE
/* After an image has handed back, or a command has trapped on memory that is not there. */
void kbench_relay_resume(int has_trapped) {
  if (has_trapped) reply(frame[1], "failed");
  serve();
}
#endif
