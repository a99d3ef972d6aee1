# find_package(packroute) gives the target packroute::packroute. The project must enable C.
include(CMakeFindDependencyMacro)
find_dependency(MPI COMPONENTS C)
include("${CMAKE_CURRENT_LIST_DIR}/packroute-targets.cmake")
