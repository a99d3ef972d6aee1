# libpackroute, from the objects of the program, and the example that uses it.
add_library(packroute_shared SHARED $<TARGET_OBJECTS:packroute_core>)
target_link_libraries(packroute_shared PUBLIC MPI::MPI_C PRIVATE packroute_core)
target_include_directories(packroute_shared PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_options(packroute_shared PRIVATE LINKER:--as-needed
                    LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map)
set_target_properties(packroute_shared PROPERTIES OUTPUT_NAME packroute EXPORT_NAME packroute
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

add_executable(two_shops examples/library/two_shops.c)
target_link_libraries(two_shops PRIVATE packroute_shared)
