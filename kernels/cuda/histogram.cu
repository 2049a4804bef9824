#include <bit>

#include "kernels/core/analysis.hpp"
#include "kernels/cuda/launch.cuh"

namespace fdsolve::cuda {
namespace {

constexpr int block_threads = 1024;
/// A block's sums have 64 bits, and a cell's payload can be 2^43 itself.
constexpr Index most_cells_per_block = Index{1} << (63 - payload_bits);

FD_DEVICE void add_to_total(BinTotal& total, unsigned count, unsigned low, unsigned high) {
  atomicAdd(&total.count, count);
  atomicAdd(&total.low, low);
  atomicAdd(&total.high, high);
}

/// A block's private bins in shared memory, in up to 32 copies laid out [slot][word][copy]. With
/// 32, each lane of a warp has a bank to itself. With none, cells go straight to the totals.
class BlockBins {
 public:
  static constexpr int words = 3;

  FD_DEVICE BlockBins(int slots, int copies, BinTotal* totals)
      : copies_(copies), size_(slots * copies), totals_(totals) {
    for (int i = static_cast<int>(threadIdx.x); i < words * size_; i += block_threads)
      shared()[i] = 0;
    __syncthreads();
  }

  template <bool Merges>
  FD_DEVICE void add(const BinEntry& entry) {
    if constexpr (Merges) {
      // Lanes share a copy, and would queue for one word if all cells held one value.
      if (entry.slot != held_.slot) {
        release();
        held_.slot = entry.slot;
      }
      held_.payload += entry.payload;
      ++held_count_;
    } else {
      add_to_copy(entry, 1, warp_size);
    }
  }

  FD_DEVICE void finish() {
    release();
    __syncthreads();
    for (int slot = static_cast<int>(threadIdx.x); slot * copies_ < size_; slot += block_threads) {
      unsigned count = 0;
      std::uint64_t payload = 0;
      for (int copy = 0; copy < copies_; ++copy) {
        const unsigned* word = shared() + slot * words * copies_ + ((copy + slot) & (copies_ - 1));
        count += word[0];
        payload += word[copies_] + (std::uint64_t{word[2 * copies_]} << 32);
      }
      if (count > 0) add_to_total(totals_[slot], count, payload, payload >> 32);
    }
  }

 private:
  FD_DEVICE static unsigned* shared() {
    extern __shared__ unsigned bin_words[];
    return bin_words;
  }

  FD_DEVICE void add_to_copy(const BinEntry& entry, unsigned count, int copies) const {
    unsigned* word = shared() + entry.slot * words * copies + (threadIdx.x & (copies - 1));
    const auto low = static_cast<unsigned>(entry.payload);
    atomicAdd(word, count);
    const unsigned carry = atomicAdd(word + copies, low) > ~low ? 1 : 0;
    atomicAdd(word + 2 * copies, static_cast<unsigned>(entry.payload >> 32) + carry);
  }

  FD_DEVICE void release() {
    if (held_count_ == 0) return;
    if (copies_ > 0) {
      add_to_copy(held_, held_count_, copies_);
    } else {
      add_to_total(totals_[held_.slot], held_count_, held_.payload, held_.payload >> 32);
    }
    held_.payload = 0;
    held_count_ = 0;
  }

