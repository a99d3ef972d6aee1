file(GLOB targets CONFIGURE_DEPENDS targets*.c)
add_library(fuzz_targets STATIC ${targets})
target_link_libraries(fuzz_targets PUBLIC test_support)

add_executable(test_fuzz_seeds replay.c)
target_link_libraries(test_fuzz_seeds PRIVATE fuzz_targets)
add_test(NAME test_fuzz_seeds COMMAND test_fuzz_seeds)

# Links under Clang only; ./run builds it.
add_executable(fuzz EXCLUDE_FROM_ALL main.c)
target_link_libraries(fuzz PRIVATE fuzz_targets)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
