#pragma once

#include <bit>

#include "kernels/physics/coverage.hpp"

namespace fdsolve {

/// Sums in a histogram are integers, so that they do not depend on the order of the cells. A cell
/// adds a fraction from 0 to 1 in units of 2^-43.
constexpr int payload_bits = 43;

/// `value * scale`, from 0 to 2^51, rounded to an integer by the addition of 2^52.
FD_INLINE std::uint64_t nearest_integer(double value, double scale = 1) {
  return std::bit_cast<std::uint64_t>(std::fma(value, scale, 0x1p52)) &
         ((std::uint64_t{1} << 52) - 1);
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
  double reference;  ///< Of the keys.
  Real stored_low;
  Real bins_per_unit;
  Real sure_within;  ///< A guess this near a bin's middle, in bins, is right despite rounding.

  FD_INLINE int slot(Real stored) const {
    // Adding this leaves the nearest integer in the low bits, without a slow conversion.
    constexpr Real shifter = Real{1.5} / std::numeric_limits<Real>::epsilon();
    using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
    const Real position = std::fma(stored - stored_low, bins_per_unit, Real{-0.5});
    const Real shifted = position + shifter;
    const Bits guess = std::bit_cast<Bits>(shifted) - std::bit_cast<Bits>(shifter);
    if (guess < static_cast<Bits>(bins) && std::fabs(position - (shifted - shifter)) < sure_within)
      return static_cast<int>(guess) + 1;
    return search(stored, guess < static_cast<Bits>(bins) ? static_cast<int>(guess)
                          : position > 0                  ? bins - 1
                                                          : 0);
  }

  FD_RARE int search(Real stored, int bin) const {
    const auto key = static_cast<Real>(reference + stored);
    if (key < edges[0]) return 0;
    if (key > edges[bins]) return bins + 1;
    while (key < edges[bin]) --bin;
    while (bin + 1 < bins && key >= edges[bin + 1]) ++bin;
    return bin + 1;
  }
};

/// Counts cells by a key, and sums a value for each bin.
template <class Real>
struct HistogramJob {
  enum class Payload : std::uint8_t { value, volume, weighted_value };

  BodyView body;
  Coverage region;
  /// No cell's place matters: the region is whole parts of whole planes, and the payload is the
  /// value.
  bool is_plain;
  Binning<Real> binning;
  const Real* keys;
  const Real* values;
  double lowest_value;  ///< As stored.
  double value_scale;   ///< Takes the values' range to 2^43.
  Payload payload;
  double volume_scale;  ///< Takes the largest volume to 1.
  /// Volumes span many orders, so a second pass sums what the first rounded away.
  bool is_remainder;
  double above = -infinity;  ///< As stored. Other cells do not count, which is not plain.

  FD_INLINE BinEntry plain_entry(Real key, Real value) const {
    return {binning.slot(key), nearest_integer(value - lowest_value, value_scale)};
  }

  FD_INLINE BinEntry entry(const Cell& cell) const {
    const Index index = body.index(cell);
    if (region.share(body, cell) == 0 || values[index] <= above) return {-1, 0};
    if (payload == Payload::value) return plain_entry(keys[index], values[index]);
    constexpr double unit = 0x1p43;
    const double amount =
        body.grid.volume(cell) * volume_scale *
        (payload == Payload::volume ? unit : (values[index] - lowest_value) * value_scale);
    const double whole = std::floor(amount);
    return {binning.slot(keys[index]),
            nearest_integer(is_remainder ? (amount - whole) * unit : whole)};
  }
};

/// A bin's totals. The payload is `high * 2^32 + low`.
struct BinTotal {
  unsigned long long count = 0;
  unsigned long long low = 0;
  unsigned long long high = 0;

  void merge(const BinTotal& other) {
    count += other.count;
    low += other.low & 0xffffffffU;
    high += other.high + (other.low >> 32);
  }
};

}  // namespace fdsolve
