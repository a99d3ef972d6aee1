#include "cli/out_of_memory.h"

#include "base/error.h"
#include "base/memory.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

/* In case the exit handler needs a lock that a suspended thread holds. */
enum { EXIT_HANDLER_TIMEOUT_SECONDS = 20 };
enum { PREALLOCATED_STACK_BYTES = 1 << 20 };

static size_t reserve_bytes;
static void *_Atomic retry_reserve, *_Atomic exit_reserve;
static void (*exit_handler)(void *context);
static void *exit_context;
static atomic_bool is_exiting;
static thread_local bool is_exiting_thread;

/* A stack that cannot grow is a SIGSEGV, so it grows while there is still address space. */
[[gnu::noinline]] static void grow_stack() {
  [[maybe_unused]] volatile char frame[PREALLOCATED_STACK_BYTES];
  frame[0] = 0;
}

void out_of_memory_prepare_process() {
  double headroom = memory_get_headroom_bytes();
  if (headroom == INFINITY) return;
  mallopt(M_ARENA_MAX, 1); /* each further arena takes 64 MiB of address space */
  if (headroom > 2 * PREALLOCATED_STACK_BYTES) grow_stack();
}

/* Its pages are never touched, so it takes address space and no resident memory. */
static void *map_reserve() {
  void *reserve =
      mmap(nullptr, reserve_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return reserve == MAP_FAILED ? nullptr : reserve;
}

void out_of_memory_map_reserves(size_t bytes) {
  reserve_bytes = bytes;
  exit_reserve = map_reserve();
  retry_reserve = map_reserve();
}

static bool release_reserve(void *_Atomic *reserve) {
  void *address = atomic_exchange(reserve, nullptr);
  return address && munmap(address, reserve_bytes) == 0;
}

void out_of_memory_set_exit_handler(void (*handler)(void *context), void *context) {
  exit_context = context;
  exit_handler = handler;
}

static void suspend_if_exiting() {
  while (is_exiting && !is_exiting_thread) pause();
}

static void exit_on_timeout(int) { _exit(ERROR_FAILURE); }

void out_of_memory_exit() {
  if (is_exiting_thread) _exit(ERROR_FAILURE); /* the handler itself ran out of memory */
  if (atomic_exchange(&is_exiting, true)) suspend_if_exiting();
  is_exiting_thread = true;
  signal(SIGALRM, exit_on_timeout);
  alarm(EXIT_HANDLER_TIMEOUT_SECONDS);
  release_reserve(&exit_reserve);
  if (exit_handler) exit_handler(exit_context);
  _exit(ERROR_FAILURE);
}

/* The sanitizers and SimGrid have allocators of their own. */
#if !defined(__SANITIZE_ADDRESS__) && !defined(PACKROUTE_SIMULATED)

/* Returns only if the allocation is worth retrying. */
static void handle_allocation_failure(size_t size) {
  if (release_reserve(&retry_reserve)) {
    memory_set_exhausted();
    return;
  }
  char message[200];
  int length = snprintf(message, sizeof message,
                        "packroute: out of memory: cannot allocate %zu bytes; allow the job more "
                        "memory (see ulimit -v)\n",
                        size);
  if (!is_exiting_thread) (void)!write(STDERR_FILENO, message, length);
  out_of_memory_exit();
}

/* Declares `next`, the definition of `function` that this program's own hides. */
#define DECLARE_NEXT(function)                                                                     \
  static typeof(function) *_Atomic next;                                                           \
  if (!next) next = (typeof(function) *)dlsym(RTLD_NEXT, #function);                               \
  suspend_if_exiting()

void *malloc(size_t size) {
  DECLARE_NEXT(malloc);
  for (;; handle_allocation_failure(size)) {
    void *block = next(size);
    if (block || size == 0) return block;
  }
}

void *calloc(size_t nmemb, size_t size) {
  DECLARE_NEXT(calloc);
  for (;; handle_allocation_failure(nmemb * size)) {
    void *block = next(nmemb, size);
    if (block || nmemb == 0 || size == 0) return block;
  }
}

void *realloc(void *ptr, size_t size) {
  DECLARE_NEXT(realloc);
  for (;; handle_allocation_failure(size)) {
    void *block = next(ptr, size);
    if (block || size == 0) return block;
  }
}

int posix_memalign(void **memptr, size_t alignment, size_t size) {
  DECLARE_NEXT(posix_memalign);
  for (;; handle_allocation_failure(size)) {
    int status = next(memptr, alignment, size);
    if (status != ENOMEM) return status;
  }
}

#endif
