/* The input of the plain rule with which the predictor is compared. */
#include "packing/features/features_private.h"

#include "packing/bounds/conservative_scale.h"

float features_compute_cutting_stock_value(const PackingInstance *load) {
  ScratchStack scratch = scratch_new();
  PackingContext context = context_init(scratch, 0, WORK_UNLIMITED, nullptr);
  PackingInstance unordered = *load;
  unordered.lifo = false;
  ReducedInstance reduced = reduced_group_items(&context, &unordered);
  ScaleDomain domain = {
      {reduced.container[ACROSS], reduced.container[ALONG]}, reduced.type_count, reduced.types};
  double *demands = ALLOCATE(&context, double, reduced.type_count), max_value = 0;
  for (int k = 0; k < reduced.type_count; k++) demands[k] = reduced.types[k].count;
  for (int axis = 0; axis < 2; axis++) {
    ConservativeScale scales[2];
    scales[!axis] = scale_from_dff(&context, &domain, !axis, 0);
    scales[axis] = scale_optimize(&context, &domain, axis, &scales[!axis], demands);
    double area = 0;
    for (int k = 0; k < reduced.type_count; k++)
      area += demands[k] * (double)scale_get_area(&domain, scales, k);
    max_value = MAX(max_value, area / (double)scales[0].capacity / (double)scales[1].capacity);
  }
  scratch_free(scratch);
  return (float)max_value;
}
