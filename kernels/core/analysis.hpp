#pragma once

#include "kernels/core/dispatch.hpp"
#include "kernels/physics/binning.hpp"
#include "kernels/physics/gradient.hpp"

// The analyses that have kernels of their own.

namespace fdsolve {

namespace cpu {
template <int Components, class Real>
void write_gradient(const Gradient<Real>& gradient, int first_plane, int end_plane, Real* to);
template <class Real>
void add_to_histogram(const HistogramJob<Real>& job, BinTotal* totals);
}  // namespace cpu

namespace cuda {
template <int Components, class Real>
void write_gradient(const Gradient<Real>& gradient, int first_plane, int end_plane, Real* to);
template <class Real>
void add_to_histogram(const HistogramJob<Real>& job, BinTotal* totals);
}  // namespace cuda

/// Writes three components a cell, or the length, for some planes. `to` starts at the first.
template <int Components, class Real>
void write_gradient(Device device, const Gradient<Real>& gradient, int first_plane, int end_plane,
                    Real* to) {
  FD_DISPATCH(device, write_gradient<Components>(gradient, first_plane, end_plane, to));
}

/// `totals` has two slots more than there are bins.
template <class Real>
void add_to_histogram(Device device, const HistogramJob<Real>& job, BinTotal* totals) {
  if (job.region.box.empty()) return;
  FD_DISPATCH(device, add_to_histogram(job, totals));
}

#define FD_INSTANTIATE_GRADIENT(Real)                                      \
  template void write_gradient<1>(const Gradient<Real>&, int, int, Real*); \
  template void write_gradient<3>(const Gradient<Real>&, int, int, Real*);

}  // namespace fdsolve
