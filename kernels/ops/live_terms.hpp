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

/// A beam's energy at one place.
struct BeamSpot {
  /// Beyond this many radii or depths the intensity is lost in rounding.
  static constexpr double reach = 4.2;

  StepFields fields;
  Coverage region;
  const int* top;  ///< The highest solid cell of each column, or else one below the grid.
  std::array<double, 2> centre;
  double radius;
  double depth;
  double energy;
};

/// Gives each cell the exact integral of the Gaussian. It runs over runs of `Lanes` columns, which
/// share most of the error functions that this takes.
template <int Lanes>
struct ApplyBeam : BeamSpot {
  using Result = Sum;

  Box columns;

  Box runs() const {
    return columns.between(0, 0, divide_up(columns.size(0), Lanes)).between(2, 0, 1);
  }

  FD_INLINE void operator()(const Cell& run, Sum& added) const {
    const GridView& grid = fields.body.grid;
    const auto up_to = [&](int axis, int edge) {
      return std::erf(root_two * (grid.edges[axis][edge] - centre[axis]) / radius);
    };
    const int first = columns.low[0] + run[0] * Lanes;
    const int y = run[1];
    const int count = std::min(int{Lanes}, columns.high[0] - first);
    const double along_y = (up_to(1, y + 1) - up_to(1, y)) / 2;
    std::array<double, Lanes> reaching{};
    double before = up_to(0, first);
    for (int lane = 0; lane < count; ++lane) {
      const double after = up_to(0, first + lane + 1);
      reaching[lane] = energy * ((after - before) / 2) * along_y;
      before = after;
    }
    const int* tops = top + Index{y} * grid.layout.cells[0] + first;
    for (int lane = 0, end = 0; lane < count; lane = end) {
      while (end < count && tops[end] == tops[lane]) ++end;
      absorb({first + lane, y, tops[lane]}, end - lane, &reaching[lane], added);
    }
  }

 private:
  static constexpr double root_two = 1.4142135623730951;

  /// In `count` columns that are level with the first.
  FD_INLINE void absorb(Cell first, int count, const double* reaching, Sum& added) const {
    const GridView& grid = fields.body.grid;
    const double surface = grid.edges[2][first[2] + 1];
    for (double absorbed = 0; first[2] >= grid.whole.low[2] && absorbed < 1; --first[2]) {
      const double below = surface - grid.edges[2][first[2]];
      const double by_now = below >= reach * depth ? 1 : std::erf(root_two * below / depth);
      for (int lane = 0; lane < count; ++lane) {
        const Cell cell{first[0] + lane, first[1], first[2]};
        const double share = region.box.contains(cell) ? region.share(fields.body, cell) : 0;
        if (share == 0) continue;
        fields.deposit(cell, share * reaching[lane] * (by_now - absorbed));
        added.value += share * reaching[lane] * (by_now - absorbed);
      }
      absorbed = by_now;
    }
  }
};

/// The dose rate doubles with each kelvin above 43 degrees Celsius, and falls fourfold with each
/// below. This is its mean while the excess goes from one value to the other in a straight line.
FD_INLINE double mean_dose_rate(double from, double to) {
  constexpr double log_two = 0.6931471805599453;
  const auto rate = [](double excess) { return std::exp2(excess < 0 ? 2 * excess : excess); };
  if (std::fabs(to - from) < 1e-3) return rate((from + to) / 2);
  const auto integral = [&](double excess) {
    return excess < 0 ? rate(excess) / 2 : rate(excess) - 0.5;
  };
  return (integral(to) - integral(from)) / (log_two * (to - from));
}

/// Updates the fields that remember a cell's past. Those not asked for are null.
struct GatherHistory {
  StepFields fields;
  double* peak;
  double* dose;           ///< Equivalent minutes at 43 degrees Celsius.
  double* cooling_rate;   ///< Degrees a second.
  double freezing_point;  ///< Of water, in the field's unit.
  double kelvins_per_degree;

  FD_INLINE void operator()(const Cell& cell) const {
    const BodyView& body = fields.body;
    const Index index = body.index(cell);
    if (!body.cells.is_solid(index)) return;
    const auto curve = body.curve(index);
    const double after = curve.temperature(fields.after.value(index));
    if (peak != nullptr && after > peak[index]) peak[index] = after;
    if (dose != nullptr) {
      const auto excess = [&](double value) {
        return (value - freezing_point) * kelvins_per_degree - 43;
      };
      dose[index] +=
          fields.step / 60 *
          mean_dose_rate(excess(curve.temperature(fields.before.value(index))), excess(after));
    }
    if (cooling_rate != nullptr) {
      const double solidus = body.material(index).solidus_state;
      const double from = fields.before.value(index);
      const double to = fields.after.value(index);
      if (from > solidus && to <= solidus) {
        // The solid's own rate: within the step, latent heat would hide part of it.
        cooling_rate[index] = (from - to) * curve.at_state(to).warming / fields.step;
      }
    }
  }
};

}  // namespace fdsolve
