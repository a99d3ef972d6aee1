/* The ranks of a machine share an instance's matrices, or else get equal private copies. */
#include "base/random.h"
#include "heuristic/cost_matrix.h"
#include "planning/instance_broadcast.h"
#include "support/test.h"

#include <errno.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { STOP_COUNT = 370, ARC_COUNT = STOP_COUNT * STOP_COUNT };
static_assert(ARC_COUNT * sizeof(double) >= MIN_SHARED_BYTES);

static bool is_attach_refused;

/* Takes the place of the C library's. */
void *shmat(int shmid, const void *shmaddr, int shmflg) {
  errno = EACCES;
  long address = is_attach_refused ? -1 : syscall(SYS_shmat, shmid, shmaddr, shmflg);
  return (void *)address; // NOLINT(performance-no-int-to-ptr): as the system call returns it
}

/* Returns the id of the System V segment that begins at `address`, or -1. */
static int find_segment_id(const void *address) {
  g_autofree char *maps = nullptr;
  assert_true(g_file_get_contents("/proc/self/maps", &maps, nullptr, nullptr));
  g_autofree char *pattern = g_strdup_printf("^0*%lx-.* (\\d+) +/SYSV", (unsigned long)address);
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, nullptr);
  g_autoptr(GMatchInfo) match = nullptr;
  if (!g_regex_match(regex, maps, 0, &match)) return -1;
  g_autofree char *id = g_match_info_fetch(match, 1);
  return (int)g_ascii_strtoll(id, nullptr, 10);
}

/* Collective. The number of ranks on which `matrix` is in the segment that rank `owner` has. */
static int count_sharing_ranks(Comm *comm, const double *matrix, int owner) {
  int id = find_segment_id(matrix), rank_count, sharing_count = 0;
  g_autofree int *ids = comm_gather_on_machine(comm, &id, sizeof id, &rank_count);
  for (int rank = 0; rank < rank_count; rank++)
    sharing_count += ids[rank] >= 0 && ids[rank] == ids[owner];
  return sharing_count;
}

/* Asymmetric, with missing arcs and with durations of its own. */
static Instance *generate_instance() {
  Instance *instance = instance_new(STOP_COUNT, 0, 1);
  instance->durations = g_new(double, ARC_COUNT);
  Random random = {1};
  for (int arc = 0; arc < ARC_COUNT; arc++) {
    instance->distances[arc] = arc % 97 == 5 ? INFINITY : (double)random_draw_below(&random, 100);
    instance->durations[arc] = 2 * instance->distances[arc] + 1;
  }
  instance_derive(instance);
  return instance;
}

/* Collective. The counts are of the ranks that are expected to share with rank 1. */
static void check_broadcast(Comm *comm, bool is_exclusive, int instance_count, int cost_count) {
  g_autoptr(Instance) expected = generate_instance();
  g_autoptr(Instance) original = comm_get_rank(comm) == 0 ? generate_instance() : nullptr;
  g_autoptr(Instance) copy = planning_broadcast_instance(comm, original, is_exclusive);
  const Instance *instance = original ? original : copy;
  SolverView view;
  planning_init_solver_view(comm, instance, &view);
  is_attach_refused = false;
  CostMatrix costs, expected_costs;
  cost_matrix_init(&costs, &view.instance);
  cost_matrix_init(&expected_costs, expected);
  int counts[] = {count_sharing_ranks(comm, instance->distances, 1),
                  count_sharing_ranks(comm, instance->durations, 1),
                  count_sharing_ranks(comm, costs.from, 1),
                  count_sharing_ranks(comm, costs.into, 1)};
  for (int index = 0; index < 4; index++)
    assert_int_equal(counts[index], index < 2 ? instance_count : cost_count);
  assert_true(instance_hash(instance) == instance_hash(expected));
  assert_memory_equal(costs.from, expected_costs.from, ARC_COUNT * sizeof(double));
  assert_memory_equal(costs.into, expected_costs.into, ARC_COUNT * sizeof(double));
  const double *shared_costs = costs.into;
  cost_matrix_clear(&costs);
  cost_matrix_clear(&expected_costs);
  planning_clear_solver_view(&view);
  assert_int_equal(find_segment_id(shared_costs), -1);
}

static void test_all_ranks_share_one_copy(void **state) {
  check_broadcast(*state, true, comm_get_size(*state), comm_get_size(*state));
}

static void test_borrowed_instance_keeps_its_matrices(void **state) {
  check_broadcast(*state, false, comm_get_size(*state) - 1, comm_get_size(*state));
}

static void test_ranks_that_cannot_attach_get_a_copy(void **state) {
  is_attach_refused = comm_get_rank(*state) > 1;
  check_broadcast(*state, true, 2, 2);
}

static void test_all_get_a_copy_without_a_segment(void **state) {
  is_attach_refused = comm_get_rank(*state) == 0;
  check_broadcast(*state, true, 0, 0);
}

int main() {
  MPI_Comm world;
  Launcher launcher = launcher_detect();
  if (!comm_start_world(&launcher, &world, nullptr)) return 1;
  Comm *comm = comm_new(world);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_prestate(test_all_ranks_share_one_copy, comm),
      cmocka_unit_test_prestate(test_borrowed_instance_keeps_its_matrices, comm),
      cmocka_unit_test_prestate(test_ranks_that_cannot_attach_get_a_copy, comm),
      cmocka_unit_test_prestate(test_all_get_a_copy_without_a_segment, comm)};
  int failures = cmocka_run_group_tests(tests, nullptr, nullptr);
  comm_free(comm);
  comm_stop_world();
  return failures;
}
