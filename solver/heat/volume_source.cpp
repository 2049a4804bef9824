#include "solver/heat/volume_source.hpp"

#include <numeric>

#include "kernels/ops/stability.hpp"

namespace fdsolve {
namespace {

double held_volume(const Grid& grid, const PartMap& map, const Coverage& coverage) {
  const Box& box = coverage.box;
  const bool is_whole_parts =
      coverage.shares == nullptr && coverage.outer_share == Coverage{}.outer_share;
  double volume = 0;
  Box parts_box;
  for (int part = 0; part < std::ssize(map.parts); ++part) {
    if (!coverage.parts.contains(part)) continue;
    volume += map.parts[part].volume;
    parts_box = parts_box.hull(map.parts[part].box);
  }
  if (is_whole_parts && parts_box == box) return volume;

  std::vector<double> by_plane(box.size(2));
#pragma omp parallel for if (box.count() > 1 << 16)
  for (int z = box.low[2]; z < box.high[2]; ++z) {
    for (int y = box.low[1]; y < box.high[1]; ++y) {
      double row = 0;
      for (Cell cell{box.low[0], y, z}; cell[0] < box.high[0]; ++cell[0]) {
        row += coverage.share(cell, map.at(cell)) * grid.volume(cell);
      }
      by_plane[z - box.low[2]] += row;
    }
  }
  return std::accumulate(by_plane.begin(), by_plane.end(), 0.0);
}

void multiply_by_image(CoveredCells& cells, const Source& source, const PartMap& map) {
  const Coverage& coverage = cells.coverage;
  const Box& box = coverage.box;
  Buffer<double> shares(Device::cpu, box.count());
  for (int z = box.low[2]; z < box.high[2]; ++z) {
    for (int y = box.low[1]; y < box.high[1]; ++y) {
      Cell cell{box.low[0], y, z};
      double* share = shares.data() + coverage.position(cell);
      source.image->widen(source.image->index(cell), box.size(0), share);
      for (; cell[0] < box.high[0]; ++cell[0], ++share) {
        const double held = coverage.share(cell, map.at(cell));
        *share = held > 0 ? *share * held : 0;
        if (!std::isfinite(*share)) {
          source.origin.refuse("the image is not a finite number in cell ({}, {}, {})", cell[0], y,
                               z);
        }
      }
    }
  }
  cells.coverage.outer_share = Coverage{}.outer_share;
  cells.set_shares(std::move(shares));
}

}  // namespace

VolumeSource::VolumeSource(const Case& spec, const Source& source, const Regions& regions,
                           const PartMap& map, Device device)
    : source_(&source),
      cells_(regions.cover(source, Holding::overlap)),
      volume_(held_volume(spec.grid, map, cells_.coverage)),
      strength_(source.strength, spec.grid, device),
      exchange_(source.exchange, spec.grid, device),
      ambient_(source.ambient, spec.grid, device) {
  if (volume_ == 0) {
    source.origin.refuse("{} holds no solid",
                         source.block ? "the block '" + source.name + "'" : "the region");
  }
  if (source.image) multiply_by_image(cells_, source, map);
  cells_.move_to(device);
}

bool VolumeSource::is_even() const {
  return coverage().shares == nullptr && !source_->strength.varies_in_place() &&
         !source_->exchange.varies_in_place() && !source_->ambient.varies_in_place();
}

bool VolumeSource::varies_in_time() const {
  return std::ranges::any_of(source_->inputs(), &Value::varies_in_time);
}

PlaceValue VolumeSource::density(const Interval& interval) const {
  PlaceValue value = strength_.supply(interval, source_->scale);
  if (interval.is_steady() && source_->block)
    value.factor = source_->mean_strength * source_->scale.at(0);
  if (source_->is_total) value.factor /= volume_;
  return value;
}

LinearHeat VolumeSource::linear(const Interval& interval) const {
  return {density(interval).factor + prevailing(source_->exchange, interval, source_->ambient),
          prevailing(source_->exchange, interval)};
}

ApplySource VolumeSource::operation(const StepFields& fields, const Interval& interval) const {
  return {fields, coverage(), density(interval), exchange_.during(interval),
          ambient_.during(interval)};
}

double VolumeSource::stiffest(Device device) const {
  if (!source_->exchange.varies_in_place()) return source_->exchange.upper_bound();
  return reduce(device, coverage().box, MeasureValue{exchange_.during({})}).max;
}

}  // namespace fdsolve
