#pragma once

#include "kernels/cuda/fused/cluster_link.cuh"
#include "kernels/cuda/fused/plan.hpp"

namespace fdsolve::cuda {

/// Shows each patch's first and last row, at every level, to the patches south and north of it.
/// Two sets of slots are used in turn, so one barrier a plane is enough. Blocks of a cluster lie
/// one north of the other and form a single tile.
template <class Row, FusedShape shape>
class FusedRims {
 public:
  FD_DEVICE FusedRims(Row* memory, int rank, int cluster_size)
      : memory_(memory), rank_(rank), linked_(cluster_size > 1) {
    const int thread = static_cast<int>(threadIdx.x);
    north_slot_ = thread + shape.lanes_x;
    if (thread < shape.lanes_x && rank > 0) link_ = -1;
    if (thread >= shape.threads() - shape.lanes_x && rank + 1 < cluster_size) link_ = 1;
    // Only the slots past the block's ends can be read unwritten.
    for (int slot = thread; slot < 2 * shape.depth * shape.lanes_x; slot += shape.threads()) {
      const int level = slot / shape.lanes_x;
      slots(level % 2, level / 2, from_south)[slot % shape.lanes_x] = {};
      slots(level % 2, level / 2, from_north)[shape.threads() + slot % shape.lanes_x] = {};
    }
    if (linked_) {
      if (thread < 4) cluster::open(mailboxes()[thread]);
      cluster::wait_for_all_blocks();
    }
    __syncthreads();
  }

  /// The rows beside the patch, as they were at the last exchange.
  FD_DEVICE Row south(int level) const { return slots(~turn_ & 1, level, from_south)[threadIdx.x]; }
  FD_DEVICE Row north(int level) const { return slots(~turn_ & 1, level, from_north)[north_slot_]; }

  /// Where the patch's rows go for the next exchange.
  FD_DEVICE Row& first_row(int level) const { return next(level, from_north)[threadIdx.x]; }
  FD_DEVICE Row& last_row(int level) const {
    return next(level, from_south)[threadIdx.x + shape.lanes_x];
  }

  /// A patch at a face has nobody beyond it, and writes its own ghost rows to spare slots.
  FD_DEVICE void use_own_north() {
    north_slot_ = shape.threads() + shape.lanes_x + threadIdx.x % shape.lanes_x;
  }
  FD_DEVICE Row& own_south(int level) const { return next(level, from_south)[threadIdx.x]; }
  FD_DEVICE Row& own_north(int level) const { return next(level, from_north)[north_slot_]; }

  /// A neighbouring block is at most one exchange ahead, because it needs this one's rows.
  FD_DEVICE void exchange() {
    if (link_ != 0) send_to_neighbour();
    __syncthreads();
    if (link_ != 0) cluster::await(mailbox(link_), turn_ >> 1 & 1);
    __syncwarp();
    ++turn_;
  }

 private:
  static constexpr int from_south = 0;
  static constexpr int from_north = 1;

  FD_DEVICE Row* slots(int set, int level, int from) const {
    return memory_ + set * shape.rim_packs() + (2 * level + from) * shape.rim_slots();
  }
  FD_DEVICE Row* next(int level, int from) const { return slots(turn_ & 1, level, from); }

  FD_DEVICE static cluster::Mailbox* mailboxes() {
    __shared__ cluster::Mailbox by_side_and_set[4];
    return by_side_and_set;
  }
  FD_DEVICE cluster::Mailbox& mailbox(int link) const { return mailboxes()[link + 1 + (turn_ & 1)]; }

  FD_DEVICE void send_to_neighbour() const {
    const Row* own = link_ > 0 ? &last_row(0) : &first_row(0);
    const Row* theirs = own - link_ * shape.threads();
#pragma unroll
    for (int level = 0; level < shape.depth; ++level) {
      const int step = 2 * level * shape.rim_slots();
      cluster::send(*reinterpret_cast<const uint4*>(own + step), rank_ + link_, theirs + step,
                    mailbox(-link_));
    }
    if (threadIdx.x % shape.lanes_x == 0) {
      cluster::expect(mailbox(link_), shape.depth * shape.lanes_x * int{sizeof(Row)});
    }
  }

  Row* memory_;
  int rank_;
  bool linked_;
  int link_ = 0;  ///< 1 if the patch north of this one is in another block, -1 if that south is.
  int north_slot_;
  int turn_ = 0;
};

}  // namespace fdsolve::cuda
