#pragma once

#include "kernels/core/executor.hpp"
#include "kernels/physics/coverage.hpp"

// What a step rule cannot express is applied after it, from the state before the step. Each of
// these adds to the new state, and sums the joules that it added.

namespace fdsolve {

struct StepFields {
  BodyView body;
  FieldView before;
  FieldView after;
  double step;
  /// Makes these the terms of a heat balance: `before` then holds temperatures, `after` takes
  /// heat as it is, and this takes how much that falls per degree.
  double* leaks = nullptr;

  FD_INLINE double temperature(const Cell& cell) const {
    const Index index = body.index(cell);
    const double value = before.value(index);
    return leaks != nullptr ? value : body.curve(index).temperature(value);
  }

  FD_INLINE void deposit(const Cell& cell, double energy, double loss = 0) const {
    const Index at = body.index(cell);
    if (leaks == nullptr) {
      energy /= body.grid.volume(cell) * body.material(at).base_capacity;
    } else if (loss != 0) {
      leaks[at] += loss;
    }
    after.store(at, after.stored(at) + energy);
  }
};

/// Runs over a patch's faces. The first face of a cell does the work for all of that cell's.
struct ApplySurface {
  using Result = Sum;
  StepFields fields;
  PatchView patch;
  /// By side; 1 unless a raw stencil weights its sides differently.
  std::array<double, side_count> strength{1, 1, 1, 1, 1, 1};

  FD_INLINE void operator()(const Cell& position, Sum& added) const {
    const SurfaceFace* face = patch.faces + position[0];
    const Cell cell = face->cell;
    if (position[0] > 0 && face[-1].belongs_to(cell)) return;
    const double temperature = fields.temperature(cell);
    double power = 0;
    double loss = 0;
    for (; face != patch.faces + patch.count && face->belongs_to(cell); ++face) {
      const FaceLaw::State state = fields.body.solve_face(patch.law, *face, temperature);
      const double area = fields.body.grid.face_area(axis_of(face->side), cell);
      power += strength[face->side] * state.inflow * area;
      loss += state.loss * area;
    }
    fields.deposit(cell, power * fields.step, loss * fields.step);
    added.value += power * fields.step;
  }
};

/// A power density of `density + exchange * (ambient - temperature)`.
struct ApplySource {
  using Result = Sum;
  StepFields fields;
  Coverage region;
  PlaceValue density;
  PlaceValue exchange;
  PlaceValue ambient;

  FD_INLINE void operator()(const Cell& cell, Sum& added) const {
    const double share = region.share(fields.body, cell);
    if (share == 0) return;
    const Place place = Place::centre(cell);
    double power = density.at(place);
    const double coefficient = exchange.at(place);
    if (coefficient != 0) {
      power += (coefficient < 0 ? not_a_number : coefficient) *
               (ambient.at(place) - fields.temperature(cell));
    }
    const double amount = share * fields.body.grid.volume(cell) * fields.step;
    fields.deposit(cell, power * amount, coefficient * amount);
    added.value += power * amount;
  }
};

/// Many even power densities. Each tile of columns has a list of the sources that may reach it.
struct ApplySources {
  using Result = Sum;
  static constexpr int tile_width = 4;

  StepFields fields;
  Box hull;
  const Coverage* regions;
  const double* densities;
  const Index* first_listed;  ///< By tile.
  const int* listed;

  FD_INLINE Index tile(const Cell& cell) const {
    return Index{(cell[1] - hull.low[1]) / tile_width} * divide_up(hull.size(0), int{tile_width}) +
           (cell[0] - hull.low[0]) / tile_width;
  }

  FD_INLINE void operator()(const Cell& cell, Sum& added) const {
    double power = 0;
    for (Index i = first_listed[tile(cell)]; i < first_listed[tile(cell) + 1]; ++i) {
      const Coverage& region = regions[listed[i]];
      if (region.box.contains(cell))
        power += densities[listed[i]] * region.share(fields.body, cell);
    }
    if (power == 0) return;
    const double energy = power * fields.body.grid.volume(cell) * fields.step;
    fields.deposit(cell, energy);
    added.value += energy;
  }
};

}  // namespace fdsolve
