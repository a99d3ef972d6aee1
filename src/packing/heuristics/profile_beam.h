/* The heuristic for tight loads without LIFO: a beam search that gives each item its columns,
 * followed by the y-check. */
#pragma once

#include "packing/reduced_instance.h"

typedef struct ProfileBeamSearch ProfileBeamSearch;

/* Whether the search applies with columns on at least one axis. */
bool profile_beam_supports_instance(const ReducedInstance *reduced);

/* Allocates in scratch memory. Borrows `reduced`, which must have items and satisfy
 * profile_beam_supports_instance. */
ProfileBeamSearch *profile_beam_new(PackingContext *context, const ReducedInstance *reduced);

/* Resumes, with ever wider beams, until it finds a packing or the budget is exhausted. False proves
 * nothing. */
bool profile_beam_run(ProfileBeamSearch *search);
