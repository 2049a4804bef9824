#pragma once

#include <functional>
#include <memory>

#include "kernels/core/device.hpp"

namespace fdsolve {

namespace cuda {
/// Records the launches that `work` makes, and returns a call that starts them all at once.
std::function<void()> record(const std::function<void()>& work);
}  // namespace cuda

/// Work that always makes the same launches, with the same arguments, and never waits for them.
/// A GPU starts such a recording far faster than the host can make the launches.
class Replay {
 public:
  /// Unless it `can_record`, this only calls `work`.
  Replay(bool can_record, std::function<void()> work)
      : is_recorded_(!can_record), work_(std::move(work)) {}

  void operator()() {
    work_();
    // Only after a first run, in which the loops set themselves up.
    if constexpr (with_cuda) {
      if (!is_recorded_) work_ = cuda::record(work_);
    }
    is_recorded_ = true;
  }

 private:
  bool is_recorded_;
  std::function<void()> work_;
};

}  // namespace fdsolve
