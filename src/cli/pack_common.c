#include "cli/pack_common.h"

#include "api/models.h"

const Option pack_options[] = {
    {"rotate", nullptr, option_parse_flag, offsetof(PackOptions, rules.rotate),
     .help = "items may turn by 90 degrees"},
    {"lifo", nullptr, option_parse_flag, offsetof(PackOptions, rules.lifo),
     .help = "items leave through the door, at the greatest y, in the order listed"},
    {"json", nullptr, option_parse_flag, offsetof(PackOptions, json),
     .help = "print JSON, with the positions of the items"},
    {"seed", "N", option_parse_seed, offsetof(PackOptions, seed), .help = "seed of the heuristics",
     .default_value = "1"},
    {"learned", "all|none|LIST", option_parse_text, offsetof(PackOptions, learned),
     .help = "the learned models that run, as for solve"},
    {"model", "FILE", option_parse_text_list, offsetof(PackOptions, model_paths),
     .help = "a trained model, in place of the built-in one of its kind"},
    {0}};

bool pack_read_loads(const Invocation *invocation, LoadParser *parse, LoadRules rules,
                     LoadList *list, GError **error) {
  const char *path = invocation->operands[0];
  g_autoptr(GBytes) contents = comm_read_file(invocation->comm, path, error);
  if (!contents) return false;
  size_t size;
  const char *bytes = g_bytes_get_data(contents, &size);
  return parse(&(Source){.name = path, .error = error}, bytes ? bytes : "", size, rules, list);
}

LearnedModels *pack_load_models(const Invocation *invocation, const PackOptions *options,
                                GError **error) {
  RunOptions run = {.learned = options->learned, .model_paths = options->model_paths};
  return models_load(invocation->comm, &run,
                     variant_from_rules(options->rules.rotate, options->rules.lifo), error);
}
