/* The state that the collectives and the point-to-point messages share. */
#pragma once

#include "base/random.h"
#include "comm/comm.h"

typedef struct {
  Message message;
  MPI_Request request;  /* MPI_REQUEST_NULL once the whole body has arrived */
  double delivery_time; /* for injected delays */
} IncomingMessage;

struct Comm {
  MPI_Comm communicator; /* MPI_COMM_NULL on a single rank */
  MPI_Comm machine;      /* of the ranks on this machine; MPI_COMM_NULL until it is needed */
  int rank, size;
  double last_activity_time; /* of the last send or receive */
  int background_tag;        /* or -1 */

  MPI_Request *send_requests; /* parallel dynamic arrays */
  GBytes **send_bodies;
  IncomingMessage *incoming; /* dynamic array, oldest first */
  int64_t sent_count, received_count;

  /* comm_drain sums `sent_count` and `received_count` over the ranks, in waves. Here and in
   * comm_agree_on_error a reduction and a broadcast replace MPI_Iallreduce, which in SMPI sends
   * from all to all. */
  enum { WAVE_NONE, WAVE_IN, WAVE_OUT } wave_step;
  MPI_Request wave;
  int64_t wave_counts[2], wave_totals[2];
  int64_t previous_received_count; /* the total of the previous wave, or -1 */

  Random delay_random;
  double max_delay_seconds;
  int unordered_tag;
};

/* Collective on its first call, and for several ranks only. Borrowed. */
MPI_Comm comm_get_machine_communicator(Comm *comm);
/* The two collective steps of a broadcast. The first returns the size of the root's bytes. The
 * second returns a reference to `buffer`, which other ranks overwrite, or allocate if it is null.
 */
size_t comm_broadcast_size(Comm *comm, int root, GBytes *bytes);
GBytes *comm_broadcast_data(MPI_Comm communicator, int root, GBytes *buffer, size_t size);

/* Sleeps briefly, and for no more than `max_seconds` seconds. */
void comm_sleep_with_backoff(const Comm *comm, double max_seconds);
/* Whether the request has completed. */
bool comm_test_request(MPI_Request *request);
