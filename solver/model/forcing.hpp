#pragma once

#include "solver/model/case.hpp"

namespace fdsolve {

/// How a case's boundaries and sources change with time, as far as the choice of steps goes.
class Forcing {
 public:
  explicit Forcing(const Case& spec);

  /// The first jump after `time`: in a table, of a pulse, or between two legs of a beam's path.
  double next_jump(double time) const;

  /// The first row after `time` of a table that is short enough to step from row to row.
  double next_bend(double time) const;

  /// The fastest change in an interval without jumps, in shares of an input's range a second.
  double pace(const Interval& interval) const;

  /// How far an input is from a straight line in a step, as a share of its range.
  double crookedness(const Interval& step) const;

  /// Whether a formula of both place and time hides its changes from these measures.
  bool is_opaque() const { return is_opaque_; }

 private:
  struct Input {
    const Value* value;
    double range;
  };

  void add(const Value& value);

  const Case& spec_;
  std::vector<Input> inputs_;
  std::vector<const Value*> pulses_;
  std::vector<double> jumps_;
  std::vector<double> bends_;
  bool is_opaque_ = false;
};

}  // namespace fdsolve
