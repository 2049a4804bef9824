add_executable(fdsolve-benchmark main.cpp tune.cpp)
target_link_libraries(fdsolve-benchmark PRIVATE fdsolve_kernels fmt::fmt)
