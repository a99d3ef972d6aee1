/* A trace in the Trace Event format, which Perfetto opens. */
#pragma once

#include "model/trace.h"

/* Each rank is a process. The text comes from g_malloc. */
char *trace_format_json(const Trace *trace);
