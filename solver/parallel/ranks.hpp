#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "kernels/core/executor.hpp"

// The processes that share a run. Without a launcher there is one, and MPI is never called.
//
// All ranks make each call below `is_first` together, in the same order and from the main thread,
// and all get the same result.

namespace fdsolve::ranks {

int count();
int own();
int on_machine();
int place_on_machine();
inline bool is_first() { return own() == 0; }

void wait_for_all();

/// Sets each of the `later` items to itself merged into the `earlier` one.
using Merger = void (*)(const void* earlier, void* later, int count);
void merge_items(void* items, std::size_t count, std::size_t item_bytes, Merger merger);

/// All ranks' counts, and then all their items.
std::vector<int> join_counts(std::size_t count);
void join_items(const void* own_items, const std::vector<int>& counts, std::size_t item_bytes,
                void* all_items);

struct CallMerge {
  template <class T>
  void operator()(T& into, const T& other) const {
    into.merge(other);
  }
};

/// Merges each item with those of the other ranks, in their order, by `Merge{}(into, other)`.
template <class T, class Merge = CallMerge>
void merge_each(std::vector<T>& items, Merge /*merge*/ = {}) {
  static_assert(std::is_trivially_copyable_v<T>);
  if (count() == 1) return;
  merge_items(items.data(), items.size(), sizeof(T),
              [](const void* earlier, void* later, int size) {
                for (int i = 0; i < size; ++i) {
                  T both = static_cast<const T*>(earlier)[i];
                  Merge{}(both, static_cast<T*>(later)[i]);
                  static_cast<T*>(later)[i] = both;
                }
              });
}

template <class T, class Merge = CallMerge>
T merged(const T& value, Merge merge = {}) {
  if (count() == 1) return value;
  std::vector<T> one{value};
  merge_each(one, merge);
  return one.front();
}

inline constexpr auto add = [](auto& into, const auto& other) { into += other; };
inline constexpr auto keep_least = [](auto& into, const auto& other) {
  into = std::min(into, other);
};
inline constexpr auto keep_most = [](auto& into, const auto& other) {
  into = std::max(into, other);
};

template <class T>
T sum(T value) {
  return merged(value, add);
}

inline bool any(bool is_so) { return sum(is_so ? 1 : 0) > 0; }

/// The items of all ranks, one after the other.
template <class Items>
Items joined(Items items) {
  if (count() == 1) return items;
  const std::vector<int> counts = join_counts(items.size());
  std::size_t total = 0;
  for (const int one : counts) total += one;
  Items all(total, typename Items::value_type{});
  join_items(items.data(), counts, sizeof(items[0]), all.data());
  return all;
}

/// What the first rank gives.
inline std::string first_text(const std::string& text) { return joined(is_first() ? text : ""); }

/// Runs `work`, which calls nothing here. A std::runtime_error on any rank is thrown on all, so
/// that they can recover alike.
void fail_together(const std::function<void()>& work);

/// The ranks that use the same memory as this one, itself included.
int sharing(Device device);

}  // namespace fdsolve::ranks

namespace fdsolve {

/// `reduce` over each rank's box.
template <class Op>
typename Op::Result reduce_all(Device device, const Box& box, const Op& op) {
  return ranks::merged(reduce(device, box, op));
}

/// The same for `reduce_into`, which only waits for the device if there are other ranks.
template <class Op>
void reduce_all_into(Device device, const Box& box, const Op& op, typename Op::Result* total) {
  if (!box.empty()) reduce_into(device, box, op, total);
  if (ranks::count() == 1) return;
  typename Op::Result result{};
  if (!box.empty()) copy_bytes(device, &result, total, sizeof(result));
  result = ranks::merged(result);
  copy_bytes(device, total, &result, sizeof(result));
}

}  // namespace fdsolve
