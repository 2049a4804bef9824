#pragma once

#include <cstddef>

#include "kernels/core/box.hpp"

namespace fdsolve {

enum class Precision : std::uint8_t { float64, float32 };

constexpr std::size_t bytes_of(Precision precision) {
  return precision == Precision::float32 ? sizeof(float) : sizeof(double);
}

constexpr double epsilon_of(Precision precision) {
  return precision == Precision::float32 ? std::numeric_limits<float>::epsilon()
                                         : std::numeric_limits<double>::epsilon();
}

/// Calls `body` with a value of the precision's type.
template <class Body>
decltype(auto) with_real(Precision precision, const Body& body) {
  return precision == Precision::float32 ? body(float{}) : body(double{});
}

/// A field in either precision, stored as its difference from `reference`.
struct FieldView {
  void* data = nullptr;
  Precision precision = Precision::float64;
  double reference = 0;

  template <class Real>
  FD_INLINE Real* as() const {
    return static_cast<Real*>(data);
  }

  FD_INLINE double stored(Index index) const {
    return precision == Precision::float32 ? as<float>()[index] : as<double>()[index];
  }

  FD_INLINE void store(Index index, double difference) const {
    if (precision == Precision::float32) {
      as<float>()[index] = static_cast<float>(difference);
    } else {
      as<double>()[index] = difference;
    }
  }

  FD_INLINE double value(Index index) const { return reference + stored(index); }

  /// A value as the result files hold it.
  FD_INLINE double rounded(double value) const {
    return precision == Precision::float32 ? static_cast<float>(value) : value;
  }
};

}  // namespace fdsolve
