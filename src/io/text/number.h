/* Numbers and times of day as text, whatever the locale. */
#pragma once

#include "model/instance.h"

/* Reads the finite decimal number at the start of `text`. Returns the text after it, or null. */
const char *number_scan(const char *text, double *value);
/* Advances over `min_count` to `max_count` digits. Returns their value, or -1 if too few. */
int number_scan_digits(const char **text, int min_count, int max_count);
/* Whether all of `text` is a finite decimal number. */
bool number_parse(const char *text, double *value);
/* Whether `text` is a time such as 8:30, 08:30:00, 8h30 or 8:30 pm; `minutes` from midnight. */
bool clock_parse(const char *text, double *minutes);

static inline bool number_is_whole(double value) { return value == floor(value); }

/* Compares two doubles for qsort and bsearch. */
static inline int number_compare(const void *left, const void *right) {
  double first = *(const double *)left, second = *(const double *)right;
  return (first > second) - (first < second);
}

/* Returned by value, for use as an argument: number_format(x).text */
typedef struct {
  char text[40];
} NumberText;

/* The fewest significant digits, from 15 up, that read back as `value`. */
int number_count_digits(double value);
NumberText number_format(double value);
NumberText number_format_integer(int64_t value);
/* HH:MM, to the nearest minute. */
NumberText clock_format(double minutes);

/* A sum of decimals without the noise of binary arithmetic: 0.3 for 0.1 + 0.2. */
double number_round_noise(double value);
/* A length in the user's unit, exactly as the user would write it. */
double size_to_units(const Instance *instance, double steps);
