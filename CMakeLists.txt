cmake_minimum_required(VERSION 4.4)
project(packroute VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Exact vehicle routing with time windows and two-dimensional loading")

# Clang serves the fuzzers.
if(NOT CMAKE_C_COMPILER_ID MATCHES "^(GNU|Clang)$" OR CMAKE_C_COMPILER_VERSION VERSION_LESS 16
   OR (CMAKE_C_COMPILER_ID STREQUAL Clang AND CMAKE_C_COMPILER_VERSION VERSION_LESS 22))
  message(FATAL_ERROR "packroute needs GCC 16 or Clang 22, but ${CMAKE_C_COMPILER} is "
                      "${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}. Set CC, and configure "
                      "with --fresh. For SimGrid, give -DPACKROUTE_SIMULATED=ON and not smpicc.")
endif()

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# The compiler of an active conda environment must get that environment's libraries, not the
# system's. conda-forge has no static archives of them.
set(fast_start_default ON)
if(IS_DIRECTORY "$ENV{CONDA_PREFIX}")
  cmake_path(SET conda_prefix "$ENV{CONDA_PREFIX}")
  cmake_path(IS_PREFIX conda_prefix "${CMAKE_C_COMPILER}" NORMALIZE is_conda_compiler)
  if(is_conda_compiler)
    list(APPEND CMAKE_PREFIX_PATH "${conda_prefix}")
    set(fast_start_default OFF)
  endif()
endif()

option(PACKROUTE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(PACKROUTE_WERROR "Treat warnings as errors" OFF)
option(PACKROUTE_FAST_START "Link the program against static libraries, bar MPI and libc"
       ${fast_start_default})
option(PACKROUTE_SIMULATED "Build the program for SimGrid's simulated MPI" OFF)

set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_FLAGS_RELEASE "-O3 -g1 -DNDEBUG")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_link_options(LINKER:--enable-new-dtags) # so that LD_LIBRARY_PATH can choose another MPI
add_compile_definitions(_GNU_SOURCE PACKROUTE_VERSION="${PROJECT_VERSION}")
add_compile_options(-fopenmp-simd)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2
                    -Wundef -Wwrite-strings -fno-math-errno -fno-trapping-math -ffp-contract=off)
if(PACKROUTE_WERROR)
  add_compile_options(-Werror)
endif()
if(PACKROUTE_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -UNDEBUG -O1)
  add_link_options(-fsanitize=address,undefined)
endif()

if(PACKROUTE_SIMULATED)
  include(cmake/simulated.cmake)
else()
  find_package(MPI REQUIRED COMPONENTS C)
endif()
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBS REQUIRED IMPORTED_TARGET glib-2.0>=2.74 jansson libxxhash openblas popt
                  uchardet)
find_library(GLPK glpk REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
list(FILTER sources EXCLUDE REGEX "/src/cli/[^/]*$")
add_library(packroute_core STATIC ${sources})
include(models/embed.cmake)
# A compiler cache does not follow #embed, so the style sheet's hash goes on the command line.
file(MD5 ${PROJECT_SOURCE_DIR}/src/io/report/report.css style_hash)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/io/report/report.css)
set_property(SOURCE src/io/report/html.c PROPERTY COMPILE_DEFINITIONS STYLE_HASH=${style_hash})
target_include_directories(packroute_core PUBLIC include src)
target_link_libraries(packroute_core PUBLIC MPI::MPI_C HDF5::HDF5 PkgConfig::LIBS ${GLPK} m)
# Hidden symbols make the code as fast as if it were not also meant for a shared library.
set_target_properties(packroute_core PROPERTIES C_VISIBILITY_PRESET hidden)

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(packroute ${cli_sources})
target_link_libraries(packroute PRIVATE packroute_core)

if(PACKROUTE_SIMULATED)
  target_link_options(packroute PRIVATE -shared)
  target_compile_definitions(packroute PRIVATE PACKROUTE_SIMULATED)
else()
  if(PACKROUTE_FAST_START AND NOT PACKROUTE_SANITIZE)
    include(cmake/fast_start.cmake)
  endif()
  include(cmake/library.cmake)
  include(cmake/install.cmake)
endif()

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
