#include "solver/model/value.hpp"

#include <cmath>

namespace fdsolve {
namespace {

/// Gauss's three-point rule, exact to degree five. It never looks at the ends, where jumps are.
template <class Function>
double gauss_mean(const Function& function, double start, double end) {
  const double middle = (start + end) / 2;
  const double reach = std::sqrt(0.6) * (end - start) / 2;
  const double centre = function(middle);
  return centre + (function(middle - reach) + function(middle + reach) - 2 * centre) * (5.0 / 18);
}

/// An expression can hide a jump or a peak anywhere, so spans are halved until two rules agree.
/// Simpson's sees the ends, which Gauss's does not.
template <class Function>
double adaptive_mean(const Function& function, double start, double end, double scale,
                     int& budget) {
  const double middle = (start + end) / 2;
  const double inset = (end - start) * 1e-9;
  const double gauss = gauss_mean(function, start, end);
  const double simpson =
      (function(start + inset) + 4 * function(middle) + function(end - inset)) / 6;
  scale = std::max({scale, std::fabs(gauss), std::fabs(simpson)});
  if (!(std::fabs(gauss - simpson) > 1e-7 * scale) || --budget < 0) return gauss;
  // Half a span carries half the weight, so it may be twice as far off.
  return (adaptive_mean(function, start, middle, 2 * scale, budget) +
          adaptive_mean(function, middle, end, 2 * scale, budget)) /
         2;
}

bool has_time_expression(const Value& value) {
  return std::holds_alternative<Expression>(value.form) && !value.varies_in_place();
}

}  // namespace

bool Expression::uses(Code variable) const {
  return std::ranges::find(code, variable, &Instruction::code) != code.end();
}

double Expression::at(double time) const {
  return Formula{code.data(), static_cast<int>(code.size())}.evaluate<1>({}, time)[0];
}

bool Value::varies_in_place() const {
  const auto* expression = std::get_if<Expression>(&form);
  return expression != nullptr && expression->uses_place();
}

bool Value::varies_in_time() const {
  if (const auto* table = std::get_if<Table>(&form)) return table->rows.size() > 1;
  const auto* expression = std::get_if<Expression>(&form);
  return expression != nullptr ? expression->uses(Code::time)
                               : !std::holds_alternative<std::monostate>(form);
}

double Value::upper_bound() const {
  if (const auto* table = std::get_if<Table>(&form)) return factor * table->max();
  return std::holds_alternative<Expression>(form) ? infinity : factor;
}

double Value::at(double time) const {
  if (const auto* table = std::get_if<Table>(&form)) return factor * table->at(time);
  if (const auto* pulse = std::get_if<Pulse>(&form)) {
    const double period = pulse->on_time + pulse->off_time;
    const double cycle = std::floor(time / period);
    return cycle < pulse->count && time - cycle * period < pulse->on_time ? factor : 0;
  }
  return has_time_expression(*this) ? factor * std::get<Expression>(form).at(time) : factor;
}

double Value::next_break(double time) const {
  if (const auto* table = std::get_if<Table>(&form)) return table->next_row(time);
  if (const auto* pulse = std::get_if<Pulse>(&form)) {
    const double period = pulse->on_time + pulse->off_time;
    const double first = std::max(std::floor(time / period) - 1, 0.0);
    for (int later = 0; later < 4 && first + later < pulse->count; ++later) {
      const double start = (first + later) * period;
      if (start > time) return start;
      if (start + pulse->on_time > time) return start + pulse->on_time;
    }
  }
  return infinity;
}

double mean_product(const Value& first, const Value& second, double start, double end) {
  const auto product = [&](double time) { return first.at(time) * second.at(time); };
  if (end <= start || !(first.varies_in_time() || second.varies_in_time())) return product(start);
  const bool is_smooth = !has_time_expression(first) && !has_time_expression(second);
  double mean = 0;
  for (double from = start; from < end;) {
    const double to = std::min({first.next_break(from), second.next_break(from), end});
    int budget = 2000;
    mean +=
        (to - from) / (end - start) *
        (is_smooth ? gauss_mean(product, from, to) : adaptive_mean(product, from, to, 0, budget));
    from = to;
  }
  if (!std::isfinite(mean)) {
    (std::isfinite(second.at((start + end) / 2)) ? first : second)
        .origin.refuse("the value is not a finite number at t = {:g} s", start);
  }
  return mean;
}

double Interval::instant() const {
  if (!position) return (start + end) / 2;
  const double margin = std::min(std::max(1e-9 * (end - start), 4e-12 * end), (end - start) / 4);
  return std::clamp(std::lerp(start, end, *position), start + margin, end - margin);
}

std::array<std::pair<Interval, double>, 2> Interval::halves() const {
  const double middle = (start + end) / 2;
  const double later = 2 * position.value() - 0.5;
  return {{{{start, middle}, 1 - later}, {{middle, end}, later}}};
}

double supplied(const Value& value, const Interval& interval, const Value& scale) {
  if (!interval.position) return mean_product(value, scale, interval.start, interval.end);
  const auto [earlier, later] = interval.halves();
  const double first = supplied(value, earlier.first, scale);
  return first + later.second * (supplied(value, later.first, scale) - first);
}

double prevailing(const Value& value, const Interval& interval, const Value& scale) {
  if (!interval.position) return mean_product(value, scale, interval.start, interval.end);
  return mean_product(value, scale, interval.instant(), interval.instant());
}

}  // namespace fdsolve
