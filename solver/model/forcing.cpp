#include "solver/model/forcing.hpp"

#include <cmath>
#include <numbers>

namespace fdsolve {
namespace {

constexpr std::size_t most_bends = 10'000;

double first_after(const std::vector<double>& times, double time) {
  const auto next = std::ranges::upper_bound(times, time);
  return next != times.end() ? *next : infinity;
}

/// An expression's range over a run. The times follow no pattern that it could share.
double sampled_range(const Value& value, double end) {
  double lowest = infinity;
  double highest = -infinity;
  for (int sample = 1; sample <= 2000; ++sample) {
    const double found = value.at(end * std::fmod(sample * std::numbers::phi, 1));
    lowest = std::min(lowest, found);
    highest = std::max(highest, found);
  }
  return highest - lowest;
}

}  // namespace

Forcing::Forcing(const Case& spec) : spec_(spec) {
  if (!spec.solve.end) return;
  for (const Boundary& one : spec.boundaries) {
    for (const Value* value : one.inputs()) add(*value);
  }
  for (const Source& one : spec.sources) {
    for (const Value* value : one.inputs()) add(*value);
    if (!one.beam) continue;
    for (const Beam::Leg& leg : one.beam->path) jumps_.push_back(leg.end_time);
  }
  std::ranges::sort(jumps_);
  std::ranges::sort(bends_);
}

void Forcing::add(const Value& value) {
  if (!value.varies_in_time() || value.is_zero()) return;
  if (value.varies_in_place()) {
    is_opaque_ = true;
  } else if (std::holds_alternative<Pulse>(value.form)) {
    pulses_.push_back(&value);
  } else if (const auto* table = std::get_if<Table>(&value.form)) {
    bool slopes = false;
    for (std::size_t i = 1; i < table->rows.size(); ++i) {
      const Table::Row& before = table->rows[i - 1];
      const Table::Row& row = table->rows[i];
      if (row.value == before.value) continue;
      if (row.argument == before.argument) {
        jumps_.push_back(row.argument);
        continue;
      }
      slopes = true;
      if (table->rows.size() <= most_bends)
        bends_.insert(bends_.end(), {before.argument, row.argument});
    }
    if (slopes)
      inputs_.push_back({&value, std::fabs(value.factor) * (table->max() - table->min())});
  } else if (const double range = sampled_range(value, spec_.solve.end.value()); range > 0) {
    inputs_.push_back({&value, range});
  }
}

double Forcing::next_jump(double time) const {
  double next = first_after(jumps_, time);
  for (const Value* pulse : pulses_) next = std::min(next, pulse->next_break(time));
  return next;
}

double Forcing::next_bend(double time) const { return first_after(bends_, time); }

double Forcing::pace(const Interval& interval) const {
  constexpr int samples = 61;
  const double gap = (interval.end - interval.start) / samples;
  double fastest = 0;
  for (const auto& [value, range] : inputs_) {
    double before = value->at(interval.start + gap / 2);
    for (int sample = 1; sample < samples; ++sample) {
      const double now = value->at(interval.start + (sample + 0.5) * gap);
      fastest = std::max(fastest, std::fabs(now - before) / (range * gap));
      before = now;
    }
  }
  for (const Source& source : spec_.sources) {
    if (!source.beam) continue;
    const std::vector<Beam::Leg>& path = source.beam->path;
    const auto leg = std::ranges::upper_bound(path, interval.start + gap, {}, &Beam::Leg::end_time);
    if (leg == path.end()) continue;
    const double spot = std::max(source.beam->radius, spec_.grid.finest_across());
    fastest = std::max(fastest, leg->length() / (leg->end_time - leg->start_time) / spot);
  }
  return fastest;
}

double Forcing::crookedness(const Interval& step) const {
  double worst = 0;
  for (const auto& [value, range] : inputs_) {
    for (const double end : {0.0, 1.0}) {
      const Interval moment{step.start, step.end, end};
      worst =
          std::max(worst, std::fabs(supplied(*value, moment) - prevailing(*value, moment)) / range);
    }
  }
  return worst;
}

}  // namespace fdsolve
