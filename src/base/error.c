#include "base/error.h"

bool error_set(GError **error, ErrorKind kind, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  GQuark domain = g_quark_from_static_string("packroute");
  g_propagate_error(error, g_error_new_valist(domain, (int)kind, format, arguments));
  va_end(arguments);
  return false;
}
