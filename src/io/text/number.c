#include "io/text/number.h"

#include <string.h>

const char *number_scan(const char *text, double *value) {
  static const double powers_of_ten[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                         1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  const char *end = text + (*text == '-' || *text == '+');
  uint64_t mantissa = 0;
  int digit_count = 0, decimal_count = 0;
  for (; g_ascii_isdigit(*end); end++, digit_count++) mantissa = 10 * mantissa + (*end - '0');
  if (*end == '.')
    for (end++; g_ascii_isdigit(*end); end++, digit_count++, decimal_count++)
      mantissa = 10 * mantissa + (*end - '0');
  if (digit_count == 0) return nullptr; /* strtod would take "nan" and "inf" */
  double parsed;
  if (digit_count <= 15 && *end != 'e' && *end != 'E') {
    /* Both operands are exact, so the quotient is correctly rounded, as strtod's result is. */
    parsed = (*text == '-' ? -1 : 1) * ((double)mantissa / powers_of_ten[decimal_count]);
  } else {
    parsed = g_ascii_strtod(text, (char **)&end);
    if (!isfinite(parsed)) return nullptr;
  }
  *value = parsed + 0.0; /* without the sign of -0 */
  return end;
}

bool number_parse(const char *text, double *value) {
  double parsed;
  const char *end = number_scan(text, &parsed);
  if (!end || *end) return false;
  *value = parsed;
  return true;
}

int number_scan_digits(const char **text, int min_count, int max_count) {
  int value = 0, count = 0;
  for (; count < max_count && g_ascii_isdigit(**text); count++)
    value = 10 * value + *(*text)++ - '0';
  return count < min_count ? -1 : value;
}

bool clock_parse(const char *text, double *minutes) {
  int hour = number_scan_digits(&text, 1, 3), minute = 0, second = 0;
  char mark = g_ascii_tolower(*text);
  bool has_mark = mark == ':' || mark == 'h';
  if (has_mark && (*++text || mark == ':')) minute = number_scan_digits(&text, 2, 2);
  bool has_seconds = has_mark && *text == ':';
  if (has_seconds) text++, second = number_scan_digits(&text, 2, 2);
  if (has_seconds && *text == '.') text += 1 + strspn(text + 1, "0"); /* 08:00:00.000 */
  if (hour < 0 || minute < 0 || minute > 59 || second < 0 || second > 59) return false;
  while (g_unichar_isspace(g_utf8_get_char(text))) text = g_utf8_next_char(text);
  bool is_am = !g_ascii_strcasecmp(text, "am") || !g_ascii_strcasecmp(text, "a.m.");
  bool is_pm = !g_ascii_strcasecmp(text, "pm") || !g_ascii_strcasecmp(text, "p.m.");
  if (is_am || is_pm ? hour < 1 || hour > 12 : *text || !has_mark) return false;
  if (is_am || is_pm) hour = hour % 12 + 12 * is_pm;
  *minutes = 60 * hour + minute + second / 60.0;
  return true;
}

static NumberText format_double(const char *format, double value) {
  NumberText out;
  g_ascii_formatd(out.text, sizeof out.text, format, value);
  return out;
}

static const char *const FORMATS[] = {[15] = "%.15g", [16] = "%.16g", [17] = "%.17g"};

/* A sufficient test that 15 significant digits read back as `value`, without printing it: the
 * quotient is the double nearest to a decimal of at most 15 digits. */
static bool is_short_decimal(double value) {
  return fabs(value) < 1e9 && rint(value * 1e6) / 1e6 == value;
}

int number_count_digits(double value) {
  if (is_short_decimal(value)) return 15;
  int digits = 15;
  while (digits < 17 &&
         g_ascii_strtod(format_double(FORMATS[digits], value).text, nullptr) != value)
    digits++;
  return digits;
}

NumberText number_format_integer(int64_t value) {
  NumberText out = {"-"};
  int length = (value < 0) + 1;
  for (int64_t rest = value / 10; rest; rest /= 10) length++;
  do out.text[--length] = (char)('0' + llabs(value % 10));
  while (value /= 10);
  return out;
}

NumberText number_format(double value) {
  if (number_is_whole(value) && fabs(value) < 1e15) return number_format_integer((int64_t)value);
  return format_double(FORMATS[number_count_digits(value)], value);
}

NumberText clock_format(double minutes) {
  double whole = rint(minutes);
  if (!(whole >= 0 && whole < 1e6)) return number_format(whole);
  NumberText out;
  g_snprintf(out.text, sizeof out.text, "%02d:%02d", (int)whole / 60, (int)whole % 60);
  return out;
}

double number_round_noise(double value) {
  return fabs(value) < 1e6 ? rint(value * 1e9) / 1e9 : value;
}

double size_to_units(const Instance *instance, double steps) {
  double size = steps / instance->steps_per_unit;
  return is_short_decimal(size) ? size : g_ascii_strtod(format_double("%.15g", size).text, nullptr);
}
