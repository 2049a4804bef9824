find_package(MPI REQUIRED COMPONENTS C)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(fdsolve_solver STATIC ${sources})
target_link_libraries(fdsolve_solver PUBLIC fdsolve_kernels fmt::fmt MPI::MPI_C)
target_compile_definitions(fdsolve_solver PUBLIC OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
