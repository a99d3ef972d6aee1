#include "model/stats.h"

#include <glib.h>
#include <string.h>

const char *stats_get_phase_name(Phase phase) {
#define X(constant, key) key,
  static const char *const names[] = {PHASES(X)};
#undef X
  return names[phase];
}

ComponentStats *stats_get_component(Stats *stats, const char *kind, const char *name) {
  for (int index = 0; index < stats->component_count; index++) {
    ComponentStats *component = &stats->components[index];
    if (!strcmp(component->name, name) && !strcmp(component->kind, kind)) return component;
  }
  g_assert(stats->component_count < MAX_COMPONENTS);
  ComponentStats *component = &stats->components[stats->component_count++];
  g_strlcpy(component->kind, kind, sizeof component->kind);
  g_strlcpy(component->name, name, sizeof component->name);
  return component;
}

void stats_add(Stats *total, const Stats *stats) {
#define X(field) total->field += stats->field;
  COUNTERS(X)
#undef X
  for (int phase = 0; phase < PHASE_COUNT; phase++) total->seconds[phase] += stats->seconds[phase];
  total->peak_memory = MAX(total->peak_memory, stats->peak_memory);
  for (int index = 0; index < stats->component_count; index++) {
    const ComponentStats *component = &stats->components[index];
    ComponentStats *sum = stats_get_component(total, component->kind, component->name);
    sum->calls += component->calls;
    sum->successes += component->successes;
    sum->seconds += component->seconds;
  }
}
