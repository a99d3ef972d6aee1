#include "nn/models/check_forecast.h"

#include "nn/layers/dense.h"

static float compute_softplus(float x) { return compute_logistic_loss(x, 0); }

/* The number of levels that `work` covers, with a fraction for the one in which it ends. */
static float count_levels(int64_t work) {
  return work <= FIRST_LEVEL_WORK ? (float)work / FIRST_LEVEL_WORK
                                  : 1 + log2f((float)work / FIRST_LEVEL_WORK) / 2;
}

static float get_exposure(float level_count, int level) {
  float exposure = MAX(0, level_count - level);
  return level == FORECAST_LEVELS - 1 ? exposure : MIN(1, exposure);
}

/* Adds `factor` times the gradient of the negative log-probability that a check is undecided after
 * `level_count` levels, and returns that value. */
static float add_survival_loss(const CheckForecast *forecast, float level_count, float factor,
                               CheckForecast *gradient) {
  float losses[2] = {compute_softplus(-forecast->infeasible),
                     compute_softplus(forecast->infeasible)};
  for (int verdict = 0; verdict < 2; verdict++)
    for (int level = 0; level < FORECAST_LEVELS && level < level_count; level++)
      losses[verdict] +=
          get_exposure(level_count, level) * compute_softplus(forecast->hazards[verdict][level]);
  float infeasible = sigmoid(losses[CHECK_PACKED] - losses[CHECK_REFUTED]);
  const float posteriors[] = {infeasible, 1 - infeasible};
  gradient->infeasible += factor * (sigmoid(forecast->infeasible) - infeasible);
  for (int verdict = 0; verdict < 2; verdict++)
    for (int level = 0; level < FORECAST_LEVELS && level < level_count; level++)
      gradient->hazards[verdict][level] += factor * posteriors[verdict] *
                                           get_exposure(level_count, level) *
                                           sigmoid(forecast->hazards[verdict][level]);
  return losses[0] - compute_softplus(losses[0] - losses[1]);
}

static float add_logistic_loss(float logit, bool label, float *gradient) {
  *gradient += sigmoid(logit) - label;
  return compute_logistic_loss(logit, label);
}

float forecast_compute_loss(const CheckForecast *forecast, CheckObservation observation,
                            CheckForecast *gradient) {
  *gradient = (CheckForecast){};
  CheckOutcome outcome = observation.outcome;
  float level_count = count_levels(observation.work), loss = 0;
  if (outcome == CHECK_UNDECIDED) {
    loss = add_survival_loss(forecast, level_count, 1, gradient);
  } else {
    loss = add_logistic_loss(forecast->infeasible, outcome == CHECK_REFUTED, &gradient->infeasible);
    int last_level = MIN((int)ceilf(level_count), FORECAST_LEVELS) - 1;
    for (int level = 0; level <= last_level; level++)
      loss += add_logistic_loss(forecast->hazards[outcome][level], level == last_level,
                                &gradient->hazards[outcome][level]);
  }
  /* A verdict is known only to its level, so the condition counts the whole levels before that. */
  float failed_levels =
      MIN(count_levels(observation.failed_budget),
          outcome == CHECK_UNDECIDED ? level_count : MIN(ceilf(level_count), FORECAST_LEVELS) - 1);
  return failed_levels > 0 ? loss - add_survival_loss(forecast, failed_levels, -1, gradient) : loss;
}

/* The probabilities, by true verdict, that a check is still undecided after `level_count` levels.
 */
typedef struct {
  float level_count, probabilities[2];
} CheckSurvival;

static void advance_survival(CheckSurvival *survival, const CheckForecast *forecast,
                             float level_count) {
  for (int level = MIN((int)survival->level_count, FORECAST_LEVELS - 1);
       level < FORECAST_LEVELS && level < level_count; level++) {
    float exposure = get_exposure(level_count, level) - get_exposure(survival->level_count, level);
    for (int verdict = 0; verdict < 2; verdict++) {
      float factor = sigmoid(-forecast->hazards[verdict][level]);
      survival->probabilities[verdict] *= exposure == 1 ? factor : powf(factor, exposure);
    }
  }
  survival->level_count = level_count;
}

static float sum_probabilities(const CheckSurvival *survival) {
  return survival->probabilities[0] + survival->probabilities[1];
}

static CheckSurvival start_survival(const CheckForecast *forecast, int64_t failed_budget) {
  CheckSurvival survival = {0, {sigmoid(forecast->infeasible), sigmoid(-forecast->infeasible)}};
  advance_survival(&survival, forecast, count_levels(failed_budget));
  float total = sum_probabilities(&survival);
  for (int verdict = 0; verdict < 2; verdict++) survival.probabilities[verdict] /= total;
  return survival;
}

int64_t forecast_select_budget(const CheckForecast *forecast, const CheckRequest *request) {
  CheckSurvival survival = start_survival(forecast, request->failed_budget);
  /* A check cannot resume, so it first repeats the work that failed. */
  double gain = -(double)request->failed_budget, best_gain = 0;
  int64_t best_budget = 0, level_end = FIRST_LEVEL_WORK;
  for (int64_t start = request->failed_budget, end; start < request->max_budget; start = end) {
    while (level_end <= start) level_end = level_end > INT64_MAX / 4 ? INT64_MAX : 4 * level_end;
    end = MIN(level_end, request->max_budget);
    CheckSurvival before = survival;
    advance_survival(&survival, forecast, count_levels(end));
    gain += request->value *
                (before.probabilities[request->goal] - survival.probabilities[request->goal]) -
            (double)(end - start) *
                (0.4 * sum_probabilities(&before) + 0.6 * sum_probabilities(&survival));
    if (gain > best_gain) best_gain = gain, best_budget = end;
  }
  return isnan(sum_probabilities(&survival)) ? request->max_budget : best_budget;
}
