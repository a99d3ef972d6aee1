/* Runs the parts of one separator on the worker's threads and on idle ranks. */
#pragma once

#include "worker/cuts/separator.h"

/* Appends the valid candidates of SEPARATORS[separator_index] to a dynamic array. */
void separation_parts_run(int separator_index, const Support *support, CutCandidate **candidates);

/* Executes a TASK_SEPARATION. */
void separation_parts_serve_task(Worker *worker, const Task *task, GByteArray *reply);
