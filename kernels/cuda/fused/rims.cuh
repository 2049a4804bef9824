#pragma once

#include "kernels/cuda/fused/plan.hpp"
#include "kernels/cuda/ptx.cuh"

namespace fdsolve::cuda {

/// Shows each patch's first and last row, at every level, to the patches south and north of it.
/// Two sets of slots are used in turn, so one barrier a plane is enough. Blocks of a cluster lie
/// one north of the other and form a single tile: a neighbour is at most one exchange ahead,
/// because it needs this block's rows.
template <class Row, FusedShape shape>
class FusedRims {
  static constexpr int slot = sizeof(Row);
  static constexpr int set_bytes = shape.rim_packs() * slot;
  static constexpr bool can_link = ptx::has_clusters && shape.largest_cluster > 1;
  static constexpr int mailbox = set_bytes - slot;
  static constexpr int receiver = shape.threads() / 2;

  // A thread's role in a cluster. The receiver's says how many neighbours the block has.
  static constexpr unsigned receives_one = 1;
  static constexpr unsigned receives_two = 2;
  static constexpr unsigned sends_south = 3;
  static constexpr unsigned sends_north = 4;

 public:
  FD_DEVICE FusedRims(ptx::Address memory, int rank, int cluster_size) {
    const int thread = static_cast<int>(threadIdx.x);
    own_ = ptx::pinned(memory + thread * slot);
    north_ = own_ + shape.lanes_x * slot;
    // Some slots are read unwritten, and a conductance of zero does not make up for a NaN.
    for (int i = thread; i < 2 * shape.rim_packs(); i += shape.threads()) {
      if ((i + 1) % shape.rim_packs() != 0) ptx::store(memory + i * slot, Row{});
    }
    if constexpr (can_link) {
      if (thread < shape.lanes_x && rank > 0) role_ = sends_south;
      if (thread >= shape.threads() - shape.lanes_x && rank + 1 < cluster_size) role_ = sends_north;
      if (thread == receiver && cluster_size > 1) {
        role_ = rank > 0 && rank + 1 < cluster_size ? receives_two : receives_one;
        ptx::open_mailbox(memory + mailbox);
        ptx::open_mailbox(memory + mailbox + set_bytes);
      }
      role_ = ptx::pinned(role_);
      if (cluster_size > 1) ptx::synchronize_cluster();
    }
    __syncthreads();
  }

  FD_DEVICE void show(int level, const Row& first_row, const Row& last_row) const {
    ptx::store(own_ + turn_offset() + from_north(level), first_row);
    ptx::store(own_ + turn_offset() + from_south(level) + shape.lanes_x * slot, last_row);
  }

  /// Shows the rows of all levels to a neighbouring block.
  template <class Patches>
  FD_DEVICE void send(const Patches& patches) const {
    if constexpr (can_link) {
      if (role_ == sends_south) send<false>(patches);
      if (role_ == sends_north) send<true>(patches);
    }
  }

  /// A patch at a face has nobody beyond it, and shows itself a ghost row in a spare slot.
  FD_DEVICE void use_own_north() {
    north_ = own_ +
             (shape.threads() + shape.lanes_x - threadIdx.x / shape.lanes_x * shape.lanes_x) * slot;
  }
  FD_DEVICE void show_ghost(int level, bool is_north, const Row& ghost) const {
    ptx::store(turn_offset() + (is_north ? north_ + from_north(level) : own_ + from_south(level)),
               ghost);
  }

  /// Whether this thread has to call `receive` before each exchange.
  FD_DEVICE bool is_receiver() const { return role_ == receives_one || role_ == receives_two; }

  FD_DEVICE void receive() const {
    if constexpr (can_link) {
      ptx::receive(own_ - receiver * slot + mailbox + turn_offset(),
                   role_ * shape.depth * shape.lanes_x * slot, turn_ >> 1 & 1);
    }
  }

  FD_DEVICE void exchange() {
    __syncwarp();
    __syncthreads();
    ++turn_;
  }

  /// The rows beside the patch, as they were at the last exchange.
  FD_DEVICE Row south(int level) const { return shown(own_ + from_south(level)); }
  FD_DEVICE Row north(int level) const { return shown(north_ + from_north(level)); }

 private:
  FD_DEVICE static int from_south(int level) { return 2 * level * shape.rim_slots() * slot; }
  FD_DEVICE static int from_north(int level) {
    return from_south(level) + shape.rim_slots() * slot;
  }
  FD_DEVICE int turn_offset() const { return (turn_ & 1) * set_bytes; }

  template <bool North, class Patches>
  FD_DEVICE void send(const Patches& patches) const {
    const ptx::Address there = ptx::in_neighbour(own_ + turn_offset(), North ? 1 : -1);
    const ptx::Address its_mailbox = there - threadIdx.x * slot + mailbox;
#pragma unroll
    for (int level = 0; level < shape.depth; ++level) {
      const int place = North ? from_south(level) + (shape.lanes_x - shape.threads()) * slot
                              : from_north(level) + shape.threads() * slot;
      ptx::send(there + place, its_mailbox, patches[level][North ? shape.rows - 1 : 0]);
    }
  }

  FD_DEVICE Row shown(ptx::Address address) const {
    Row row;
    ptx::load(address + set_bytes - turn_offset(), row);
    return row;
  }

  ptx::Address own_;
  ptx::Address north_;
  unsigned role_ = 0;
  int turn_ = 0;
};

}  // namespace fdsolve::cuda
