#include "api/models.h"

#include "base/array.h"
#include "nn/layers/matrix.h"

LearnedModels *models_new_built_in(const RunOptions *run, GError **error) {
  LearnedModels *models = learned_models_new(run->learned, error);
  Checking checking = run->settings.checking;
  bool is_default = !run->learned && checking == CHECKING_MIXED && matrix_has_spare_memory();
  if (models && (is_default || checking == CHECKING_INTEGRATED))
    learned_models_enable(models, MODEL_PREDICTOR);
  return models;
}

static bool load_model_file(Comm *comm, LearnedModels *models, const char *path, GError **error) {
  g_autoptr(GBytes) image = comm_read_file(comm, path, error);
  if (!image) return false;
  learned_models_parse_file(models, image, path, error);
  return comm_agree_on_error(comm, error);
}

LearnedModels *models_load(Comm *comm, const RunOptions *run, Variant variant, GError **error) {
  g_autoptr(LearnedModels) models = models_new_built_in(run, error);
  if (!models) return nullptr;
  for (int index = 0; index < arrcount(run->model_paths); index++)
    if (!load_model_file(comm, models, run->model_paths[index], error)) return nullptr;
  if (!learned_models_check_variant(models, variant, error)) return nullptr;
  g_autofree const char **enabled_names = learned_models_list_names(models);
  if (enabled_names[0]) matrix_allocate_workspace(error);
  return comm_agree_on_error(comm, error) ? g_steal_pointer(&models) : nullptr;
}
