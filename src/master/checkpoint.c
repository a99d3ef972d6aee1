#include "master/checkpoint.h"

#include "base/array.h"
#include "base/error.h"
#include "model/bound.h"
#include "model/verify.h"
#include "store/store.h"

static const char STORE_KIND[] = "checkpoint";
/* Version 2 adds decisions on clusters to the nodes, version 3 rank-1 cuts and several
 * decisions on one node, and version 4 a flag for stored duals, so one reader serves all. */
enum { FORMAT_VERSION = 4, PAGE_BYTES = 64 << 20 };

void checkpoint_clear(Checkpoint *checkpoint) {
  nodes_free(checkpoint->nodes);
  plan_free(checkpoint->plan);
  g_bytes_unref(checkpoint->infeasible_sets);
  *checkpoint = (Checkpoint){};
}

static char *format_page_name(int page) { return g_strdup_printf("nodes_%d", page); }

/* The nodes follow one another, in pages. A pool comes after the first node that has it. */
static void put_nodes(Store *store, const Node *nodes) {
  g_autoptr(GHashTable) written_pool_ids = g_hash_table_new(g_int64_hash, g_int64_equal);
  int page_count = 0;
  for (int k = 0; k < arrcount(nodes);) {
    g_autoptr(GByteArray) page = g_byte_array_new();
    for (; k < arrcount(nodes) && page->len < PAGE_BYTES; k++) {
      node_encode(&nodes[k], page);
      if (nodes[k].pool && g_hash_table_add(written_pool_ids, (void *)&nodes[k].pool_id))
        codec_put_bytes(nodes[k].pool, page);
    }
    g_autofree char *name = format_page_name(page_count++);
    store_put(store, name, STORE_BYTES, page->data, page->len);
  }
  store_put_int(store, "node_pages", page_count);
}

static GBytes *get_pool(GHashTable *pools, uint64_t id, ByteReader *in) {
  if (!g_hash_table_contains(pools, &id))
    g_hash_table_insert(pools, g_memdup2(&id, sizeof id), codec_get_bytes(in));
  return g_bytes_ref(g_hash_table_lookup(pools, &id));
}

static Node *get_nodes(Store *store) {
  g_autoptr(GHashTable) pools =
      g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, (GDestroyNotify)g_bytes_unref);
  Node *nodes = nullptr;
  int page_count = (int)store_get_between(store, "node_pages", 0, 1 << 20);
  for (int page = 0; page < page_count; page++) {
    g_autofree char *name = format_page_name(page);
    ByteReader in = {};
    in.next = store_get(store, name, STORE_BYTES, &in.left);
    while (in.left > 0 && !in.failed) {
      Node node = node_decode(&in);
      if (node.pool_id) node.pool = get_pool(pools, node.pool_id, &in);
      in.failed |= isnan(node.bound);
      arrput(nodes, node);
    }
    if (in.failed) store_reject(store, name);
  }
  return nodes;
}

bool checkpoint_write(const Checkpoint *checkpoint, const Instance *instance, const char *path,
                      GError **error) {
  g_autoptr(Store) store = store_new(STORE_KIND, FORMAT_VERSION);
  store_put_int(store, "instance_hash", (int64_t)instance_compute_portable_hash(instance));
  store_put_double(store, "cutoff", checkpoint->cutoff);
  store_put_double(store, "abandoned_bound", checkpoint->abandoned_bound);
  store_put_double(store, "root_bound", checkpoint->root_bound);
  store_put_bytes(store, "table", checkpoint->infeasible_sets);
  put_nodes(store, checkpoint->nodes);
  g_autoptr(GByteArray) plan = g_byte_array_new();
  if (checkpoint->plan) plan_encode(checkpoint->plan, plan);
  store_put(store, "plan", STORE_BYTES, plan->data, plan->len);
  return store_write(store, path, error);
}

static Plan *get_plan(Store *store, const Instance *instance) {
  ByteReader in = {};
  in.next = store_get(store, "plan", STORE_BYTES, &in.left);
  if (in.left == 0) return nullptr;
  Plan *plan = plan_decode(instance, &in);
  if (in.failed || !plan_verify(instance, plan, nullptr)) store_reject(store, "plan");
  return plan;
}

static bool read_file(Checkpoint *checkpoint, const Instance *instance, const char *path,
                      GError **error) {
  g_autoptr(Store) store = store_read(path, STORE_KIND, FORMAT_VERSION, error);
  if (!store) return false;
  uint64_t hash = (uint64_t)store_get_int(store, "instance_hash");
  if (!store_check(store, error)) return false;
  if (!instance_matches_hash(instance, hash))
    return error_set(error, ERROR_INPUT,
                     "%s: this checkpoint is of another instance, or of other problem options",
                     path);
  checkpoint->cutoff = store_get_double(store, "cutoff");
  checkpoint->abandoned_bound = store_get_double(store, "abandoned_bound");
  checkpoint->root_bound = store_get_double(store, "root_bound");
  checkpoint->infeasible_sets = store_get_bytes(store, "table");
  checkpoint->nodes = get_nodes(store);
  checkpoint->plan = get_plan(store, instance);
  return store_check(store, error);
}

/* An abandoned subproblem is in no node, so an exact run must restart from the root. It keeps the
 * bound. */
static void reopen_abandoned_nodes(Checkpoint *checkpoint) {
  Node root = node_new_root();
  root.bound = checkpoint->abandoned_bound;
  for (int k = 0; k < arrcount(checkpoint->nodes); k++)
    root.bound = fmin(root.bound, checkpoint->nodes[k].bound);
  nodes_free(g_steal_pointer(&checkpoint->nodes));
  arrput(checkpoint->nodes, root);
  checkpoint->abandoned_bound = INFINITY;
}

static bool resume_from_file(Checkpoint *checkpoint, const Instance *instance,
                             const Settings *settings, GError **error) {
  if (!read_file(checkpoint, instance, settings->checkpoint, error)) return false;
  double cutoff = fmin(settings->cutoff, checkpoint->plan ? checkpoint->plan->cost : INFINITY);
  if (!(cutoff <= checkpoint->cutoff))
    return error_set(error, ERROR_INPUT,
                     "%s: this checkpoint holds only the plans cheaper than %.15g; resume it with "
                     "that --cutoff or a lower one",
                     settings->checkpoint, checkpoint->cutoff);
  if (settings->dominance == DOMINANCE_EXACT && !settings->heuristic_only &&
      checkpoint->abandoned_bound <= bound_get_cutoff_bound(instance, cutoff))
    reopen_abandoned_nodes(checkpoint);
  return true;
}

FileLock *checkpoint_acquire_lock(const char *path, GError **error) {
  return store_check_writable(path, error) ? file_lock_new(path, error) : nullptr;
}

bool checkpoint_open(Checkpoint *checkpoint, const Instance *instance, const Settings *settings,
                     GError **error) {
  *checkpoint = (Checkpoint){.cutoff = INFINITY, .abandoned_bound = INFINITY};
  checkpoint->root_bound = -INFINITY;
  const char *path = settings->checkpoint;
  if (path && g_file_test(path, G_FILE_TEST_EXISTS)) {
    if (settings->resume) return resume_from_file(checkpoint, instance, settings, error);
    return error_set(error, ERROR_INPUT,
                     "%s: the checkpoint exists; add --resume to continue from it, or remove it",
                     path);
  }
  arrput(checkpoint->nodes, node_new_root());
  checkpoint->infeasible_sets = g_bytes_new(nullptr, 0);
  return true;
}
