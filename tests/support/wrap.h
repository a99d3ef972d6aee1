/* For a test program that is linked with --wrap=function: declares real_function, and the
 * wrapped_function that the library's other files then call in its place. */
#pragma once

#define WRAP(function)                                                                             \
  typeof(function) real_##function __asm__("__real_" #function);                                   \
  typeof(function) wrapped_##function __asm__("__wrap_" #function)
