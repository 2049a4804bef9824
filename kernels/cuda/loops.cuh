#pragma once

// The generic loops of kernels/core/executor.hpp on the GPU.

#include <bit>
#include <cstring>

#include "kernels/core/segments.hpp"
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/runtime.hpp"

namespace fdsolve::cuda {

constexpr int block_threads = 256;
constexpr std::size_t largest_result = 256;

/// A small box, such as the list of a surface's cells, is cut finely enough to occupy the card.
inline int segment_length(const Box& box) {
  const Index threads = Index{card().multiProcessorCount} * card().maxThreadsPerMultiProcessor;
  return static_cast<int>(
      std::clamp<Index>(box.count() / threads * warp_size, warp_size, Segments::longest));
}

/// Deals a box's segments out to teams of threads: a warp each, or less for short rows.
struct Teams {
  Segments segments;
  int lanes;

  explicit Teams(const Box& box)
      : segments(box, segment_length(box)),
        lanes(static_cast<int>(std::bit_ceil<unsigned>(std::min(box.size(0), warp_size)))) {}

  Index blocks(Index most) const {
    return std::min(divide_up<Index>(segments.count(), block_threads / lanes), most);
  }

  template <int Unroll, class Visit>
  FD_DEVICE void visit(const Visit& visit_cell) const {
    follow_previous_kernel();
    const int per_block = block_threads / lanes;
    const int thread = static_cast<int>(threadIdx.x);
    for (Index segment = Index{blockIdx.x} * per_block + thread / lanes; segment < segments.count();
         segment += Index{gridDim.x} * per_block) {
      const auto [first, end] = segments[segment];
#pragma unroll Unroll
      for (int x = first[0] + thread % lanes; x < end; x += lanes) {
        visit_cell(Cell{x, first[1], first[2]});
      }
    }
  }
};

/// Only an operation that is a few instructions long gains from loading several cells at once.
template <class Op>
constexpr int unrolling = requires { Op::is_short; } ? 4 : 1;

template <class Op>
__global__ void __launch_bounds__(block_threads)
    for_each_kernel(const Teams teams, const __grid_constant__ Op op) {
  teams.visit<unrolling<Op>>(op);
}

template <class Op, class Result = typename Op::Result>
FD_DEVICE Result reduce_in_thread(const Teams& teams, const Op& op) {
  Result result{};
  teams.visit<unrolling<Op>>([&](const Cell& cell) { op(cell, result); });
  return result;
}

/// The first thread returns the total.
template <class Result>
FD_DEVICE Result reduce_in_block(Result result) {
  __shared__ alignas(Result) std::byte storage[block_threads / 2 * sizeof(Result)];
  auto* handed = reinterpret_cast<Result*>(storage);
  for (unsigned half = block_threads / 2; half > 0; half /= 2) {
    if (threadIdx.x >= half && threadIdx.x < 2 * half) handed[threadIdx.x - half] = result;
    __syncthreads();
    if (threadIdx.x < half) result.merge(handed[threadIdx.x]);
    __syncthreads();
  }
  return result;
}

template <class Op, class Result = typename Op::Result>
__global__ void __launch_bounds__(block_threads)
    reduce_kernel(const Teams teams, const __grid_constant__ Op op, Result* by_block) {
  const Result result = reduce_in_block(reduce_in_thread(teams, op));
  if (threadIdx.x == 0) by_block[blockIdx.x] = result;
}

/// Where the blocks of a reduction meet on the device.
struct Meeting {
  alignas(16) std::array<std::byte, accumulator_count * largest_result> by_block;
  unsigned arrived;
};

/// The block that finishes last adds up all blocks' results.
template <class Op, class Result = typename Op::Result>
__global__ void __launch_bounds__(block_threads)
    reduce_into_kernel(const Teams teams, const __grid_constant__ Op op, Meeting* meeting,
                       Result* total) {
  Result result = reduce_in_block(reduce_in_thread(teams, op));
  if (gridDim.x > 1) {
    auto* by_block = reinterpret_cast<Result*>(meeting->by_block.data());
    bool is_last = false;
    if (threadIdx.x == 0) {
      by_block[blockIdx.x] = result;
      __threadfence();
      is_last = atomicInc(&meeting->arrived, gridDim.x - 1) == gridDim.x - 1;
      __threadfence();
    }
    if (__syncthreads_or(is_last ? 1 : 0) == 0) return;
    result = {};
    for (unsigned block = threadIdx.x; block < gridDim.x; block += block_threads)
      result.merge(by_block[block]);
    result = reduce_in_block(result);
  }
  if (threadIdx.x == 0) *total = result;
}

template <class Op>
__global__ void __launch_bounds__(block_threads)
    accumulate_kernel(const Teams teams, const __grid_constant__ Op op, Sum* sums) {
  add_to_block_slot(reduce_in_thread(teams, op).value, sums);
}

/// Host memory that the blocks write their results to, which saves a copy per reduction.
inline void* block_results() {
  static void* const pinned = [] {
    void* memory = nullptr;
    check(cudaMallocHost(&memory, accumulator_count * largest_result));
    return memory;
  }();
  return pinned;
}

inline Meeting* meeting() {
  static auto* const memory = static_cast<Meeting*>(allocate(sizeof(Meeting)));
  return memory;
}

inline LaunchShape shape(Index blocks) {
  return {.blocks = blocks, .threads = block_threads, .overlaps = true};
}

/// One full wave of blocks.
template <auto kernel>
Index resident_blocks() {
  static const int blocks = [] {
    int per_processor = 0;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_processor, kernel, block_threads, 0));
    return std::min(per_processor * card().multiProcessorCount, accumulator_count);
  }();
  return blocks;
}

template <class Op>
void for_each(const Box& box, const Op& op) {
  const Teams teams(box);
  launch(for_each_kernel<Op>, shape(teams.blocks(1 << 20)), teams, op);
}

template <class Op>
typename Op::Result reduce(const Box& box, const Op& op) {
  using Result = typename Op::Result;
  static_assert(sizeof(Result) <= largest_result);
  const Teams teams(box);
  const Index blocks = teams.blocks(resident_blocks<reduce_kernel<Op>>());
  auto* by_block = static_cast<Result*>(block_results());
  launch(reduce_kernel<Op>, shape(blocks), teams, op, by_block);
  synchronize();
  Result total{};
  for (Index block = 0; block < blocks; ++block) total.merge(by_block[block]);
  return total;
}

template <class Op>
void reduce_into(const Box& box, const Op& op, typename Op::Result* total) {
  static_assert(sizeof(*total) <= largest_result);
  const Teams teams(box);
  launch(reduce_into_kernel<Op>, shape(teams.blocks(resident_blocks<reduce_into_kernel<Op>>())),
         teams, op, meeting(), total);
}

template <class Op>
void accumulate(const Box& box, const Op& op, Sum* sums) {
  const Teams teams(box);
  launch(accumulate_kernel<Op>, shape(teams.blocks(resident_blocks<accumulate_kernel<Op>>())),
         teams, op, sums);
}

}  // namespace fdsolve::cuda
