#pragma once

#include "solver/heat/heat_state.hpp"

namespace fdsolve {

/// Three planes through the place that a case is most about, thinned out for a report.
class Slices {
 public:
  static constexpr int most_across = 256;

  explicit Slices(const Problem& problem);

  const Point& through() const { return through_; }

  /// Of the stretches of each axis that one picked cell stands for.
  const std::array<std::vector<double>, 3>& edges() const { return edges_; }

  /// The planes across x, y and z in turn. In each, the lower of its two axes runs fastest.
  std::vector<float> values(const FieldView& field) const;
  std::vector<Kind> materials(const FieldView& any_field) const;

 private:
  void pick(const FieldView& field, Kind* materials) const;
  template <class T>
  std::vector<T> assemble(const Buffer<T>& own) const;

  const Problem& problem_;
  Point through_{};
  std::array<std::vector<double>, 3> edges_;
  Buffer<Index> indices_;
  Buffer<float> values_;
  std::vector<int> places_;  ///< Of all ranks' cells in the planes, rank by rank.
};

}  // namespace fdsolve
