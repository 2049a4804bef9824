#pragma once

#include "kernels/core/box.hpp"

namespace fdsolve {

/// Cuts a box into short runs of cells along x: the units of work of the generic loops.
class Segments {
 public:
  static constexpr int longest = 2048;

  explicit Segments(const Box& box, int length = longest)
      : box_(box), length_(length), per_row_(divide_up(box.size(0), length)) {}

  FD_INLINE Index count() const { return Index{per_row_} * box_.size(1) * box_.size(2); }

  struct Run {
    Cell first;
    int end;  ///< The x past the last cell.
  };

  FD_INLINE Run operator[](Index segment) const {
    const bool is_line = count() == per_row_;
    const Index row = is_line ? 0 : per_row_ == 1 ? segment : segment / per_row_;
    const Index z = is_line ? 0 : row / box_.size(1);
    const int x = box_.low[0] + static_cast<int>(segment - row * per_row_) * length_;
    return {{x, box_.low[1] + static_cast<int>(row - z * box_.size(1)),
             box_.low[2] + static_cast<int>(z)},
            std::min(x + length_, box_.high[0])};
  }

 private:
  Box box_;
  int length_;
  int per_row_;
};

}  // namespace fdsolve
