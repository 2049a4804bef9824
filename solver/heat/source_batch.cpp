#include "solver/heat/source_batch.hpp"

namespace fdsolve {
namespace {

/// A few may be small and far apart, and one loop over all would then be mostly idle.
constexpr int fewest_joint = 8;

}  // namespace

SourceBatch::SourceBatch(const Problem& problem, const std::vector<int>& indices)
    : device_(problem.device()), tables_(device_) {
  for (const int index : indices) {
    if (problem.sources()[index].source().exchange.is_zero())
      single_.push_back(&problem.sources()[index]);
  }
  if (std::ranges::count_if(single_, &VolumeSource::is_even) < fewest_joint) return;
  std::ranges::copy_if(single_, std::back_inserter(joint_), &VolumeSource::is_even);
  std::erase_if(single_, std::mem_fn(&VolumeSource::is_even));
  std::vector<Coverage> regions;
  Box& hull = operation_.hull;
  for (const VolumeSource* source : joint_)
    hull = hull.hull(regions.emplace_back(source->coverage()).box);
  if (hull.empty()) return;

  constexpr int width = ApplySources::tile_width;
  std::vector<std::vector<int>> by_tile(operation_.tile({hull.high[0] - 1, hull.high[1] - 1, 0}) +
                                        1);
  for (int number = 0; number < std::ssize(regions); ++number) {
    const Box& box = regions[number].box;
    if (box.empty()) continue;
    const auto start = [&](int axis) {
      return box.low[axis] - (box.low[axis] - hull.low[axis]) % width;
    };
    for (int y = start(1); y < box.high[1]; y += width) {
      for (int x = start(0); x < box.high[0]; x += width)
        by_tile[operation_.tile({x, y, 0})].push_back(number);
    }
  }
  std::vector<Index> first{0};
  std::vector<int> listed;
  for (const std::vector<int>& numbers : by_tile) {
    listed.insert(listed.end(), numbers.begin(), numbers.end());
    first.push_back(std::ssize(listed));
  }
  densities_ = Buffer<double>(device_, joint_.size());
  operation_ = {{},
                hull,
                tables_.keep(regions),
                densities_.data(),
                tables_.keep(first),
                tables_.keep(listed)};
}

void SourceBatch::apply(const StepFields& fields, const Interval& interval, Tally& added) const {
  for (const VolumeSource* source : single_) {
    const ApplySource one{fields, source->coverage(), source->density(interval)};
    if (one.density.factor != 0) accumulate(device_, one.region.box, one, added.slots());
  }
  if (operation_.hull.empty()) return;
  std::vector<double> densities;
  for (const VolumeSource* source : joint_) densities.push_back(source->density(interval).factor);
  densities_.upload(densities);
  ApplySources all = operation_;
  all.fields = fields;
  accumulate(device_, all.hull, all, added.slots());
}

}  // namespace fdsolve
