#pragma once

#include <bit>

#include "kernels/physics/coverage.hpp"

namespace fdsolve {

/// Sums in a histogram are integers, so that they do not depend on the order of the cells. A cell
/// adds a fraction from 0 to 1 in units of 2^-43.
constexpr int payload_bits = 43;

/// Rounds a number from 0 to 2^51 to an integer in one addition.
FD_INLINE std::uint64_t nearest_integer(double value) {
  return std::bit_cast<std::uint64_t>(value + 0x1p52) & ((std::uint64_t{1} << 52) - 1);
}

struct BinEntry {
  int slot;  ///< 0 below the range, then the bins, then above the range; -1 for no entry.
  std::uint64_t payload;
};

/// Finds bins as numpy.histogram does: by the edges in the data's own precision, with the last bin
/// closed.
template <class Real>
struct Binning {
  int bins;
  const Real* edges;
  Real low;
  Real high;
  Real bins_per_unit;
  Real doubt;  ///< How far, in bins, rounding can put the first guess off.

  FD_INLINE int slot(Real key) const {
    if (key < low) return 0;
    if (key > high) return bins + 1;
    const Real position = (key - low) * bins_per_unit;
    const Real whole = std::floor(position);
    int bin = std::min(static_cast<int>(whole), bins - 1);
    if (!(std::fabs(position - whole - Real{0.5}) < Real{0.5} - doubt)) {
      while (bin > 0 && key < edges[bin]) --bin;
      while (bin + 1 < bins && key >= edges[bin + 1]) ++bin;
    }
    return bin + 1;
  }
};

/// Counts cells by a key, and sums a value for each bin.
template <class Real>
struct HistogramJob {
  enum class Payload : std::uint8_t { value, volume, weighted_value };

  BodyView body;
  Coverage region;
  /// No cell's place matters: the region is whole parts, and the payload is the value.
  bool is_plain;
  Binning<Real> binning;
  const Real* keys;
  double key_reference;
  const Real* values;
  double lowest_value;  ///< As stored.
  double value_scale;   ///< Takes the values' range to 2^43.
  Payload payload;
  double volume_scale;  ///< Takes the largest volume to 1.
  /// Volumes span many orders, so a second pass sums what the first rounded away.
  bool is_remainder;

  FD_INLINE int slot(Real key) const {
    return binning.slot(key_reference == 0 ? key : static_cast<Real>(key_reference + key));
  }

  FD_INLINE double scaled(Real value) const { return (value - lowest_value) * value_scale; }

  FD_INLINE BinEntry plain_entry(Real key, Real value) const {
    return {slot(key), nearest_integer(scaled(value))};
  }

  FD_INLINE BinEntry entry(const Cell& cell) const {
    if (region.share(body, cell) == 0) return {-1, 0};
    const Index index = body.index(cell);
    if (payload == Payload::value) return plain_entry(keys[index], values[index]);
    constexpr double unit = 0x1p43;
    const double amount = body.grid.volume(cell) * volume_scale *
                          (payload == Payload::volume ? unit : scaled(values[index]));
    const double whole = std::floor(amount);
    return {slot(keys[index]), nearest_integer(is_remainder ? (amount - whole) * unit : whole)};
  }
};

/// A bin's totals. The payload is `high * 2^32 + low`.
struct BinTotal {
  unsigned long long count = 0;
  unsigned long long low = 0;
  unsigned long long high = 0;
};

}  // namespace fdsolve
