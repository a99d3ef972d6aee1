/* Point-to-point messages. Nothing here blocks, since the other rank may be deep in a computation.
 */
#include "base/array.h"
#include "base/clock.h"
#include "comm/internal.h"

#include <dlfcn.h>
#include <math.h>
#include <pthread.h>

/* A rank sleeps for a fraction of the time that it has waited already, so that the delay stays
 * small beside the work that it waits for. */
constexpr double SLEEP_FRACTION = 1.0 / 16;
constexpr double MIN_SLEEP_SECONDS = 1e-5;
constexpr double MAX_SLEEP_SECONDS = 1e-3;

/* A message up to this size has fully arrived when a probe sees it. */
enum { EAGER_BYTES = 4000 };

/* Serialises comm_send_before_exit with the main thread's point-to-point calls, the only MPI calls
 * that can run while other threads compute. Recursive, as the main thread may exit from one. */
static pthread_mutex_t mpi_mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

typedef bool YieldSetter(bool should_yield);

/* Sets whether MPI calls sched_yield whenever a call finds nothing to do, and returns the previous
 * setting. Open MPI does so when the ranks outnumber the cores. That suits its blocking calls, but
 * would cost a computing rank its time slice in each poll. Its parameter mpi_yield_when_idle is
 * read-only after MPI_Init, which a library's caller runs, so this calls the setter behind it.
 * MPICH does not yield in a poll. */
static bool set_yield_when_idle(bool should_yield) {
  static YieldSetter *setter;
  static gsize is_initialised;
  if (g_once_init_enter(&is_initialised)) {
    setter = (YieldSetter *)dlsym(RTLD_DEFAULT, "opal_progress_set_yield_when_idle");
    g_once_init_leave(&is_initialised, true);
  }
  return setter && setter(should_yield);
}

/* Precedes MPI calls that do not block. Returns the argument of end_polling. */
static bool begin_polling() {
  pthread_mutex_lock(&mpi_mutex);
  return set_yield_when_idle(false);
}

static void end_polling(bool was_yielding) {
  set_yield_when_idle(was_yielding);
  pthread_mutex_unlock(&mpi_mutex);
}

void comm_sleep_with_backoff(const Comm *comm, double max_seconds) {
  double seconds = (clock_get_seconds() - comm->last_activity_time) * SLEEP_FRACTION;
  seconds = fmin(max_seconds, CLAMP(seconds, MIN_SLEEP_SECONDS, MAX_SLEEP_SECONDS));
  struct timespec duration = {.tv_nsec = (long)(seconds * 1e9)};
  nanosleep(&duration, nullptr);
}

bool comm_test_request(MPI_Request *request) {
  if (*request == MPI_REQUEST_NULL) return true;
  int is_complete;
  bool was_yielding = begin_polling();
  MPI_Test(request, &is_complete, MPI_STATUS_IGNORE);
  end_polling(was_yielding);
  return is_complete;
}

void comm_set_background_tag(Comm *comm, int tag) { comm->background_tag = tag; }

static void record_activity(Comm *comm, int tag) {
  if (tag != comm->background_tag) comm->last_activity_time = clock_get_seconds();
}

void comm_inject_delays(Comm *comm, uint64_t seed, double max_seconds, int unordered_tag) {
  comm->delay_random.state = seed * comm->size + comm->rank;
  comm->max_delay_seconds = max_seconds;
  comm->unordered_tag = unordered_tag;
}

static void add_incoming(Comm *comm, Message message, MPI_Request request) {
  IncomingMessage entry = {.message = message, .request = request};
  if (comm->max_delay_seconds > 0)
    entry.delivery_time =
        clock_get_seconds() + comm->max_delay_seconds * random_draw_unit(&comm->delay_random);
  arrput(comm->incoming, entry);
}

void comm_send(Comm *comm, int rank, int tag, GBytes *body) {
  comm->sent_count++;
  record_activity(comm, tag);
  g_bytes_ref(body);
  if (rank == comm->rank) {
    add_incoming(comm, (Message){rank, tag, body}, MPI_REQUEST_NULL);
    return;
  }
  size_t size;
  const void *data = g_bytes_get_data(body, &size);
  g_assert(size <= INT32_MAX);
  bool was_yielding = begin_polling();
  MPI_Isend(data, (int)size, MPI_BYTE, rank, tag, comm->communicator,
            arraddnptr(comm->send_requests, 1));
  end_polling(was_yielding);
  arrput(comm->send_bodies, body);
}

void comm_send_before_exit(Comm *comm, int rank, int tag) {
  pthread_mutex_lock(&mpi_mutex);
  MPI_Send(nullptr, 0, MPI_BYTE, rank, tag, comm->communicator);
}

