/* A broadcast into memory that the ranks of a machine share. It uses System V segments: an MPI
 * window is a file in /dev/shm, which is small in containers, and freeing one is collective. */
#include "comm/internal.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/shm.h>

/* What the other ranks of the machine need to attach a segment. */
typedef struct {
  int64_t id; /* -1 if there is none */
  /* Also stored after the data, since in another IPC namespace the id names another segment. */
  uint64_t token;
} SegmentHandle;

static char *attach_segment(int id, int flags) {
  void *address = shmat(id, nullptr, flags);
  return (intptr_t)address == -1 ? nullptr : address;
}

static void detach_segment(void *address) { shmdt(address); }

/* Returns null, and leaves `handle` unchanged, if the system refuses. */
static char *create_segment(size_t size, SegmentHandle *handle) {
  int id = shmget(IPC_PRIVATE, size + sizeof handle->token, IPC_CREAT | 0600);
  if (id < 0) return nullptr;
  char *data = attach_segment(id, 0);
  /* The segment now ends with its last user, even after SIGKILL. Linux still lets others attach. */
  shmctl(id, IPC_RMID, nullptr);
  if (!data) return nullptr;
  *handle = (SegmentHandle){id, (uint64_t)g_random_int() << 32 | g_random_int()};
  memcpy(data + size, &handle->token, sizeof handle->token);
  return data;
}

/* Read-only. Returns null if the segment is out of reach. */
static char *open_segment(size_t size, const SegmentHandle *handle) {
  struct shmid_ds status;
  if (handle->id < 0 || shmctl((int)handle->id, IPC_STAT, &status) != 0 ||
      status.shm_segsz != size + sizeof handle->token)
    return nullptr;
  char *data = attach_segment((int)handle->id, SHM_RDONLY);
  if (data && memcmp(data + size, &handle->token, sizeof handle->token) != 0)
    g_clear_pointer(&data, detach_segment);
  return data;
}

/* Collective. Returns null on a rank that must keep a private copy. *is_first is set on the
 * machine's lowest rank, which alone may write. */
static char *map_machine_segment(Comm *comm, size_t size, bool *is_first) {
  MPI_Comm machine = comm_get_machine_communicator(comm);
  int rank, rank_count;
  MPI_Comm_rank(machine, &rank);
  MPI_Comm_size(machine, &rank_count);
  *is_first = rank == 0;
  SegmentHandle handle = {.id = -1};
  char *data = *is_first && rank_count > 1 ? create_segment(size, &handle) : nullptr;
  MPI_Bcast(&handle, sizeof handle, MPI_BYTE, 0, machine);
  return *is_first ? data : open_segment(size, &handle);
}

GBytes *comm_broadcast_shared(Comm *comm, GBytes *bytes) {
  if (comm->size == 1) return g_bytes_ref(bytes);
  size_t size = comm_broadcast_size(comm, 0, bytes);
  if (size < MIN_SHARED_BYTES)
    return comm_broadcast_data(comm->communicator, 0, comm->rank == 0 ? bytes : nullptr, size);
  bool is_first;
  char *segment = map_machine_segment(comm, size, &is_first);
  MPI_Comm receivers;
  MPI_Comm_split(comm->communicator, is_first || !segment ? 0 : MPI_UNDEFINED, 0, &receivers);
  if (segment && comm->rank == 0) memcpy(segment, g_bytes_get_data(bytes, nullptr), size);
  g_autoptr(GBytes) buffer =
      segment           ? g_bytes_new_with_free_func(segment, size, detach_segment, segment)
      : comm->rank == 0 ? g_bytes_ref(bytes)
                        : nullptr;
  GBytes *result = receivers == MPI_COMM_NULL ? g_bytes_ref(buffer)
                                              : comm_broadcast_data(receivers, 0, buffer, size);
  if (receivers != MPI_COMM_NULL) MPI_Comm_free(&receivers);
  /* No rank reads its segment before that is filled. */
  atomic_thread_fence(memory_order_seq_cst);
  comm_agree_on_error(comm, &(GError *){nullptr});
  atomic_thread_fence(memory_order_seq_cst);
  return result;
}
