#pragma once

#include <optional>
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

/// A step, or with both ends the same an instant. With a `position` from 0 to 1 it is a moment in
/// the step: a stage of a second-order method.
struct Interval {
  double start;
  double end;
  std::optional<double> position;

  /// The moment of a steady solve. It is just long enough for a beam to deliver its power.
  static Interval steady() { return {0, 1e-100, 0.25}; }
  bool is_steady() const { return end == steady().end; }

  /// The moment's time, or the step's middle. It keeps clear of the jumps at the step's ends.
  double instant() const;

  /// The halves of a moment's step, and the weights that take their means to a line's value there.
  std::array<std::pair<Interval, double>, 2> halves() const;
};

/// A heat flow: its mean over a step. At a moment, the value of the line that has its means over
/// both halves of the step. So every method adds up to the exact energy.
double supplied(const Value& value, const Interval& interval, const Value& scale = Value{1});

/// A temperature or a coefficient: its mean over a step, or its value at a moment.
double prevailing(const Value& value, const Interval& interval, const Value& scale = Value{1});

}  // namespace fdsolve