  int copies_;
  int size_;
  BinTotal* totals_;
  BinEntry held_{-1, 0};
  unsigned held_count_ = 0;
};

/// Reads the region's planes as one run of vectors, padding included.
template <class Real, bool Merges, bool HasOwnKeys>
__global__ void __launch_bounds__(block_threads)
    plain_histogram(const __grid_constant__ HistogramJob<Real> job, int copies, BinTotal* totals) {
  constexpr int width = pack_width<Real>;
  constexpr int batch = 4;
  __shared__ bool is_counted[kind_limit];
  if (threadIdx.x < kind_limit) {
    is_counted[threadIdx.x] = job.region.parts.contains(job.body.cells.part_of_kind[threadIdx.x]);
  }
  BlockBins bins(job.binning.bins + 2, copies, totals);

  const Layout& layout = job.body.grid.layout;
  const Kind* kinds = job.body.cells.kinds;
  const Index size = layout.plane() * job.region.box.high[2];
  const Index stride = Index{gridDim.x} * block_threads * width;
  const int x_stride = static_cast<int>(stride % layout.pitch);
  Index first = layout.plane() * job.region.box.low[2] +
                (Index{blockIdx.x} * block_threads + threadIdx.x) * width;
  int x = static_cast<int>(first % layout.pitch);
  for (; first < size; first += batch * stride) {
    std::array<Pack<Real, width>, batch> values;
    std::array<Pack<Real, width>, batch> keys;
    std::array<Pack<Kind, width>, batch> cell_kinds{};
#pragma unroll
    for (int b = 0; b < batch; ++b) {
      const Index index = std::min(first + b * stride, size - width);
      values[b] = load_pack<width>(job.values + index);
      keys[b] = HasOwnKeys ? load_pack<width>(job.keys + index) : values[b];
      if (kinds != nullptr) cell_kinds[b] = load_pack<width>(kinds + index);
    }
#pragma unroll
    for (int b = 0; b < batch; ++b) {
      const int cells = first + b * stride < size ? layout.cells[0] - x : 0;
      x += x_stride - (x >= layout.pitch - x_stride ? layout.pitch : 0);
      if (cells >= width && kinds == nullptr) {
#pragma unroll
        for (int i = 0; i < width; ++i)
          bins.add<Merges>(job.plain_entry(keys[b].at[i], values[b].at[i]));
        continue;
      }
#pragma unroll
      for (int i = 0; i < width; ++i) {
        if (i >= cells || (kinds != nullptr && !is_counted[cell_kinds[b].at[i]])) continue;
        bins.add<Merges>(job.plain_entry(keys[b].at[i], values[b].at[i]));
      }
    }
  }
  bins.finish();
}

template <class Real>
__global__ void __launch_bounds__(block_threads)
    placed_histogram(const __grid_constant__ HistogramJob<Real> job, int copies, BinTotal* totals) {
  BlockBins bins(job.binning.bins + 2, copies, totals);
  const Box& box = job.region.box;
  for (Index position = Index{blockIdx.x} * block_threads + threadIdx.x; position < box.count();
       position += Index{gridDim.x} * block_threads) {
    const Index row = position / box.size(0);
    const Index plane = row / box.size(1);
    const BinEntry entry = job.entry({box.low[0] + static_cast<int>(position - row * box.size(0)),
                                      box.low[1] + static_cast<int>(row - plane * box.size(1)),
                                      box.low[2] + static_cast<int>(plane)});
    if (entry.slot >= 0) bins.add<true>(entry);
  }
  bins.finish();
}

template <class Real>
auto choose_kernel(const HistogramJob<Real>& job, bool merges) {
  if (!job.is_plain) return placed_histogram<Real>;
  if (job.keys != job.values) return plain_histogram<Real, true, true>;
  return merges ? plain_histogram<Real, true, false> : plain_histogram<Real, false, false>;
}

}  // namespace

template <class Real>
void add_to_histogram(const HistogramJob<Real>& job, BinTotal* totals) {
  const std::size_t copy_bytes = BlockBins::words * sizeof(unsigned) * (job.binning.bins + 2);
  const std::size_t room = shared_memory_room();
  const int copies =
      static_cast<int>(std::bit_floor(std::min<std::size_t>(room / copy_bytes, warp_size)));
  const auto kernel = choose_kernel(job, copies < warp_size);
  allow_shared_memory(kernel);
  const Index cells =
      job.is_plain ? job.body.grid.layout.plane() * job.region.box.size(2) : job.region.box.count();
  const Index wave =
      std::min<Index>(card().multiProcessorCount, divide_up<Index>(cells, 16 * block_threads));
  launch(
      kernel,
      {round_up(divide_up(cells, most_cells_per_block), wave), block_threads, copies * copy_bytes},
      job, copies, totals);
}

template void add_to_histogram(const HistogramJob<float>&, BinTotal*);
template void add_to_histogram(const HistogramJob<double>&, BinTotal*);

}  // namespace fdsolve::cuda
