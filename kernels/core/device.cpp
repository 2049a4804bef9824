#include "kernels/core/device.hpp"

#include "kernels/core/dispatch.hpp"
#include "kernels/cpu/runtime.hpp"
#include "kernels/cuda/runtime.hpp"

namespace fdsolve {

std::optional<std::string> why_no_gpu(int turn) {
  if constexpr (with_cuda) return cuda::why_unusable(turn);
  return "this fdsolve was built without the CUDA toolkit";
}

std::string describe(Device device) { FD_DISPATCH(device, describe()); }
std::size_t free_bytes(Device device) { FD_DISPATCH(device, free_bytes()); }
std::string memory_name(Device device) { FD_DISPATCH(device, memory_name()); }
std::size_t total_bytes(Device device) { FD_DISPATCH(device, total_bytes()); }
std::size_t peak_bytes(Device device) { FD_DISPATCH(device, peak_bytes()); }
void synchronize(Device device) { FD_DISPATCH(device, synchronize()); }
void* allocate(Device device, std::size_t bytes) { FD_DISPATCH(device, allocate(bytes)); }

void release(Device device, void* memory, std::size_t bytes) {
  FD_DISPATCH(device, release(memory, bytes));
}

void set_bytes(Device device, void* memory, int value, std::size_t bytes) {
  FD_DISPATCH(device, set_bytes(memory, value, bytes));
}

void copy_bytes(Device device, void* to, const void* from, std::size_t bytes) {
  FD_DISPATCH(device, copy_bytes(to, from, bytes));
}

}  // namespace fdsolve
