#include "kernels/cuda/runtime.hpp"

#include <mutex>
#include <new>
#include <stdexcept>

#include "kernels/core/replay.hpp"
#include "kernels/cuda/launch.cuh"

namespace fdsolve::cuda {
namespace {

struct MemoryCount {
  std::mutex mutex;
  std::ptrdiff_t held = 0;
  std::ptrdiff_t peak = 0;
};

MemoryCount& memory_count() {
  static MemoryCount count;
  return count;
}

__global__ void do_nothing() {}

int& chosen_card() {
  static int number = 0;
  return number;
}

}  // namespace

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Clears it.
  if (status == cudaErrorMemoryAllocation) throw std::bad_alloc();
  throw std::runtime_error(std::string("the GPU failed: ") + cudaGetErrorString(status));
}

const cudaDeviceProp& card() {
  static const cudaDeviceProp properties = [] {
    cudaDeviceProp read{};
    check(cudaGetDeviceProperties(&read, chosen_card()));
    return read;
  }();
  return properties;
}

bool has_clusters() {
  static const bool has = [] {
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, do_nothing));
    return attributes.ptxVersion >= 90;
  }();
  return has;
}

LaunchConfig::LaunchConfig(const LaunchShape& shape) : cudaLaunchConfig_t{} {
  gridDim = dim3(static_cast<unsigned>(shape.blocks), shape.blocks_y, shape.blocks_z);
  blockDim = dim3(shape.threads);
  dynamicSmemBytes = shape.shared_bytes;
  stream = cudaStreamPerThread;
  attrs = attributes_.data();
  if (shape.overlaps && has_clusters()) {
    attrs[numAttrs].id = cudaLaunchAttributeProgrammaticStreamSerialization;
    attrs[numAttrs++].val.programmaticStreamSerializationAllowed = 1;
  }
  if (shape.cluster_size > 1) {
    attrs[numAttrs].id = cudaLaunchAttributeClusterDimension;
    attrs[numAttrs++].val.clusterDim = {1, static_cast<unsigned>(shape.cluster_size), 1};
  }
}

void note_allocation(std::ptrdiff_t bytes) {
  MemoryCount& count = memory_count();
  const std::scoped_lock lock(count.mutex);
  count.held += bytes;
  count.peak = std::max(count.peak, count.held);
}

std::optional<std::string> why_unusable(int turn) {
  // Fails for a missing driver, a missing card, and a card that this build has no code for.
  int cards = 0;
  cudaError_t status = cudaGetDeviceCount(&cards);
  if (status == cudaSuccess) status = cudaSetDevice(chosen_card() = turn % cards);
  cudaFuncAttributes attributes{};
  if (status == cudaSuccess) status = cudaFuncGetAttributes(&attributes, do_nothing);
  if (status == cudaSuccess) return std::nullopt;
  if (status == cudaErrorInsufficientDriver) {
    return "no NVIDIA driver for CUDA " + std::to_string(CUDART_VERSION / 1000) + " was found";
  }
  return cudaGetErrorString(status);
}

std::string describe() { return card().name; }

std::size_t free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  return free;
}

std::string memory_name() { return {card().uuid.bytes, sizeof(card().uuid.bytes)}; }
std::size_t total_bytes() { return card().totalGlobalMem; }

std::size_t peak_bytes() {
  MemoryCount& count = memory_count();
  const std::scoped_lock lock(count.mutex);
  return count.peak;
}

void synchronize() { check(cudaStreamSynchronize(cudaStreamPerThread)); }

std::function<void()> record(const std::function<void()>& work) {
  check(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeThreadLocal));
  work();
  cudaGraph_t graph = nullptr;
  check(cudaStreamEndCapture(cudaStreamPerThread, &graph));
  cudaGraphExec_t ready = nullptr;
  const cudaError_t status = cudaGraphInstantiate(&ready, graph);
  cudaGraphDestroy(graph);
  check(status);
  return [owned = std::shared_ptr<CUgraphExec_st>(ready, cudaGraphExecDestroy)] {
    check(cudaGraphLaunch(owned.get(), cudaStreamPerThread));
  };
}

void set_bytes(void* memory, int value, std::size_t bytes) {
  check(cudaMemsetAsync(memory, value, bytes, cudaStreamPerThread));
}

void* allocate(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes));
  note_allocation(static_cast<std::ptrdiff_t>(bytes));
  set_bytes(memory, 0, bytes);
  return memory;
}

void release(void* memory, std::size_t bytes) {
  cudaSetDevice(chosen_card());
  cudaFree(memory);
  note_allocation(-static_cast<std::ptrdiff_t>(bytes));
}

// With pageable host memory this call returns only when it is done with that memory.
void copy_bytes(void* to, const void* from, std::size_t bytes) {
  check(cudaSetDevice(chosen_card()));  // A thread that writes files starts out on the first.
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, cudaStreamPerThread));
}

void pin(void* memory, std::size_t bytes) {
  check(cudaHostRegister(memory, bytes, cudaHostRegisterDefault));
}

void copy_rows_aside(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                     std::size_t row_bytes, std::size_t rows) {
  static const cudaStream_t aside = [] {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
  }();
  check(
      cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, row_bytes, rows, cudaMemcpyDefault, aside));
  check(cudaStreamSynchronize(aside));
}

}  // namespace fdsolve::cuda
