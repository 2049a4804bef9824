# Languages and flags. The target fdsolve_options carries them to every other target.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

include(CheckLanguage)
check_language(CUDA)
include(CMakeDependentOption)
cmake_dependent_option(FDSOLVE_CUDA "Build the GPU back end" ON CMAKE_CUDA_COMPILER OFF)

add_library(fdsolve_options INTERFACE)
target_include_directories(fdsolve_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_definitions(fdsolve_options INTERFACE FDSOLVE_CUDA=$<BOOL:${FDSOLVE_CUDA}>)

# Multiply-adds are fused only where the code says so: that makes all kernels agree to the bit.
target_compile_options(fdsolve_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-fno-math-errno;-Wall;-Wextra;-Wno-missing-field-initializers>")

if(FDSOLVE_CUDA)
  set(FDSOLVE_GPUS all-major CACHE STRING "nvcc's -arch: all-major, native, or one such as sm_90")
  set(CMAKE_CUDA_ARCHITECTURES OFF)
  enable_language(CUDA)
  # CMake before 3.25.2 does not know nvcc's flag for C++20.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA_STANDARD 20)
  set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
  target_compile_options(fdsolve_options INTERFACE
    "$<$<COMPILE_LANGUAGE:CUDA>:-arch=${FDSOLVE_GPUS};--fmad=false;--ftz=true;--expt-relaxed-constexpr>"
    "$<$<COMPILE_LANGUAGE:CUDA>:--default-stream=per-thread;-Xfatbin=-compress-all>")
endif()

find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(fmt REQUIRED)
target_link_libraries(fdsolve_options INTERFACE OpenMP::OpenMP_CXX)
