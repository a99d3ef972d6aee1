#include "model/trace_recorder.h"

#include "base/array.h"
#include "base/random.h"
#include "support/test.h"

enum { CAPACITY = 64, RANK_COUNT = 3, NODE_COUNT = 40 };

static void long_runs_keep_few_slices_and_exact_totals(void **) {
  for (uint64_t seed = 1; seed <= 20; seed++) {
    Random random = {seed};
    TraceRecorder *recorder = trace_recorder_new(100, CAPACITY);
    double expected[PHASE_COUNT] = {}, time = 100;
    for (int step = 0; step < 5000; step++) {
      Phase phase = (Phase)random_draw_below(&random, PHASE_COUNT);
      double duration = pow(10, -6 * random_draw_unit(&random));
      trace_record_phase(recorder, phase, time, time + duration);
      expected[phase] += duration;
      time += duration;
    }
    RankTrace rank = trace_recorder_finish(recorder);
    assert_in_range(arrcount(rank.slices), CAPACITY / 4, CAPACITY);
    for (int index = 0; index < arrcount(rank.slices); index++)
      assert_near(rank.slices[index].begin, index ? rank.slices[index - 1].end : 0, 0);
    double actual[PHASE_COUNT] = {};
    trace_add_phase_seconds(&rank, 0, 17, actual);
    trace_add_phase_seconds(&rank, 17, INFINITY, actual);
    for (int phase = 0; phase < PHASE_COUNT; phase++)
      assert_near(actual[phase], expected[phase], 1e-8);
    trace_clear_rank(&rank);
  }
}

static void repeated_waits_make_one_slice(void **) {
  TraceRecorder *recorder = trace_recorder_new(0, CAPACITY);
  for (int step = 0; step < 1000; step++) {
    trace_record_phase(recorder, PHASE_OTHER, step * 0.01, step * 0.01 + 1e-6);
    trace_record_phase(recorder, PHASE_WAITING, step * 0.01 + 1e-6, (step + 1) * 0.01);
  }
  trace_record_phase(recorder, PHASE_LP, 10, 10.001);
  RankTrace rank = trace_recorder_finish(recorder);
  assert_int_equal(arrcount(rank.slices), 2);
  assert_int_equal(trace_get_main_phase(&rank.slices[0]), PHASE_WAITING);
  assert_int_equal(trace_get_main_phase(&rank.slices[1]), PHASE_LP);
  trace_clear_rank(&rank);
}

/* Each node produces its own state again, as one that returns unfinished may. */
static void nodes_and_messages_are_bounded(void **) {
  Stats stats = {};
  stats_switch(&stats, PHASE_OTHER);
  stats.recorder = trace_recorder_new(stats.phase_began, CAPACITY);
  g_autoptr(GBytes) state = g_bytes_new("state", 5);
  for (int step = 0; step < 1000; step++) {
    trace_begin_node(&stats, state, step);
    trace_record_child(&stats, state);
    stats.messages++;
    trace_record_message(&stats, "progress", 0, 16);
    trace_end_node(&stats);
  }
  RankTrace *ranks = nullptr;
  arrput(ranks, trace_recorder_finish(stats.recorder));
  Trace *trace = trace_new(ranks);
  assert_int_equal(arrcount(trace->nodes), CAPACITY);
  assert_int_equal(trace->unrecorded_node_count, 1000 - CAPACITY);
  for (int index = 0; index < CAPACITY; index++)
    assert_int_equal(trace->nodes[index].parent_index, index - 1);
  assert_in_range(arrcount(ranks->messages), CAPACITY / 2, CAPACITY);
  for (int index = 0; index < arrcount(ranks->messages); index++)
    assert_int_equal(ranks->messages[index].total_count, 1 + index * ranks->message_stride);
  trace_unref(trace);
}

typedef struct {
  int rank, parent;
  double created, begin, end;
} ScheduledNode;

/* A random tree, whose children are produced at any time within their parent. */
static void schedule_tree(Random *random, ScheduledNode *nodes) {
  double free_times[RANK_COUNT] = {};
  for (int index = 0; index < NODE_COUNT; index++) {
    ScheduledNode *node = &nodes[index];
    *node = (ScheduledNode){.rank = random_draw_below(random, RANK_COUNT),
                            .parent = index ? random_draw_below(random, index) : -1};
    if (index > 0) {
      const ScheduledNode *parent = &nodes[node->parent];
      node->created = parent->begin + (parent->end - parent->begin) * random_draw_unit(random);
    }
    node->begin = fmax(node->created, free_times[node->rank]) + random_draw_unit(random);
    node->end = free_times[node->rank] = node->begin + random_draw_unit(random);
  }
}

static Trace *build_trace(const ScheduledNode *nodes) {
  RankTrace *ranks = nullptr;
  for (int rank = 0; rank < RANK_COUNT; rank++) arrput(ranks, (RankTrace){});
  for (int index = 0; index < NODE_COUNT; index++) {
    RankTrace *rank = &ranks[nodes[index].rank];
    TraceNode node = {index, nodes[index].begin, nodes[index].end,
                      .first_child = arrcount(rank->children)};
    for (int child = 0; child < NODE_COUNT; child++)
      if (nodes[child].parent == index)
        arrput(rank->children, ((TraceChild){child, nodes[child].created}));
    node.child_count = arrcount(rank->children) - node.first_child;
    TraceSlice slice = {node.begin, node.end, .seconds[PHASE_LP] = node.end - node.begin,
                        .activity = {arrcount(rank->nodes), .requester_rank = -1}};
    arrput(rank->slices, slice);
    arrput(rank->nodes, node);
  }
  arrput(ranks, (RankTrace){}); /* a helper, with a task in the middle of each node of rank 0 */
  for (int index = 0; index < arrcount(ranks[0].slices); index++) {
    TraceSlice slice = ranks[0].slices[index];
    slice.activity = (TraceActivity){TRACE_NO_NODE, .requester_rank = 0};
    arrput(ranks[RANK_COUNT].slices, slice);
  }
  return trace_new(ranks);
}

static void critical_path_is_the_longest_chain(void **) {
  for (uint64_t seed = 1; seed <= 100; seed++) {
    ScheduledNode nodes[NODE_COUNT];
    schedule_tree(&(Random){seed}, nodes);
    double expected = 0;
    for (const ScheduledNode *last = nodes; last < nodes + NODE_COUNT; last++) {
      double seconds = last->end - last->begin;
      for (const ScheduledNode *node = last; node->parent >= 0; node = &nodes[node->parent])
        seconds += node->created - nodes[node->parent].begin;
      expected = fmax(expected, seconds);
    }
    Trace *trace = build_trace(nodes);
    double seconds[PHASE_COUNT] = {};
    trace_add_critical_seconds(trace, seconds);
    assert_near(trace->critical_seconds, expected, 1e-9);
    assert_near(seconds[PHASE_LP], expected, 1e-9);
    for (int rank = 0; rank <= RANK_COUNT; rank++)
      for (int index = 0; index < arrcount(trace->ranks[rank].slices); index++) {
        const TraceSlice *slice = &trace->ranks[rank].slices[index];
        assert_near(trace->nodes[slice->activity.node_index].begin, slice->begin, 0);
      }
    trace_unref(trace);
  }
}

int main() {
  const struct CMUnitTest tests[] = {cmocka_unit_test(long_runs_keep_few_slices_and_exact_totals),
                                     cmocka_unit_test(repeated_waits_make_one_slice),
                                     cmocka_unit_test(nodes_and_messages_are_bounded),
                                     cmocka_unit_test(critical_path_is_the_longest_chain)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
