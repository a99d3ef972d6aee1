/* Collectives and messages. The only directory that calls MPI. A rank that waits here sleeps. */
#pragma once

#include "comm/launcher.h"

#include <glib.h>
#include <mpi.h>
#include <stdint.h>

typedef struct Comm Comm;

/* For a program's main. Starts MPI and sets *world. A single task gets MPI_COMM_NULL and skips MPI,
 * whose start takes longer than a small solve. Refuses (ERROR_INPUT), on every task, a launcher
 * whose tasks this MPI cannot connect. */
bool comm_start_world(const Launcher *launcher, MPI_Comm *world, GError **error);
void comm_stop_world();

/* Fails (ERROR_INPUT) unless this library's MPI is initialised. */
bool comm_convert_fortran_handle(MPI_Fint handle, MPI_Comm *communicator, GError **error);

/* Collective. Works on a duplicate of `communicator`. MPI_COMM_NULL gives one rank without MPI. */
Comm *comm_new(MPI_Comm communicator);
/* Collective. Messages that were not received are dropped. */
void comm_free(Comm *comm);

int comm_get_rank(const Comm *comm);
int comm_get_size(const Comm *comm);

/* Collective. Rank 0's bytes, of which every rank then owns a reference. Others may pass null. */
GBytes *comm_broadcast(Comm *comm, GBytes *bytes);
enum { MIN_SHARED_BYTES = 1 << 20 };
/* Collective. The same, but from MIN_SHARED_BYTES on, the ranks of a machine get one read-only copy
 * where the system allows. Rank 0 then gets that copy too. Releasing it is not collective. */
GBytes *comm_broadcast_shared(Comm *comm, GBytes *bytes);
/* Collective. True if no rank has an error. Otherwise all get that of the lowest such rank.
 * `error` may not be null, here or in comm_read_file. */
bool comm_agree_on_error(Comm *comm, GError **error);
/* Collective. Rank 0 reads the file. Every rank gets its bytes, or null and the same error. */
GBytes *comm_read_file(Comm *comm, const char *path, GError **error);
/* Collective. Rank 0 gets every rank's `size` bytes, in order, to g_free. Others get null. */
void *comm_gather(Comm *comm, const void *local, size_t size);
/* Collective. Rank 0 owns the bytes of all ranks, in order and at most 2 GiB. Others get null. */
GBytes *comm_concatenate(Comm *comm, GBytes *local);
/* Collective. The ranks return as nearly at the same time as MPI allows. */
void comm_wait_at_barrier(Comm *comm);
/* Collective. The `size` bytes of each of the *count ranks on this machine, to g_free. */
void *comm_gather_on_machine(Comm *comm, const void *local, size_t size, int *count);

/* Messages from one rank to another arrive in the order in which they were sent. */
typedef struct {
  int source, tag;
  GBytes *body; /* the receiver's to unref */
} Message;

/* Never blocks, and keeps its own reference. Sending to oneself works. At most 2 GiB. */
void comm_send(Comm *comm, int rank, int tag, GBytes *body);
/* Sends an empty message from any thread, for a process that is about to exit. Any later send or
 * receive on another thread blocks for ever. */
void comm_send_before_exit(Comm *comm, int rank, int tag);
/* Receives one message, sleeping for up to `timeout_seconds` until there is one. */
bool comm_receive(Comm *comm, double timeout_seconds, Message *message);
/* Collective, and called until it returns false: receives one message, or detects that none is in
 * flight to any rank. Between calls a rank may send only in reply to the message it received. */
bool comm_drain(Comm *comm, Message *message);

/* A waiting rank polls more often just after a message, since a reply may follow. Messages with
 * this tag get no reply, and a steady stream of them would keep it from sleeping. */
void comm_set_background_tag(Comm *comm, int tag);

/* For tests: delays each incoming message by a random time of up to `max_seconds`. Messages with
 * `unordered_tag` are also reordered with the others from the same rank. */
void comm_inject_delays(Comm *comm, uint64_t seed, double max_seconds, int unordered_tag);