static void release_sends(Comm *comm) {
  for (int k = arrcount(comm->send_requests) - 1; k >= 0; k--) {
    if (!comm_test_request(&comm->send_requests[k])) continue;
    g_bytes_unref(comm->send_bodies[k]);
    arrdelswap(comm->send_requests, k);
    arrdelswap(comm->send_bodies, k);
  }
}

/* Open MPI looks for a match before it reads its queues, so only a second probe sees a message
 * that came since the last call. */
static bool probe_message(Comm *comm, MPI_Status *status) {
  int found = false;
  for (int attempt = 0; attempt < 2 && !found; attempt++)
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm->communicator, &found, status);
  return found;
}

static void start_receives(Comm *comm) {
  for (MPI_Status status; probe_message(comm, &status);) {
    int size;
    MPI_Get_count(&status, MPI_BYTE, &size);
    void *data = g_malloc(size);
    Message message = {status.MPI_SOURCE, status.MPI_TAG, g_bytes_new_take(data, size)};
    MPI_Request request;
    MPI_Irecv(data, size, MPI_BYTE, message.source, message.tag, comm->communicator, &request);
    if (size <= EAGER_BYTES) MPI_Wait(&request, MPI_STATUS_IGNORE);
    add_incoming(comm, message, request);
  }
}

static bool would_overtake(const Comm *comm, int index) {
  const Message *message = &comm->incoming[index].message;
  if (message->tag == comm->unordered_tag) return false;
  for (int k = 0; k < index; k++) {
    const Message *earlier = &comm->incoming[k].message;
    if (earlier->source == message->source && earlier->tag != comm->unordered_tag) return true;
  }
  return false;
}

static bool pop_incoming(Comm *comm, Message *message) {
  for (int k = 0; k < arrcount(comm->incoming); k++) {
    IncomingMessage *entry = &comm->incoming[k];
    if (entry->delivery_time > 0 && clock_get_seconds() < entry->delivery_time) continue;
    if (!comm_test_request(&entry->request)) {
      comm->last_activity_time =
          clock_get_seconds(); /* a long message moves only while both ends call MPI */
    } else if (!would_overtake(comm, k)) {
      *message = entry->message;
      arrdel(comm->incoming, k);
      comm->received_count++;
      record_activity(comm, message->tag);
      return true;
    }
  }
  return false;
}

static bool try_receive(Comm *comm, Message *message) {
  if (comm->size == 1) return pop_incoming(comm, message);
  bool was_yielding = begin_polling();
  bool is_received = pop_incoming(comm, message);
  if (!is_received) {
    release_sends(comm);
    start_receives(comm);
    is_received = pop_incoming(comm, message);
  }
  end_polling(was_yielding);
  return is_received;
}

bool comm_receive(Comm *comm, double timeout_seconds, Message *message) {
  if (try_receive(comm, message)) return true;
  double deadline = clock_get_seconds() + timeout_seconds;
  while (timeout_seconds > 0) {
    comm_sleep_with_backoff(comm, timeout_seconds);
    if (try_receive(comm, message)) return true;
    timeout_seconds = deadline - clock_get_seconds();
  }
  return false;
}

/* Mattern's four-counter termination detection. If the messages sent by this wave equal those
 * received by the previous wave, then none was in flight between the two, and so none can be sent
 * any more. */
static bool detect_quiescence(Comm *comm) {
  if (comm->size == 1) return comm->sent_count == comm->received_count;
  if (comm->wave_step == WAVE_NONE) {
    comm->wave_counts[0] = comm->sent_count;
    comm->wave_counts[1] = comm->received_count;
    comm->last_activity_time = clock_get_seconds();
    MPI_Ireduce(comm->wave_counts, comm->wave_totals, 2, MPI_INT64_T, MPI_SUM, 0,
                comm->communicator, &comm->wave);
    comm->wave_step = WAVE_IN;
  }
  if (comm->wave_step == WAVE_IN && comm_test_request(&comm->wave)) {
    MPI_Ibcast(comm->wave_totals, 2, MPI_INT64_T, 0, comm->communicator, &comm->wave);
    comm->wave_step = WAVE_OUT;
  }
  if (comm->wave_step != WAVE_OUT || !comm_test_request(&comm->wave)) return false;
  comm->wave_step = WAVE_NONE;
  bool is_quiescent = comm->wave_totals[0] == comm->previous_received_count;
  comm->previous_received_count = is_quiescent ? -1 : comm->wave_totals[1];
  return is_quiescent;
}

bool comm_drain(Comm *comm, Message *message) {
  while (!try_receive(comm, message)) {
    if (detect_quiescence(comm)) {
      for (release_sends(comm); arrcount(comm->send_requests) > 0; release_sends(comm))
        comm_sleep_with_backoff(comm, INFINITY);
      return false;
    }
    comm_sleep_with_backoff(comm, INFINITY);
  }
  return true;
}
