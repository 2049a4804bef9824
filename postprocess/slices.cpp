#include "postprocess/slices.hpp"

#include "kernels/ops/patterns.hpp"

namespace fdsolve {
namespace {

Cell middle(const Box& box) {
  return {(box.low[0] + box.high[0]) / 2, (box.low[1] + box.high[1]) / 2,
          (box.low[2] + box.high[2]) / 2};
}

/// The top of the solid under a beam's first move; else the middle of the smallest source; else of
/// the solid.
Cell focus(const Problem& problem) {
  const Case& spec = problem.spec();
  Box box = problem.regions().cover(Region{}, Holding::centres).whole.box;
  for (const Source& source : spec.sources) {
    if (!source.beam || source.beam->path.empty()) continue;
    const auto moving = std::ranges::find_if(source.beam->path,
                                             [](const Beam::Leg& leg) { return leg.length() > 0; });
    const Beam::Leg& leg = moving != source.beam->path.end() ? *moving : source.beam->path.front();
    const auto under = [&](int axis) {
      return spec.grid.axes[axis].cell_at((leg.from[axis] + leg.to[axis]) / 2);
    };
    return {under(0), under(1), box.high[2] - 1};
  }
  for (const VolumeSource& source : problem.sources()) {
    if (source.whole().box.count() < box.count()) box = source.whole().box;
  }
  return middle(box);
}

}  // namespace

Slices::Slices(const Problem& problem) : problem_(problem) {
  const Cell centre = focus(problem);
  std::array<std::vector<int>, 3> picked;
  for (int axis = 0; axis < 3; ++axis) {
    const Axis& line = problem.spec().grid.axes[axis];
    through_[axis] = line.centre(centre[axis]);
    const int stride = divide_up(line.cells(), most_across);
    for (int first = 0; first < line.cells(); first += stride) {
      edges_[axis].push_back(line.edges()[first]);
      picked[axis].push_back(std::min(first + centre[axis] % stride, line.cells() - 1));
    }
    edges_[axis].push_back(line.edges().back());
  }
  std::vector<Index> indices;
  const Domain& domain = problem.domain();
  int place = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const int fast = axis == 0 ? 1 : 0;
    const int slow = axis == 2 ? 1 : 2;
    Cell cell = centre;
    for (const int row : picked[slow]) {
      for (const int column : picked[fast]) {
        cell[slow] = row;
        cell[fast] = column;
        if (domain.slab().contains(cell)) {
          indices.push_back(domain.layout().index(domain.local(cell)));
          places_.push_back(place);
        }
        ++place;
      }
    }
  }
  indices_ = {problem.device(), indices};
  values_ = Buffer<float>(problem.device(), indices.size());
  places_ = ranks::joined(places_);
}

template <class T>
std::vector<T> Slices::assemble(const Buffer<T>& own) const {
  const std::vector<T> by_rank = ranks::joined(own.download());
  std::vector<T> all(by_rank.size());
  for (std::size_t i = 0; i < all.size(); ++i) all[places_[i]] = by_rank[i];
  return all;
}

void Slices::pick(const FieldView& field, Kind* materials) const {
  for_each(problem_.device(), Box::line(static_cast<int>(indices_.size())),
           PickCells{problem_.body().view(), field, indices_.data(), values_.data(), materials});
}

std::vector<float> Slices::values(const FieldView& field) const {
  pick(field, nullptr);
  return assemble(values_);
}

std::vector<Kind> Slices::materials(const FieldView& any_field) const {
  const Buffer<Kind> own(problem_.device(), indices_.size());
  pick(any_field, own.data());
  return assemble(own);
}

}  // namespace fdsolve
