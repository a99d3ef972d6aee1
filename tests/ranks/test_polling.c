/* Polling keeps the core, also where MPI was told to yield, as under `mpirun --oversubscribe`. */
#include "comm/comm.h"
#include "support/test.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { POLL_COUNT = 2000 };

static thread_local int yield_count;

/* Takes the place of the C library's for MPI too. */
int sched_yield() {
  yield_count++;
  return (int)syscall(SYS_sched_yield);
}

static void test_polls_do_not_yield(void **state) {
  Comm *comm = *state;
  int next_rank = (comm_get_rank(comm) + 1) % comm_get_size(comm);
  g_autoptr(GBytes) body = g_bytes_new_take(g_malloc0(1 << 16), 1 << 16);
  Message message;
  /* The first message sets up the connection. */
  comm_send(comm, next_rank, 0, body);
  while (comm_drain(comm, &message)) g_bytes_unref(message.body);
  comm_wait_at_barrier(comm); /* or a rank that still drains could take the next message */

  yield_count = 0;
  comm_send(comm, next_rank, 0, body);
  int received_count = 0;
  for (int poll = 0; poll < POLL_COUNT || received_count == 0; poll++)
    if (comm_receive(comm, poll < POLL_COUNT ? 0 : 0.01, &message)) {
      received_count++;
      g_bytes_unref(message.body);
    }
  int polling_yield_count = yield_count;
  assert_false(comm_drain(comm, &message));
  assert_int_equal(received_count, 1);
  assert_int_equal(polling_yield_count, 0);
}

/* This also shows that the test above would see a yield. */
static void test_caller_keeps_its_setting(void **) {
#ifdef OPEN_MPI
  yield_count = 0;
  for (int poll = 0, is_found; poll < POLL_COUNT && yield_count == 0; poll++)
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &is_found, MPI_STATUS_IGNORE);
  assert_true(yield_count > 0);
#else
  skip();
#endif
}

int main() {
  setenv("OMPI_MCA_mpi_yield_when_idle", "1", true);
  MPI_Init(nullptr, nullptr); /* as a caller of the library does */
  Comm *comm = comm_new(MPI_COMM_WORLD);
  const struct CMUnitTest tests[] = {cmocka_unit_test_prestate(test_polls_do_not_yield, comm),
                                     cmocka_unit_test(test_caller_keeps_its_setting)};
  int failures = cmocka_run_group_tests(tests, nullptr, nullptr);
  comm_free(comm);
  MPI_Finalize();
  return failures;
}
