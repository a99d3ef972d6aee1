pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# gold links a test program in a quarter of GNU ld's time. A conda environment has its own linker.
include(CheckLinkerFlag)
check_linker_flag(C -fuse-ld=gold HAS_GOLD_LINKER)
if(HAS_GOLD_LINKER AND NOT is_conda_compiler)
  set(CMAKE_LINKER_TYPE GOLD)
endif()

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC packroute_core PkgConfig::CMOCKA)
target_compile_definitions(test_support PUBLIC TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")

# Each test_*.c is one cmocka program. The directories mirror src/; solve/ tests whole solves.
file(GLOB_RECURSE programs CONFIGURE_DEPENDS test_*.c)
list(FILTER programs EXCLUDE REGEX "/ranks/[^/]*$")
foreach(source ${programs})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

# These programs intercept calls within the library; see support/wrap.h.
target_link_options(test_exactness_cases PRIVATE LINKER:--wrap=heuristic_construct)
foreach(function heuristic_construct pack_decide pack_extend pricer_enumerate pricer_label lp_get_dual
                 reduction_get_due_bound colgen_solve)
  target_link_options(test_fault_injection PRIVATE LINKER:--wrap=${function})
endforeach()
foreach(function heuristic_construct cutsel_select_cuts pricer_fix_arcs pricer_enumerate
                 rmp_compute_lagrangian_bound node_new_child)
  target_link_options(test_debug_solution PRIVATE LINKER:--wrap=${function})
endforeach()

# Open MPI refuses root and more ranks than cores unless told. MPICH has none of these options.
execute_process(COMMAND ${MPIEXEC_EXECUTABLE} --version OUTPUT_VARIABLE launcher_version
                ERROR_VARIABLE launcher_version)
if(launcher_version MATCHES "Open MPI|OpenRTE")
  set(launcher_options --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1
                       --mca btl self,vader)
endif()

# Each ranks/test_*.c is a cmocka program too, run under mpirun on several numbers of ranks.
add_custom_target(rank_tests)
file(GLOB programs CONFIGURE_DEPENDS ranks/test_*.c)
foreach(source ${programs})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_dependencies(rank_tests ${name})
  foreach(ranks 2 3 4 8)
    add_test(NAME ${name}_on_${ranks}
             COMMAND ${MPIEXEC_EXECUTABLE} ${launcher_options} -n ${ranks} $<TARGET_FILE:${name}>)
    # Open MPI leaves memory behind, in components that it has unloaded by the time of the report.
    set_tests_properties(${name}_on_${ranks} PROPERTIES ENVIRONMENT ASAN_OPTIONS=detect_leaks=0
                         LABELS ranks)
  endforeach()
endforeach()

add_subdirectory(fuzz)
