// cuFFT is opened when it is first needed, so that the program starts on machines without it.

#include "kernels/core/fourier.hpp"

#include <cufft.h>
#include <dlfcn.h>

#include <memory>
#include <stdexcept>
#include <string>

namespace fdsolve::cuda {
namespace {

void* find_in_cufft(const char* name) {
  static const std::string file = "libcufft.so." + std::to_string(CUFFT_VER_MAJOR);
  static void* const library = dlopen(file.c_str(), RTLD_LAZY);
  void* function = library != nullptr ? dlsym(library, name) : nullptr;
  if (function == nullptr) {
    throw std::runtime_error(
        "correlations on the GPU need " + file +
        " from the CUDA toolkit. Put it on the library path, or use --device cpu");
  }
  return function;
}

#define FD_CUFFT(name) reinterpret_cast<decltype(&name)>(find_in_cufft(#name))

void check_cufft(cufftResult status) {
  if (status == CUFFT_ALLOC_FAILED) throw std::bad_alloc();
  if (status != CUFFT_SUCCESS)
    throw std::runtime_error("cuFFT failed with code " + std::to_string(status));
}

}  // namespace

Fourier plan_fourier(int length, int lines) {
  cufftHandle handle = 0;
  check_cufft(FD_CUFFT(cufftPlan1d)(&handle, length, CUFFT_D2Z, lines));
  const std::shared_ptr<void> owner(nullptr,
                                    [=](void* /*nothing*/) { FD_CUFFT(cufftDestroy)(handle); });
  check_cufft(FD_CUFFT(cufftSetStream)(handle, cudaStreamPerThread));
  return [handle, owner, execute = FD_CUFFT(cufftExecD2Z)](double* from, Complex* to) {
    check_cufft(execute(handle, from, reinterpret_cast<cufftDoubleComplex*>(to)));
  };
}

}  // namespace fdsolve::cuda
