# SimGrid's SMPI in place of MPI. These are the flags of smpicc, which is tied to the compiler that
# SimGrid was built with. The program becomes a shared object, which smpirun loads for each rank.
find_path(SMPI_INCLUDE smpi_helpers.h PATH_SUFFIXES smpi REQUIRED)
find_library(SIMGRID simgrid REQUIRED)
add_library(MPI::MPI_C INTERFACE IMPORTED)
target_include_directories(MPI::MPI_C INTERFACE ${SMPI_INCLUDE})
target_compile_definitions(MPI::MPI_C INTERFACE SMPI_NO_OVERRIDE_MALLOC)
target_compile_options(MPI::MPI_C INTERFACE -fPIC "SHELL:-include ${SMPI_INCLUDE}/smpi_helpers.h")
target_link_libraries(MPI::MPI_C INTERFACE ${SIMGRID})
