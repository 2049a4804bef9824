#pragma once

#include "solver/heat/heat_state.hpp"

namespace fdsolve {

/// Three planes through the place that a case is most about, thinned out for a report.
class Slices {
 public:
  static constexpr int most_across = 256;

  struct Picture {
    /// The planes across x, y and z in turn. In each, the lower of its two axes runs fastest.
    std::vector<float> values;
    std::vector<Kind> materials;
  };

  explicit Slices(const Problem& problem);

  const Point& through() const { return through_; }

  /// Of the stretches of each axis that one picked cell stands for.
  const std::array<std::vector<double>, 3>& edges() const { return edges_; }

  Picture take(const FieldView& field) const;

 private:
  const Problem& problem_;
  Point through_{};
  std::array<std::vector<double>, 3> edges_;
  Buffer<Index> indices_;
};

}  // namespace fdsolve
