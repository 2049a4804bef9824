file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(fdsolve_solver STATIC ${sources})
target_link_libraries(fdsolve_solver PUBLIC fdsolve_kernels fmt::fmt)
