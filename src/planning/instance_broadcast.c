#include "planning/instance_broadcast.h"

#include "heuristic/cost_matrix.h"

static size_t get_matrix_size(const Instance *instance) {
  return (size_t)instance->location_count * instance->location_count * sizeof(double);
}

/* Collective. Frees `matrix`, which matters on rank 0 only. Returns null if it is null there. */
static GBytes *share_matrix(Comm *comm, GBytes *matrix) {
  g_autoptr(GBytes) local = matrix ? matrix : g_bytes_new(nullptr, 0);
  g_autoptr(GBytes) shared = comm_broadcast_shared(comm, local);
  return g_bytes_get_size(shared) > 0 ? g_steal_pointer(&shared) : nullptr;
}

Instance *planning_broadcast_instance(Comm *comm, Instance *instance, bool is_exclusive) {
  if (comm_get_size(comm) == 1) return nullptr;
  bool is_root = comm_get_rank(comm) == 0;
  GByteArray *out = g_byte_array_new();
  GBytes *own_distances = nullptr, *own_durations = nullptr;
  if (is_root) {
    instance_encode_without_matrices(instance, out);
    own_distances = g_bytes_new_static(instance->distances, get_matrix_size(instance));
    if (instance->durations != instance->distances)
      own_durations = g_bytes_new_static(instance->durations, get_matrix_size(instance));
  }
  g_autoptr(GBytes) local = g_byte_array_free_to_bytes(out);
  g_autoptr(GBytes) bytes = comm_broadcast(comm, local);
  ByteReader in = codec_open_reader(bytes);
  Instance *copy = is_root ? nullptr : instance_decode_without_matrices(&in);
  g_autoptr(GBytes) distances = share_matrix(comm, own_distances);
  g_autoptr(GBytes) durations = share_matrix(comm, own_durations);
  if (!durations) durations = g_bytes_ref(distances);
  if (!is_root) {
    instance_adopt_matrices(copy, distances, durations);
    instance_derive(copy);
  } else if (is_exclusive && g_bytes_get_data(distances, nullptr) != instance->distances &&
             g_bytes_get_data(durations, nullptr) != instance->durations) {
    instance_adopt_matrices(instance, distances, durations);
  }
  return copy;
}

void planning_init_solver_view(Comm *comm, const Instance *instance, SolverView *view) {
  *view = (SolverView){.instance = *instance};
  if (get_matrix_size(instance) < MIN_SHARED_BYTES) return;
  SharedMatrices *matrices = &view->matrices;
  if (comm_get_rank(comm) == 0)
    cost_matrix_derive_copies(instance, &matrices->costs_from, &matrices->costs_into);
  matrices->big_m = cost_matrix_get_big_m(instance);
  matrices->costs_from = share_matrix(comm, matrices->costs_from);
  matrices->costs_into = share_matrix(comm, matrices->costs_into);
  view->instance.shared_matrices = matrices;
}

void planning_clear_solver_view(SolverView *view) {
  g_clear_pointer(&view->matrices.costs_from, g_bytes_unref);
  g_clear_pointer(&view->matrices.costs_into, g_bytes_unref);
}
