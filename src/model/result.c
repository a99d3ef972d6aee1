#include "model/result.h"

#include "base/array.h"
#include "model/trace.h"

const char *status_name(Status status) {
  static const char *const names[] = {"unknown", "feasible", "optimal", "infeasible"};
  return names[status];
}

static const struct {
  const char *name, *explanation;
} TERMINATION_TEXTS[] = {
#define X(constant, name, explanation) [TERMINATION_##constant] = {name, explanation},
    TERMINATIONS(X)
#undef X
};

const char *termination_get_name(Termination termination) {
  return TERMINATION_TEXTS[termination].name;
}

const char *termination_get_explanation(Termination termination) {
  return TERMINATION_TEXTS[termination].explanation;
}

Termination termination_parse_name(const char *name) {
  for (size_t index = 0; index < G_N_ELEMENTS(TERMINATION_TEXTS); index++)
    if (g_strcmp0(name, TERMINATION_TEXTS[index].name) == 0) return (Termination)index;
  return TERMINATION_NONE;
}

Stats result_totals(const Result *result) {
  Stats total = {};
  for (int rank = 0; rank < arrcount(result->ranks); rank++)
    stats_add(&total, &result->ranks[rank]);
  return total;
}

const char *result_find_left_out_reason(const Result *result, int customer) {
  for (int k = 0; k < arrcount(result->left_out_reasons); k++)
    if (result->left_out_reasons[k].customer == customer) return result->left_out_reasons[k].text;
  return nullptr;
}

void result_clear(Result *result) {
  for (int k = 0; k < arrcount(result->left_out_reasons); k++)
    g_free(result->left_out_reasons[k].text);
  for (int k = 0; k < arrcount(result->changes); k++) g_free(result->changes[k]);
  arrfree(result->left_out_reasons);
  arrfree(result->changes);
  plan_free(result->plan);
  g_free(result->reason);
  arrfree(result->ranks);
  arrfree(result->history);
  trace_unref(result->trace);
  *result = (Result){.bound = -INFINITY, .root_bound = -INFINITY};
}

void result_encode(const Result *result, GByteArray *out) {
  codec_put_int(out, (int)result->status);
  codec_put_int(out, (int)result->termination);
  codec_put_double(out, result->bound);
  codec_put_double(out, result->root_bound);
  codec_put_double(out, result->seconds);
  codec_put_int(out, result->threads);
  codec_put_int(out, result->packing_ranks);
  codec_put_array(out, result->ranks, arrcount(result->ranks), sizeof(Stats));
  codec_put_array(out, result->history, arrcount(result->history), sizeof(Progress));
  codec_put_text(out, result->reason);
  codec_put_int(out, arrcount(result->left_out_reasons));
  for (int k = 0; k < arrcount(result->left_out_reasons); k++) {
    codec_put_int(out, result->left_out_reasons[k].customer);
    codec_put_text(out, result->left_out_reasons[k].text);
  }
  codec_put_int(out, arrcount(result->changes));
  for (int k = 0; k < arrcount(result->changes); k++) codec_put_text(out, result->changes[k]);
  if (!result->plan) return;
  plan_encode(result->plan, out);
  for (int k = 0; k < arrcount(result->plan->routes); k++)
    codec_put_int(out, result->plan->routes[k].is_locked);
}

void result_decode(Result *result, const Instance *instance, ByteReader *in) {
  result->status = codec_get_int(in);
  result->termination = codec_get_int(in);
  result->bound = codec_get_double(in);
  result->root_bound = codec_get_double(in);
  result->seconds = codec_get_double(in);
  result->threads = codec_get_int(in);
  result->packing_ranks = codec_get_int(in);
  for (int k = codec_get_int(in); k > 0; k--)
    codec_get(in, arraddnptr(result->ranks, 1), sizeof(Stats));
  for (int k = codec_get_int(in); k > 0; k--)
    codec_get(in, arraddnptr(result->history, 1), sizeof(Progress));
  result->reason = codec_get_text(in);
  for (int k = codec_get_int(in); k > 0; k--) {
    int customer = codec_get_int(in);
    arrput(result->left_out_reasons, ((LeftOutReason){customer, codec_get_text(in)}));
  }
  for (int k = codec_get_int(in); k > 0; k--) arrput(result->changes, codec_get_text(in));
  if (in->left == 0) return;
  result->plan = plan_decode(instance, in);
  for (int k = 0; k < arrcount(result->plan->routes); k++)
    result->plan->routes[k].is_locked = codec_get_int(in);
}
