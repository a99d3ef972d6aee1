/* Why an instance has no plan. Each reason is a sentence from g_malloc. */
#pragma once

#include "base/cancellation.h"
#include "model/instance.h"

/* The sentence that ends a reason if splitting may remedy it. */
#define INFEASIBILITY_SPLIT_HINT " --split-oversized divides the order."

/* Returns a proof of infeasibility that needs no search, or null, which proves nothing. Takes
 * quadratic time. After a cancellation it finds fewer proofs. */
char *infeasibility_find_quick_proof(const Instance *instance,
                                     const CancellationToken *cancellation);

/* Returns, by stop, null or a proof that no plan serves this customer, with any option that would
 * remedy it. It does not pack items. The caller unrefs the array. Takes quadratic time. */
GPtrArray *infeasibility_explain_customers(const Instance *instance);

/* Returns, by stop, a bit mask of the vehicle types that may serve the customer and are not proved
 * unable to reach it within their time and distance limits. Ignores the weight and the items. The
 * caller frees the result with g_free. Takes quadratic time. */
uint32_t *infeasibility_find_reaching_types(const Instance *instance);

/* For an instance that a search has proved infeasible, when nothing more specific is known. */
char *infeasibility_describe_search_proof(const Instance *instance);
