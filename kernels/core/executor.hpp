#pragma once

#include "kernels/core/box.hpp"
#include "kernels/core/dispatch.hpp"

// The generic loops. An operation is a functor over cells, listed in kernels/ops/all.hpp:
//   for_each:  void operator()(const Cell&) const
//   reduce:    void operator()(const Cell&, Result&) const, where Result has merge(const Result&)
// One that declares `is_short` is unrolled on the GPU.
// Reductions add in a fixed order, so they repeat to the bit on one device.

namespace fdsolve {

/// The result of a reduction that only adds.
struct Sum {
  double value = 0;
  FD_INLINE void merge(const Sum& other) { value += other.value; }
};

/// How many partial sums `accumulate` keeps.
constexpr int accumulator_count = 1024;

namespace cpu {
template <class Op>
void for_each(const Box& box, const Op& op);
template <class Op>
typename Op::Result reduce(const Box& box, const Op& op);
template <class Op>
void reduce_into(const Box& box, const Op& op, typename Op::Result* total);
template <class Op>
void accumulate(const Box& box, const Op& op, Sum* sums);
}  // namespace cpu

namespace cuda {
template <class Op>
void for_each(const Box& box, const Op& op);
template <class Op>
typename Op::Result reduce(const Box& box, const Op& op);
template <class Op>
void reduce_into(const Box& box, const Op& op, typename Op::Result* total);
template <class Op>
void accumulate(const Box& box, const Op& op, Sum* sums);
}  // namespace cuda

template <class Op>
void for_each(Device device, const Box& box, const Op& op) {
  if (box.empty()) return;
  FD_DISPATCH(device, for_each(box, op));
}

template <class Op>
typename Op::Result reduce(Device device, const Box& box, const Op& op) {
  if (box.empty()) return {};
  FD_DISPATCH(device, reduce(box, op));
}

/// Like `reduce`, but leaves the result on the device and does not wait for it.
template <class Op>
void reduce_into(Device device, const Box& box, const Op& op, typename Op::Result* total) {
  FD_DISPATCH(device, reduce_into(box, op, total));
}

/// Like `reduce`, but adds to `accumulator_count` sums on the device and does not wait for them.
template <class Op>
void accumulate(Device device, const Box& box, const Op& op, Sum* sums) {
  if (box.empty()) return;
  FD_DISPATCH(device, accumulate(box, op, sums));
}

// Instantiate a back end's loop for an operation.
#define FD_FOR_EACH(...) template void for_each(const Box&, const __VA_ARGS__&);
#define FD_REDUCE(...) template __VA_ARGS__::Result reduce(const Box&, const __VA_ARGS__&);
#define FD_REDUCE_INTO(...) \
  template void reduce_into(const Box&, const __VA_ARGS__&, __VA_ARGS__::Result*);
#define FD_ACCUMULATE(...) template void accumulate(const Box&, const __VA_ARGS__&, Sum*);

}  // namespace fdsolve
