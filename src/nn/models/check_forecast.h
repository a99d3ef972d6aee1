/* The predicted course of a packing check: its verdict, and the work after which the checker
 * reaches it. It is a survival model, so it also learns from checks that ended undecided. */
#pragma once

#include <stdint.h>

/* Files of samples store these codes. */
typedef enum { CHECK_REFUTED = 0, CHECK_PACKED = 1, CHECK_UNDECIDED = 2 } CheckOutcome;

/* Level 0 is the work up to FIRST_LEVEL_WORK, and each further level ends at four times the work of
 * the one before. All work beyond the last level has that level's hazard. */
enum { FORECAST_LEVELS = 5, FIRST_LEVEL_WORK = 256, FORECAST_OUTPUTS = 1 + 2 * FORECAST_LEVELS };

/* The outputs of a network, in this order. All are log-odds. */
typedef struct {
  float infeasible;
  /* By the true verdict and the level: that a check which reaches the level ends in it. */
  float hazards[2][FORECAST_LEVELS];
} CheckForecast;

typedef struct {
  CheckOutcome outcome;
  int64_t work;          /* of the check; 0 if only its verdict is known */
  int64_t failed_budget; /* the load was selected after this budget had left it undecided; or 0 */
} CheckObservation;

/* Returns the negative log-likelihood of `observation`, and writes its gradient. */
float forecast_compute_loss(const CheckForecast *forecast, CheckObservation observation,
                            CheckForecast *gradient);

/* A check whose caller gains from only one of the verdicts. */
typedef struct {
  CheckOutcome goal;
  double value; /* of reaching `goal`, in units of work */
  int64_t max_budget, failed_budget;
} CheckRequest;

/* Returns the budget that maximises the expected value minus the expected work, or 0 if no budget
 * gains. Returns max_budget if the forecast has a NaN. */
int64_t forecast_select_budget(const CheckForecast *forecast, const CheckRequest *request);
