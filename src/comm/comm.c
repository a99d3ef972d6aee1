/* Starting MPI, and the collectives. */
#include "comm/comm.h"

#include "base/array.h"
#include "base/byte_codec.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "comm/internal.h"

#include <math.h>

bool comm_start_world(const Launcher *launcher, MPI_Comm *world, GError **error) {
  *world = MPI_COMM_NULL;
  if (!launcher_needs_mpi(launcher)) return true;
  if (!launcher_check_before_init(launcher, error)) return false;
  int thread_level, size;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &thread_level);
  *world = MPI_COMM_WORLD;
  MPI_Comm_size(*world, &size);
  return launcher_check_world_size(launcher, size, error);
}

void comm_stop_world() {
  int is_initialised;
  MPI_Initialized(&is_initialised);
  if (is_initialised) MPI_Finalize();
}

bool comm_convert_fortran_handle(MPI_Fint handle, MPI_Comm *communicator, GError **error) {
  int is_initialised;
  MPI_Initialized(&is_initialised);
  if (!is_initialised)
    return error_set(error, ERROR_INPUT,
                     "comm: the MPI library that libpackroute links is not initialised; the caller "
                     "must use the same MPI library");
  *communicator = MPI_Comm_f2c(handle);
  return true;
}

Comm *comm_new(MPI_Comm communicator) {
  Comm *comm = g_new(Comm, 1);
  *comm = (Comm){.communicator = MPI_COMM_NULL,
                 .machine = MPI_COMM_NULL,
                 .size = 1,
                 .wave = MPI_REQUEST_NULL,
                 .previous_received_count = -1,
                 .background_tag = -1,
                 .unordered_tag = -1};
  if (communicator != MPI_COMM_NULL) MPI_Comm_size(communicator, &comm->size);
  if (comm->size > 1) {
    MPI_Comm_dup(communicator, &comm->communicator);
    /* No call here checks its result, whatever handler the caller's communicator has. */
    MPI_Comm_set_errhandler(comm->communicator, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(comm->communicator, &comm->rank);
  }
  return comm;
}

void comm_free(Comm *comm) {
  if (!comm) return;
  for (Message message; comm_drain(comm, &message);) g_bytes_unref(message.body);
  if (comm->machine != MPI_COMM_NULL) MPI_Comm_free(&comm->machine);
  if (comm->size > 1) MPI_Comm_free(&comm->communicator);
  arrfree(comm->send_requests);
  arrfree(comm->send_bodies);
  arrfree(comm->incoming);
  g_free(comm);
}

int comm_get_rank(const Comm *comm) { return comm->rank; }
int comm_get_size(const Comm *comm) { return comm->size; }

/* MPI_Wait would spin. */
static void wait_for_request(Comm *comm, MPI_Request *request) {
  comm->last_activity_time = clock_get_seconds();
  while (!comm_test_request(request)) comm_sleep_with_backoff(comm, INFINITY);
}

size_t comm_broadcast_size(Comm *comm, int root, GBytes *bytes) {
  uint64_t size = comm->rank == root ? g_bytes_get_size(bytes) : 0;
  MPI_Request request;
  MPI_Ibcast(&size, 1, MPI_UINT64_T, root, comm->communicator, &request);
  wait_for_request(comm, &request);
  return size;
}

GBytes *comm_broadcast_data(MPI_Comm communicator, int root, GBytes *buffer, size_t size) {
  char *data = buffer ? (char *)g_bytes_get_data(buffer, nullptr) : g_malloc(size);
  for (size_t offset = 0; offset < size; offset += INT32_MAX)
    MPI_Bcast(data + offset, (int)MIN(size - offset, INT32_MAX), MPI_BYTE, root, communicator);
  return buffer ? g_bytes_ref(buffer) : g_bytes_new_take(data, size);
}

static GBytes *broadcast_from_rank(Comm *comm, int root, GBytes *bytes) {
  if (comm->size == 1) return g_bytes_ref(bytes);
  size_t size = comm_broadcast_size(comm, root, bytes);
  return comm_broadcast_data(comm->communicator, root, comm->rank == root ? bytes : nullptr, size);
}

GBytes *comm_broadcast(Comm *comm, GBytes *bytes) { return broadcast_from_rank(comm, 0, bytes); }

bool comm_agree_on_error(Comm *comm, GError **error) {
  if (comm->size == 1) return !*error;
  int candidate = *error ? comm->rank : comm->size, first_failed_rank;
  MPI_Request request;
  MPI_Ireduce(&candidate, &first_failed_rank, 1, MPI_INT, MPI_MIN, 0, comm->communicator, &request);
  wait_for_request(comm, &request);
  MPI_Ibcast(&first_failed_rank, 1, MPI_INT, 0, comm->communicator, &request);
  wait_for_request(comm, &request);
  if (first_failed_rank == comm->size) return true;

  GByteArray *out = g_byte_array_new();
  if (*error) {
    codec_put_int(out, (*error)->code);
    codec_put_text(out, (*error)->message);
  }
  g_autoptr(GBytes) local_error = g_byte_array_free_to_bytes(out);
  g_autoptr(GBytes) first_error = broadcast_from_rank(comm, first_failed_rank, local_error);
  ByteReader in = codec_open_reader(first_error);
  ErrorKind kind = codec_get_int(&in);
  g_autofree char *message = codec_get_text(&in);
  g_clear_error(error);
  return error_set(error, kind, "%s", message);
}

GBytes *comm_read_file(Comm *comm, const char *path, GError **error) {
  size_t size;
  char *bytes = comm->rank == 0 ? file_read(path, &size, error) : nullptr;
  g_autoptr(GBytes) local = bytes ? g_bytes_new_take(bytes, size) : nullptr;
  return comm_agree_on_error(comm, error) ? comm_broadcast(comm, local) : nullptr;
}

void *comm_gather(Comm *comm, const void *local, size_t size) {
  if (comm->size == 1) return g_memdup2(local, size);
  void *all = comm->rank == 0 ? g_malloc_n(comm->size, size) : nullptr;
  MPI_Request request;
  MPI_Igather(local, (int)size, MPI_BYTE, all, (int)size, MPI_BYTE, 0, comm->communicator,
              &request);
  wait_for_request(comm, &request);
  return all;
}

GBytes *comm_concatenate(Comm *comm, GBytes *local) {
  if (comm->size == 1) return g_bytes_ref(local);
  int size = (int)g_bytes_get_size(local), total_size = 0;
  g_autofree int *sizes = comm_gather(comm, &size, sizeof size);
  g_autofree int *offsets = g_new(int, comm->size);
  for (int rank = 0; sizes && rank < comm->size; rank++) {
    g_assert(sizes[rank] <= INT32_MAX - total_size);
    offsets[rank] = total_size;
    total_size += sizes[rank];
  }
  void *all = g_malloc(total_size);
  MPI_Request request;
  MPI_Igatherv(g_bytes_get_data(local, nullptr), size, MPI_BYTE, all, sizes, offsets, MPI_BYTE, 0,
               comm->communicator, &request);
  wait_for_request(comm, &request);
  return sizes ? g_bytes_new_take(all, total_size) : nullptr;
}

void comm_wait_at_barrier(Comm *comm) {
  if (comm->size > 1) MPI_Barrier(comm->communicator);
}

MPI_Comm comm_get_machine_communicator(Comm *comm) {
  if (comm->machine == MPI_COMM_NULL)
    MPI_Comm_split_type(comm->communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comm->machine);
  return comm->machine;
}

void *comm_gather_on_machine(Comm *comm, const void *local, size_t size, int *count) {
  *count = 1;
  if (comm->size == 1) return g_memdup2(local, size);
  MPI_Comm machine = comm_get_machine_communicator(comm);
  MPI_Comm_size(machine, count);
  void *all = g_malloc_n(*count, size);
  MPI_Allgather(local, (int)size, MPI_BYTE, all, (int)size, MPI_BYTE, machine);
  return all;
}
