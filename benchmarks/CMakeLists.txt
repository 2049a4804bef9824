add_executable(fdsolve-benchmark main.cpp analyses.cpp halos.cpp steps.cpp tune.cpp)
if(FDSOLVE_CUDA)
  target_sources(fdsolve-benchmark PRIVATE cub_histogram.cu)
endif()
target_link_libraries(fdsolve-benchmark PRIVATE fdsolve_io)

# Built for the host on request only; benchmarks/baselines/compare-cpu does that where it runs.
add_executable(blocked-loop EXCLUDE_FROM_ALL baselines/blocked_loop.cpp)
target_link_libraries(blocked-loop PRIVATE OpenMP::OpenMP_CXX)
target_compile_options(blocked-loop PRIVATE -march=native)
