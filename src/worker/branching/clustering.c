#include "worker/branching/clustering.h"

#include "base/array.h"

#include <float.h>

/* Each group is identified by the stop of one of its members. */
typedef struct {
  int stop_count;
  int **members;    /* by stop: a dynamic array, or null once it has joined another group */
  float *distances; /* [group][group] */
} Linkage;

static Linkage create_linkage(const Instance *instance) {
  int stops = instance->stop_count;
  Linkage linkage = {stops, g_new0(int *, stops), g_new(float, (size_t)stops *stops)};
  for (int i = 1; i < stops; i++) {
    arrput(linkage.members[i], i);
    for (int j = 1; j < stops; j++) {
      double distances = MIN(instance_distance(instance, i, j), instance_distance(instance, j, i));
      linkage.distances[(size_t)i * stops + j] = (float)MIN(distances, FLT_MAX / 2);
    }
  }
  return linkage;
}

/* Ties go to `preferred`, unless that is 0. Returns 0 if the group is the last one. */
static int find_nearest_group(const Linkage *linkage, int group, int preferred) {
  const float *distances = &linkage->distances[(size_t)group * linkage->stop_count];
  int nearest = preferred;
  for (int other = 1; other < linkage->stop_count; other++)
    if (other != group && linkage->members[other] &&
        (!nearest || distances[other] < distances[nearest]))
      nearest = other;
  return nearest;
}

static void add_cluster(const int *members, int ***clusters) {
  if (arrcount(members) < 3) return;
  int *cluster = nullptr;
  for (int k = 0; k < arrcount(members); k++) arrput(cluster, members[k]);
  arrsort(cluster, compare_ints);
  arrput(*clusters, cluster);
}

static void merge_groups(Linkage *linkage, int target, int source, int ***clusters) {
  size_t stops = linkage->stop_count;
  int **members = linkage->members;
  add_cluster(members[target], clusters);
  add_cluster(members[source], clusters);
  double size_ratio = (double)arrcount(members[source]) / arrcount(members[target]);
  for (size_t other = 1; other < stops; other++) {
    float *distances = &linkage->distances[target * stops + other];
    *distances = (float)((*distances + size_ratio * linkage->distances[source * stops + other]) /
                         (1 + size_ratio));
    linkage->distances[other * stops + target] = *distances;
  }
  for (int k = 0; k < arrcount(members[source]); k++) arrput(members[target], members[source][k]);
  arrfree(members[source]);
}

/* Follows nearest neighbours until two are each other's, which takes quadratic time in all. */
int **clusters_new(const Instance *instance) {
  Linkage linkage = create_linkage(instance);
  int **clusters = nullptr;
  int *chain = nullptr;
  arrput(chain, 0);
  arrput(chain, 1);
  for (int group_count = instance->stop_count - 1; group_count > 1;) {
    int last = arrlast(chain), before = chain[arrcount(chain) - 2];
    int nearest = find_nearest_group(&linkage, last, before);
    if (nearest != before) {
      arrput(chain, nearest);
      continue;
    }
    merge_groups(&linkage, before, last, &clusters);
    group_count--;
    arrtrim(chain, MAX(2, arrcount(chain) - 2));
  }
  for (int stop = 1; stop < instance->stop_count; stop++) arrfree(linkage.members[stop]);
  g_free(linkage.members);
  g_free(linkage.distances);
  arrfree(chain);
  return clusters;
}

void clusters_free(int **clusters) {
  for (int k = 0; k < arrcount(clusters); k++) arrfree(clusters[k]);
  arrfree(clusters);
}
