#pragma once

#include <emmintrin.h>

#include "kernels/core/buffer.hpp"
#include "kernels/core/layout.hpp"

namespace fdsolve::cpu {

/// The cells that a tile's results depend on after `depth` steps, and how one plane of them lies
/// in a thread's scratch memory. A plane has a margin all round, so that a step can sweep it as one
/// flat array whatever its shape.
struct Window {
  /// Cells between a plane's start and its first row, and between planes.
  static constexpr int lead = 16;

  Layout layout;
  Box owned;
  int depth;
  Box box;
  int pitch;

  Window(const Layout& grid, const Box& tile, int steps)
      : layout(grid),
        owned(tile),
        depth(steps),
        box(needed(0)),
        pitch(round_up(box.size(0) + 2, box.size(0) >= 2 * lead ? lead / 2 : 1)) {}

  /// The cells that must be right after `level` of the steps.
  Box needed(int level) const {
    Box grown = owned;
    for (int axis = 0; axis < 3; ++axis) {
      grown.low[axis] -= depth - level;
      grown.high[axis] += depth - level;
      if (layout.periodic[axis]) continue;
      grown.low[axis] = std::max(grown.low[axis], 0);
      grown.high[axis] = std::min(grown.high[axis], layout.cells[axis]);
    }
    return grown;
  }

  int plane_size() const { return round_up((box.size(1) + 2) * pitch + 2 * lead, lead); }
  int offset(int x, int y) const { return lead + (y - box.low[1] + 1) * pitch + x - box.low[0]; }
  int row(int y) const { return offset(box.low[0], y); }

  /// Copies the window's part of plane `z` from a whole array.
  template <class T>
  void load(const T* array, int z, T* plane) const {
    for (int y = box.low[1]; y < box.high[1]; ++y) {
      const T* line = array + layout.index({0, layout.fold(1, y), layout.fold(2, z)});
      for (int x = box.low[0]; x < box.high[0];) {
        const int source = layout.fold(0, x);
        const int count = std::min(box.high[0] - x, layout.cells[0] - source);
        std::copy_n(line + source, count, plane + offset(x, y));
        x += count;
      }
    }
  }

  /// A grid that is larger than any cache is written past it, which saves reading its lines first.
  template <class T>
  void store(const T* plane, int z, T* array) const {
    const bool streams = layout.size() * sizeof(T) > (32 << 20);
    for (int y = owned.low[1]; y < owned.high[1]; ++y) {
      const T* from = plane + offset(owned.low[0], y);
      T* to = array + layout.index({owned.low[0], y, z});
      const int count = owned.size(0);
      constexpr int width = sizeof(__m128i) / sizeof(T);
      int x = streams ? std::min(round_up(owned.low[0], width) - owned.low[0], count) : count;
      std::copy_n(from, x, to);
      for (; x + width <= count; x += width) {
        _mm_stream_si128(reinterpret_cast<__m128i*>(to + x),
                         _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + x)));
      }
      for (; x < count; ++x) to[x] = from[x];
    }
    if (z + 1 == owned.high[2]) _mm_sfence();
  }
};

/// Asks for the memory of the next plane a few lines at a time, between the arithmetic of this
/// plane's steps.
template <class Real>
class Prefetcher {
 public:
  /// Cells that a step sweeps between two calls of `some`.
  static constexpr int chunk = 1024 / sizeof(Real);

  void aim(const Window& window, const Real* from, int arriving) {
    const Layout& layout = window.layout;
    const Box box = window.box.intersection(layout.box());
    row_ = from + layout.index({box.low[0], box.low[1], layout.fold(2, arriving)});
    rows_ = arriving < window.box.high[2] ? box.size(1) : 0;
    pitch_ = layout.pitch;
    length_ = box.size(0) + line;
    column_ = 0;
    per_chunk_ = divide_up(20, window.depth);
  }

  void some() {
    if (rows_ == 0) return;
    for (int i = 0; i < per_chunk_; ++i, column_ += line) __builtin_prefetch(row_ + column_, 0, 2);
    if (column_ < length_) return;
    column_ = 0;
    row_ += pitch_;
    --rows_;
  }

 private:
  static constexpr int line = 64 / sizeof(Real);

  const Real* row_ = nullptr;
  int rows_ = 0;
  int pitch_ = 0;
  int length_ = 0;
  int column_ = 0;
  int per_chunk_ = 0;
};

/// Sets `to[i] = value(i)` over the rows that `level` steps need, as vectors. `value(i)` may read
/// `to[i]`, but no other cell of it.
template <class Real, class Value>
void sweep_rows(const Window& window, int level, Prefetcher<Real>& prefetcher, Real* to,
                const Value value) {
  const Box needed = window.needed(level);
  const Index end = window.row(needed.high[1]);
  Index first = window.row(needed.low[1]);
  const auto sweep = [&](Index count) {
#pragma GCC ivdep
#pragma GCC unroll 2
    for (Index i = 0; i < count; ++i) to[first + i] = value(first + i);
  };
  for (; first + prefetcher.chunk <= end; first += prefetcher.chunk) {
    prefetcher.some();
    sweep(prefetcher.chunk);
  }
  sweep(end - first);
}

/// Planes of a window that are reused in turn. The memory stays from one tile to the next.
template <class T>
class PlaneRing {
 public:
  void reset(const Window& window, int count) {
    count_ = count;
    size_ = window.plane_size();
    const std::size_t needed = static_cast<std::size_t>(size_) * count;
    if (memory_.size() < needed) memory_ = Buffer<T>(Device::cpu, needed);
  }

  void clear() const { std::fill_n(memory_.data(), Index{size_} * count_, T{}); }

  T* operator[](int turn) const {
    return memory_.data() + Index{(turn % count_ + count_) % count_} * size_;
  }

 private:
  Buffer<T> memory_;
  int count_ = 1;
  int size_ = 0;
};

}  // namespace fdsolve::cpu
