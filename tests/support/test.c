#include "support/test.h"

#include <math.h>

void check_near(double actual, double expected, double tolerance, const char *file, int line) {
  if (actual == expected || fabs(actual - expected) <= tolerance) return;
  print_error("%.17g is not within %g of %.17g\n", actual, tolerance, expected);
  _fail(file, line);
}
