#pragma once

#include "kernels/cuda/tile_march.cuh"
#include "kernels/physics/general_rule.hpp"

namespace fdsolve::cuda {

/// The general rule's march. Each plane's states become samples once, a plane ahead of their use,
/// in two sets of tiles that follow the streams in shared memory.
template <class Real>
class SampleMarch {
  static constexpr int width = pack_width<Real>;
  using Rule = GeneralRule<Real>;
  using Values = Pack<Real, width>;
  using Kinds = Pack<Kind, width>;

  struct Samples {
    Values temperature;
    Values conductivity;
    Kinds material;
  };

 public:
  static int shared_bytes(const TilePlan& plan) {
    return plan.stream_bytes(true) + 2 * 36 * plan.slots();
  }

  FD_DEVICE SampleMarch(const TilePlan& plan, const TileSeat<width>& seat, const Rule& rule,
                        const Real* from)
      : plan_(plan),
        seat_(seat),
        rule_(rule),
        streams_(plan, seat, from, rule.kinds),
        tile_bytes_(16 * plan.slots()),
        start_(plan.stream_bytes(true)),
        values_(seat, start_),
        materials_(seat, start_ + 4 * tile_bytes_) {}

  /// Returns the watts that the kinds' sources gave.
  FD_DEVICE double run(Real* to) const {
    Samples below = sample_own(0);
    Samples here = sample_own(1);
    show(1, here);
    double inflow = 0;
    Index first = plan_.layout.index({seat_.x, seat_.y, seat_.first_plane});
#pragma unroll 1
    for (int z = seat_.first_plane, turn = 1; z < seat_.end_plane;
         ++z, ++turn, first += plan_.plane_size) {
      __syncthreads();
      streams_.request(turn + tile_stages - 1);
      const Samples above = sample_own(turn + 1);
      if (z + 1 < seat_.end_plane) show(turn + 1, above);
      if (seat_.cells == 0) continue;
      const int set = turn & 1;
      const auto temperature = values_.around(2 * set * tile_bytes_, below.temperature,
                                              here.temperature, above.temperature);
      const auto conductivity = values_.around((2 * set + 1) * tile_bytes_, below.conductivity,
                                               here.conductivity, above.conductivity);
      const auto material =
          materials_.around(set * tile_bytes_ / 4, below.material, here.material, above.material);
      Values states = streams_.values.own(streams_.values.shift(turn));
      const Kinds kinds = streams_.kinds.own(streams_.kinds.shift(turn));
#pragma unroll
      for (int i = 0; i < width; ++i) {
        states.at[i] = rule_({{seat_.x + i, seat_.y, z},
                              first + i,
                              states.at[i],
                              kinds.at[i],
                              temperature[i],
                              conductivity[i],
                              material[i]},
                             inflow);
      }
      store_pack(to + first, states);
      below = here;
      here = above;
    }
    return inflow;
  }

 private:
  FD_DEVICE Samples sample(const Values& states, const Kinds& kinds) const {
    Samples samples;
#pragma unroll
    for (int i = 0; i < width; ++i) {
      const auto one = rule_.sample(states.at[i], kinds.at[i]);
      samples.temperature.at[i] = one.temperature;
      samples.conductivity.at[i] = one.conductivity;
      samples.material.at[i] = one.material;
    }
    return samples;
  }

  FD_DEVICE Samples sample_own(int turn) const {
    if (seat_.cells == 0) return {};
    return sample(streams_.values.own(streams_.values.shift(turn)),
                  streams_.kinds.own(streams_.kinds.shift(turn)));
  }

  /// Shows the thread's samples, and those of the slot of the halo that it loaded.
  FD_DEVICE void show(int turn, const Samples& own) const {
    const int set = turn & 1;
    if (seat_.cells > 0) {
      values_.own(2 * set * tile_bytes_) = own.temperature;
      values_.own((2 * set + 1) * tile_bytes_) = own.conductivity;
      materials_.own(set * tile_bytes_ / 4) = own.material;
    }
    if (seat_.halo_slot == 0) return;
    const Samples halo = sample(streams_.values.halo(streams_.values.shift(turn)),
                                streams_.kinds.halo(streams_.kinds.shift(turn)));
    values_.halo(2 * set * tile_bytes_) = halo.temperature;
    values_.halo((2 * set + 1) * tile_bytes_) = halo.conductivity;
    materials_.halo(set * tile_bytes_ / 4) = halo.material;
  }

  const TilePlan& plan_;
  const TileSeat<width>& seat_;
  const Rule& rule_;
  TileStreams<Real, true> streams_;
  int tile_bytes_;
  int start_;
  TilePlane<Real, width> values_;
  TilePlane<Kind, width> materials_;
};

}  // namespace fdsolve::cuda
