# Builds the example against an installed packroute.
cmake_minimum_required(VERSION 4.4)
project(two_shops C)
find_package(packroute 0.1 REQUIRED)
add_executable(two_shops two_shops.c)
target_link_libraries(two_shops PRIVATE packroute::packroute)
