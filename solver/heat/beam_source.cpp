#include "solver/heat/beam_source.hpp"

#include <cmath>

namespace fdsolve {
namespace {

/// For each local column, over all the ranks that it passes through.
std::vector<int> highest_solid_cells(const PartMap& map) {
  const Domain& domain = map.domain;
  const Box own = domain.owned();
  const int ground = domain.whole().low[2];
  std::vector<int> top(static_cast<std::size_t>(own.high[0]) * own.high[1]);
#pragma omp parallel for
  for (int y = own.low[1]; y < own.high[1]; ++y) {
    for (int x = 0; x < own.high[0]; ++x) {
      int z = own.high[2] - 1;
      while (z >= own.low[2] && map.at({x, y, z}) < map.first_solid) --z;
      top[Index{y} * own.high[0] + x] = z >= own.low[2] ? z - ground : -1;
    }
  }
  if (domain.axis() == 2) ranks::merge_each(top, ranks::keep_most);
  for (int& z : top) z += ground;
  return top;
}

/// Where a spot's centre is on an axis; on a periodic one, every copy that can reach the grid.
std::vector<double> copies(const Grid& grid, int axis, double centre, double reach) {
  if (!grid.periodic[axis]) return {centre};
  const Axis& line = grid.axes[axis];
  const double first =
      centre + line.length() * std::ceil((line.edges().front() - reach - centre) / line.length());
  std::vector<double> centres;
  for (int copy = 0; first + copy * line.length() < line.edges().back() + reach; ++copy) {
    centres.push_back(first + copy * line.length());
  }
  return centres;
}

}  // namespace

BeamSource::BeamSource(const Case& spec, const Source& source, const Regions& regions,
                       const PartMap& map, Device device)
    : grid_(&spec.grid),
      domain_(&map.domain),
      source_(&source),
      beam_(&source.beam.value()),
      device_(device),
      cells_(regions.cover(source, Holding::overlap)),
      top_(device, highest_solid_cells(map)) {
  cells_.move_to(device);
  // Spots half a radius apart add up to a smooth track.
  longest_move_ = std::max(beam_->radius / 2, grid_->finest_across() / 64);
}

double BeamSource::apply(const StepFields& fields, const Interval& interval,
                         Tally& deposited) const {
  if (!interval.position) return follow_path(fields, interval, 1, deposited);
  double offered = 0;
  for (const auto& [half, weight] : interval.halves())
    offered += follow_path(fields, half, weight * fields.step / (half.end - half.start), deposited);
  return offered;
}

double BeamSource::follow_path(const StepFields& fields, const Interval& interval, double weight,
                               Tally& deposited) const {
  double offered = 0;
  auto leg = std::ranges::upper_bound(beam_->path, interval.start, {}, &Beam::Leg::end_time);
  for (; leg != beam_->path.end() && leg->start_time < interval.end; ++leg) {
    const double start = std::max(leg->start_time, interval.start);
    const double end = std::min(leg->end_time, interval.end);
    const double duration = leg->end_time - leg->start_time;
    if (end <= start) continue;
    const double length = leg->length();
    const auto spots = std::max<Index>(
        1, std::llround(std::ceil(length * (end - start) / duration / longest_move_)));
    const auto time_at = [&](Index spot) {
      return std::lerp(start, end, static_cast<double>(spot) / static_cast<double>(spots));
    };
    const Value own_power{leg->power.value_or(0)};
    for (Index spot = 0; spot < spots; ++spot) {
      const double from = time_at(spot);
      const double to = time_at(spot + 1);
      const double power =
          mean_product(leg->power ? own_power : source_->strength, source_->scale, from, to);
      const double energy = weight * beam_->absorptivity * power * (to - from);
      const double along = ((from + to) / 2 - leg->start_time) / duration;
      if (energy == 0) continue;
      deposit(
          {fields,
           cells_.coverage,
           top_.data(),
           {std::lerp(leg->from[0], leg->to[0], along), std::lerp(leg->from[1], leg->to[1], along)},
           beam_->radius,
           beam_->depth,
           energy},
          deposited);
      offered += energy;
    }
  }
  return offered;
}

void BeamSource::deposit(BeamSpot spot, Tally& deposited) const {
  const double reach = BeamSpot::reach * beam_->radius;
  const std::vector<double> along_y = copies(*grid_, 1, spot.centre[1], reach);
  for (const double x : copies(*grid_, 0, spot.centre[0], reach)) {
    for (const double y : along_y) {
      spot.centre = {x, y};
      const Box columns =
          grid_->cells_under({{x - reach, y - reach, -infinity}, {x + reach, y + reach, infinity}});
      const auto apply = [&](const auto& beam) {
        accumulate(device_, beam.runs(), beam, deposited.slots());
      };
      // A GPU needs the threads more than it minds the work.
      device_ == Device::cuda ? apply(ApplyBeam<1>{spot, domain_->own_part(columns)})
                              : apply(ApplyBeam<32>{spot, domain_->own_part(columns)});
    }
  }
}

std::array<double, 2> BeamSource::heading(double time) const {
  auto leg = std::ranges::lower_bound(beam_->path, time, {}, &Beam::Leg::start_time);
  while (leg != beam_->path.begin()) {
    --leg;
    const double length = leg->length();
    if (length > 0)
      return {(leg->to[0] - leg->from[0]) / length, (leg->to[1] - leg->from[1]) / length};
  }
  return {1, 0};
}

}  // namespace fdsolve
