/* cmocka, with the headers that it expects before it. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>

/* Fails unless the two differ by at most `tolerance`. Equal infinities pass. */
#define assert_near(actual, expected, tolerance)                                                   \
  check_near(actual, expected, tolerance, __FILE__, __LINE__)
void check_near(double actual, double expected, double tolerance, const char *file, int line);
