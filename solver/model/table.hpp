#pragma once

#include <algorithm>
#include <vector>

#include "kernels/core/box.hpp"

namespace fdsolve {

/// Linear between its rows and constant beyond them. Two rows at one argument are a jump.
struct Table {
  struct Row {
    double argument;
    double value;
  };

  std::vector<Row> rows;

  static Table constant(double value) { return {{{0, value}}}; }

  /// At a jump, the value after it.
  double at(double argument) const { return between(first_after(argument), argument); }

  /// At a jump, the value before it.
  double before(double argument) const {
    return between(std::ranges::lower_bound(rows, argument, {}, &Row::argument), argument);
  }

  double next_row(double argument) const {
    const auto next = first_after(argument);
    return next == rows.end() ? infinity : next->argument;
  }

  double min() const { return std::ranges::min(rows, {}, &Row::value).value; }
  double max() const { return std::ranges::max(rows, {}, &Row::value).value; }
  bool varies() const { return min() != max(); }

 private:
  using Position = std::vector<Row>::const_iterator;

  Position first_after(double argument) const {
    return std::ranges::upper_bound(rows, argument, {}, &Row::argument);
  }

  double between(Position upper, double argument) const {
    if (upper == rows.begin()) return rows.front().value;
    if (upper == rows.end()) return rows.back().value;
    const Row& lower = upper[-1];
    return lower.value + (upper->value - lower.value) * (argument - lower.argument) /
                             (upper->argument - lower.argument);
  }
};

}  // namespace fdsolve
