/* Errors travel as GError. An outcome such as "infeasible" is not an error. */
#pragma once

#include <glib.h>

/* The GError's code, which is also the program's exit status. */
typedef enum { ERROR_FAILURE = 1, ERROR_INPUT = 2 } ErrorKind;

/* Sets *error, unless error is null. Always returns false, for `return error_set(...)`. */
bool error_set(GError **error, ErrorKind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);
