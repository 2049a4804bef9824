#pragma once

#include "kernels/physics/binning.hpp"
#include "postprocess/gradient_field.hpp"
#include "solver/heat/heat_state.hpp"

namespace fdsolve {

struct HistogramRow {
  double lower;
  double upper;
  std::uint64_t count;
  double volume;
  double mean;  ///< Of the unknown; not a number in an empty bin.
};

/// Edges as numpy.linspace gives them, in the data's precision.
template <class Real>
std::vector<Real> bin_edges(double low, double high, int bins);

/// `edges` on the host, and the same on the device.
template <class Real>
Binning<Real> make_binning(const std::vector<Real>& edges, const Real* device_edges,
                           double reference);

/// One histogram of the case.
class Histogram {
 public:
  Histogram(const Problem& problem, HeatState& state, const HistogramRequest& request);

  const std::string& name() const { return request_->name; }

  /// A row for each bin, and before and after them one for any cells outside the range.
  std::vector<HistogramRow> measure() const;

 private:
  Moments range_of(const FieldView& field) const;

  template <class Real>
  std::vector<HistogramRow> measure(const FieldView& keys, const FieldView& values,
                                    std::optional<Moments> key_range) const;

  const Problem* problem_;
  HeatState* state_;
  const HistogramRequest* request_;
  CoveredCells cells_;
  bool is_whole_parts_;
};

}  // namespace fdsolve
