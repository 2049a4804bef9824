#pragma once

#include <deque>
#include <future>

namespace fdsolve {

/// Runs jobs one after another on other threads. A job that fails fails all later ones too, so a
/// checkpoint is never written after a file that it vouches for was lost.
class BackgroundWriter {
 public:
  template <class Job>
  void add(Job job) {
    auto before = pending_.empty() ? std::shared_future<void>() : pending_.back();
    pending_.push_back(std::async(
        std::launch::async, [before = std::move(before), job = std::move(job)]() mutable {
          Job own = std::move(job);  // Frees the job's memory when it is done.
          if (const auto earlier = std::move(before); earlier.valid()) earlier.get();
          own();
        }));
  }

  /// Waits until at most `count` jobs are left. Throws what any finished one threw.
  void wait_until_left(std::size_t count) {
    const auto is_done = [](const auto& job) {
      return job.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    };
    while (pending_.size() > count || (!pending_.empty() && is_done(pending_.front()))) {
      pending_.front().get();
      pending_.pop_front();
    }
  }

  std::size_t left() const { return pending_.size(); }

 private:
  std::deque<std::shared_future<void>> pending_;
};

}  // namespace fdsolve
