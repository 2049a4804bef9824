#include "solver/model/material.hpp"

#include <cmath>
#include <set>

namespace fdsolve {
namespace {

using Segment = CurveSegment<double>;

int most_conductive_axis(const Material& material) {
  return static_cast<int>(std::ranges::max_element(material.conductivity, {}, &Table::max) -
                          material.conductivity.begin());
}

/// The temperatures between which every property is linear.
std::vector<double> knots_of(const Material& material) {
  std::set<double> knots;
  for (const Table* table :
       {&material.conductivity[0], &material.conductivity[1], &material.conductivity[2],
        &material.density, &material.specific_heat}) {
    if (!table->varies()) continue;
    for (const Table::Row& row : table->rows) knots.insert(row.argument);
  }
  if (material.melting) knots.insert({material.melting->solidus, material.melting->liquidus});
  std::vector<double> sorted(knots.begin(), knots.end());
  if (!material.density.varies() || !material.specific_heat.varies()) return sorted;
  // The product of two tables is curved. Short chords follow it to about 1e-5.
  constexpr int chords = 8;
  for (std::size_t i = 0; i + 1 < sorted.size(); ++i) {
    for (int chord = 1; chord < chords; ++chord) {
      knots.insert(std::lerp(sorted[i], sorted[i + 1], 1.0 * chord / chords));
    }
  }
  return {knots.begin(), knots.end()};
}

class CurveBuilder {
 public:
  explicit CurveBuilder(const Material& material)
      : material_(material),
        has_enthalpy_(material.has_enthalpy()),
        best_axis_(most_conductive_axis(material)) {}

  /// The stretch below all knots, where state and temperature are the same.
  void add_first(double end) {
    Segment& first = begin(-infinity, end);
    first.start_state = 0;
    first.start_temperature = 0;
    first.warming = 1;
    first.end_state = end;
  }

  void add_melting_point(double temperature) {
    Segment& melt = begin(temperature, temperature);
    melt.end_state = melt.start_state + material_.density.before(temperature) *
                                            material_.melting->latent_heat /
                                            material_.base_capacity();
    melt.end_liquid = 1;
  }

  void add(double start, double end) {
    Segment& segment = begin(start, end);
    double specific_latent = 0;
    if (const auto& melting = material_.melting;
        melting && start >= melting->solidus && end <= melting->liquidus) {
      const double range = melting->liquidus - melting->solidus;
      specific_latent = melting->latent_heat / range;
      segment.end_liquid = (end - melting->solidus) / range;
    }
    const double base = material_.base_capacity();
    const double first =
        material_.density.at(start) * (material_.specific_heat.at(start) + specific_latent) / base;
    const double last = material_.density.before(end) *
                        (material_.specific_heat.before(end) + specific_latent) / base;
    segment.warming = 1 / first;
    segment.curvature = 2 * (last - first) / (end - start) / (first * first);
    segment.end_state = segment.start_state + (first + last) / 2 * (end - start);
    if (!has_enthalpy_) segment.end_state = end;
  }

  std::vector<Segment> segments;

 private:
  Segment& begin(double start, double end) {
    Segment segment{};
    if (!segments.empty()) {
      segment.start_state = segments.back().end_state;
      segment.start_liquid = segment.end_liquid = segments.back().end_liquid;
    }
    segment.start_temperature = start;
    segment.end_temperature = end;
    for (int axis = 0; axis < 3; ++axis) {
      const Table& table = material_.conductivity[axis];
      segment.conductivity[axis] = start < end ? table.at(start) : table.before(start);
      if (start < end) {
        segment.conductivity_slope[axis] = (table.before(end) - table.at(start)) / (end - start);
      }
    }
    segment.largest_conductivity = segment.conductivity[best_axis_];
    segment.largest_slope = segment.conductivity_slope[best_axis_];
    return segments.emplace_back(segment);
  }

  const Material& material_;
  bool has_enthalpy_;
  int best_axis_;
};

}  // namespace

std::optional<std::array<double, 3>> Material::anisotropy() const {
  const Table& largest = conductivity[most_conductive_axis(*this)];
  std::array<double, 3> ratio{};
  if (largest.max() == 0) return ratio;
  for (int axis = 0; axis < 3; ++axis) {
    const Table& own = conductivity[axis];
    const double most = own.max();
    ratio[axis] = most / largest.max();
    for (const double knot : knots_of(*this)) {
      const double apart = std::fabs(own.at(knot) - ratio[axis] * largest.at(knot)) +
                           std::fabs(own.before(knot) - ratio[axis] * largest.before(knot));
      if (apart > 1e-14 * most) return std::nullopt;
    }
  }
  return ratio;
}

std::vector<Segment> Material::curve() const {
  std::vector<double> knots = knots_of(*this);
  knots.push_back(infinity);
  CurveBuilder builder(*this);
  builder.add_first(knots.front());
  for (std::size_t i = 0; i + 1 < knots.size(); ++i) {
    if (melting && melting->solidus == knots[i] && melting->liquidus == knots[i]) {
      builder.add_melting_point(knots[i]);
    }
    builder.add(knots[i], knots[i + 1]);
  }
  return builder.segments;
}

}  // namespace fdsolve
