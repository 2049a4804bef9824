#include "solver/heat/volume_source.hpp"

#include "kernels/ops/stability.hpp"

namespace fdsolve {
namespace {

double held_volume(const Grid& grid, const PartMap& map, const CoveredCells& cells) {
  const Coverage& coverage = cells.coverage;
  const Box& box = coverage.box;
  const bool is_whole_parts =
      !cells.has_shares && cells.whole.outer_share == Coverage{}.outer_share;
  double volume = 0;
  Box parts_box;
  for (int part = 0; part < std::ssize(map.parts); ++part) {
    if (!coverage.parts.contains(part)) continue;
    volume += map.parts[part].volume;
    parts_box = parts_box.hull(map.parts[part].box);
  }
  if (is_whole_parts && parts_box == cells.whole.box) return volume;

  std::vector<Total> by_plane(box.size(2));
#pragma omp parallel for if (box.count() > 1 << 16)
  for (int z = box.low[2]; z < box.high[2]; ++z) {
    for (int y = box.low[1]; y < box.high[1]; ++y) {
      double row = 0;
      for (Cell cell{box.low[0], y, z}; cell[0] < box.high[0]; ++cell[0]) {
        row += coverage.share(cell, map.at(cell)) * grid.volume(map.domain.global(cell));
      }
      by_plane[z - box.low[2]].add(row);
    }
  }
  Total held;
  for (const Total& plane : by_plane) held.merge(plane);
  return ranks::merged(held).value();
}

void multiply_by_image(CoveredCells& cells, const Source& source, const PartMap& map) {
  const Coverage& coverage = cells.coverage;
  const Box& box = coverage.box;
  Buffer<double> shares(Device::cpu, box.count());
  for (int z = box.low[2]; z < box.high[2]; ++z) {
    for (int y = box.low[1]; y < box.high[1]; ++y) {
      Cell cell{box.low[0], y, z};
      const Cell row = map.domain.global(cell);
      double* share = shares.data() + coverage.position(cell);
      source.image->widen(source.image->index(row), box.size(0), share);
      for (; cell[0] < box.high[0]; ++cell[0], ++share) {
        const double held = coverage.share(cell, map.at(cell));
        *share = held > 0 ? *share * held : 0;
        if (!std::isfinite(*share)) {
          source.origin.refuse("the image is not a finite number in cell ({}, {}, {})", cell[0],
                               row[1], row[2]);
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
      volume_(held_volume(spec.grid, map, cells_)),
      strength_(source.strength, spec.grid, map.domain, device),
      exchange_(source.exchange, spec.grid, map.domain, device),
      ambient_(source.ambient, spec.grid, map.domain, device) {
  if (volume_ == 0) {
    source.origin.refuse("{} holds no solid",
                         source.block ? "the block '" + source.name + "'" : "the region");
  }
  if (source.image) multiply_by_image(cells_, source, map);
  cells_.move_to(device);
}

bool VolumeSource::is_even() const {
  return !cells_.has_shares && !source_->strength.varies_in_place() &&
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

ApplySource VolumeSource::exchange(const StepFields& fields, const Interval& interval) const {
  return {fields, coverage(), {}, exchange_.during(interval), ambient_.during(interval)};
}

double VolumeSource::stiffest(Device device) const {
  if (!source_->exchange.varies_in_place()) return source_->exchange.upper_bound();
  return reduce_all(device, coverage().box, MeasureValue{exchange_.during({})}).max;
}

}  // namespace fdsolve
