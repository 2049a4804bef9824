#pragma once

#include <cmath>

#include "kernels/core/box.hpp"

namespace fdsolve {

/// The instructions of a stack machine, in order of how many values they take.
enum class Code : std::uint8_t {
  // clang-format off
  constant, time, x, y, z,
  negate, abs, sign, sqrt, cbrt, exp, log, log2, log10, sin, cos, tan, asin, acos, atan,
  sinh, cosh, tanh, asinh, acosh, atanh, erf, erfc, floor, ceil, round,
  add, subtract, multiply, divide, power, modulo, atan2, hypot, min, max,
  less, less_equal, greater, greater_equal, equal, not_equal, both, either,
  choose,
  // clang-format on
};

FD_INLINE constexpr int arity(Code code) {
  if (code < Code::negate) return 0;
  if (code < Code::add) return 1;
  return code < Code::choose ? 2 : 3;
}

struct Instruction {
  Code code = Code::constant;
  double constant = 0;
  /// For x, y and z: the values to push, by position in half cells. They are those of a whole
  /// subexpression in that one coordinate, which is so evaluated once and not in every cell.
  const double* table = nullptr;
};

FD_INLINE double apply_function(Code code, double a) {
  switch (code) {
      // clang-format off
    case Code::negate: return -a;
    case Code::abs: return std::fabs(a);
    case Code::sign: return a == 0 ? 0 : std::copysign(1.0, a);
    case Code::sqrt: return std::sqrt(a);
    case Code::cbrt: return std::cbrt(a);
    case Code::exp: return std::exp(a);
    case Code::log: return std::log(a);
    case Code::log2: return std::log2(a);
    case Code::log10: return std::log10(a);
    case Code::sin: return std::sin(a);
    case Code::cos: return std::cos(a);
    case Code::tan: return std::tan(a);
    case Code::asin: return std::asin(a);
    case Code::acos: return std::acos(a);
    case Code::atan: return std::atan(a);
    case Code::sinh: return std::sinh(a);
    case Code::cosh: return std::cosh(a);
    case Code::tanh: return std::tanh(a);
    case Code::asinh: return std::asinh(a);
    case Code::acosh: return std::acosh(a);
    case Code::atanh: return std::atanh(a);
    case Code::erf: return std::erf(a);
    case Code::erfc: return std::erfc(a);
    case Code::floor: return std::floor(a);
    case Code::ceil: return std::ceil(a);
    default: return std::round(a);
      // clang-format on
  }
}

FD_INLINE double apply_operator(Code code, double a, double b) {
  switch (code) {
      // clang-format off
    case Code::add: return a + b;
    case Code::subtract: return a - b;
    case Code::multiply: return a * b;
    case Code::divide: return a / b;
    case Code::power: return b == 2 ? a * a : std::pow(a, b);
    case Code::modulo: return a - b * std::floor(a / b);
    case Code::atan2: return std::atan2(a, b);
    case Code::hypot: return std::hypot(a, b);
    case Code::min: return std::min(a, b);
    case Code::max: return std::max(a, b);
    case Code::less: return a < b ? 1 : 0;
    case Code::less_equal: return a <= b ? 1 : 0;
    case Code::greater: return a > b ? 1 : 0;
    case Code::greater_equal: return a >= b ? 1 : 0;
    case Code::equal: return a == b ? 1 : 0;
    case Code::not_equal: return a != b ? 1 : 0;
    case Code::both: return a != 0 && b != 0 ? 1 : 0;
    default: return a != 0 || b != 0 ? 1 : 0;
      // clang-format on
  }
}

/// A position in half cells: cell `i` has its faces at `2i` and `2i + 2`.
struct Place {
  Cell halves;

  FD_INLINE static Place centre(const Cell& cell) {
    return {{2 * cell[0] + 1, 2 * cell[1] + 1, 2 * cell[2] + 1}};
  }

  FD_INLINE static Place face(const Cell& cell, int side) {
    Place place = centre(cell);
    place.halves[axis_of(side)] += is_upper(side) ? 1 : -1;
    return place;
  }
};

/// A compiled expression.
struct Formula {
  static constexpr int stack_limit = 16;
  static constexpr int most_lanes = 4;  ///< Tables are padded for this many.

  const Instruction* code = nullptr;
  int length = 0;

  /// The values at `place` and at the next cells along x, which share the work of decoding.
  template <int Lanes>
  FD_INLINE std::array<double, Lanes> evaluate(const Place& place, double time) const {
    using Values = std::array<double, Lanes>;
    std::array<Values, stack_limit> stack;
    Values* top = stack.data();
    for (const Instruction* next = code; next != code + length; ++next) {
      const Code op = next->code;
      top -= arity(op);
      const auto fill = [&](const auto& value_in) {
        for (int lane = 0; lane < Lanes; ++lane) top[0][lane] = value_in(lane);
      };
      if (op == Code::constant || op == Code::time) {
        fill([&](int) { return op == Code::time ? time : next->constant; });
      } else if (op == Code::x) {
        fill([&](int lane) { return next->table[place.halves[0] + 2 * lane]; });
      } else if (op == Code::y || op == Code::z) {
        fill([&](int) { return next->table[op == Code::y ? place.halves[1] : place.halves[2]]; });
      } else if (arity(op) == 1) {
        fill([&](int lane) { return apply_function(op, top[0][lane]); });
      } else if (arity(op) == 2) {
        fill([&](int lane) { return apply_operator(op, top[0][lane], top[1][lane]); });
      } else {
        fill([&](int lane) { return top[0][lane] != 0 ? top[1][lane] : top[2][lane]; });
      }
      ++top;
    }
    return stack[0];
  }
};

}  // namespace fdsolve
