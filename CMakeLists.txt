cmake_minimum_required(VERSION 3.22)
# FindHDF5 needs C.
project(fdsolve VERSION 0.1.0 LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(cmake/compilers.cmake)

add_subdirectory(kernels)
add_subdirectory(solver)
add_subdirectory(postprocess)
add_subdirectory(io)
add_subdirectory(app)
add_subdirectory(benchmarks)
enable_testing()
add_subdirectory(tests)
include(cmake/package.cmake)
