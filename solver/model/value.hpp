#pragma once

#include <variant>
#include <vector>

#include "kernels/physics/formula.hpp"
#include "solver/model/input_error.hpp"
#include "solver/model/table.hpp"

namespace fdsolve {

/// In postfix order, with x, y, z and time in metres and seconds.
struct Expression {
  std::vector<Instruction> code;

  bool uses(Code variable) const;
  bool uses_place() const { return uses(Code::x) || uses(Code::y) || uses(Code::z); }

  /// For an expression that does not use the place.
  double at(double time) const;
};

/// 1 while it is on, from time 0, and 0 otherwise.
struct Pulse {
  double on_time;
  double off_time;
  double count;
};

/// An input that may vary: `factor` times its `form`, if it has one.
struct Value {
  double factor = 0;
  std::variant<std::monostate, Table, Pulse, Expression> form;
  Origin origin;

  bool is_zero() const { return factor == 0; }
  bool varies_in_place() const;
  bool varies_in_time() const;

  /// No larger value is ever taken. Infinite for an expression.
  double upper_bound() const;

  /// These leave out the part of a value that varies in place.
  double at(double time) const;
  double next_break(double time) const;
};

/// The mean of a product over a span of time, or its value if the span is empty. It is exact for
/// tables and pulses however short their features.
double mean_product(const Value& first, const Value& second, double start, double end);

inline double mean(const Value& value, double start, double end) {
  return mean_product(value, Value{1}, start, end);
}

}  // namespace fdsolve
