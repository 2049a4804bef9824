#pragma once

#include <utility>

#include "kernels/cuda/tile_march.cuh"
#include "kernels/physics/general_rule.hpp"

namespace fdsolve::cuda {

/// The general rule's view of a tile. It queues samples in place of states, so that each is worked out once.
template <class Real, class Rule = GeneralRule<Real>>
class SampleQueues {
  static constexpr int width = pack_width<Real>;
  using Values = Pack<Real, width>;
  using Kinds = Pack<Kind, width>;

  struct Samples {
    Values temperature;
    Values conductivity;
    Kinds material;
  };

  struct Tiles {
    typename TileQueue<Real, width>::Tiles temperature, conductivity;
    typename TileQueue<Kind, width>::Tiles material;
  };

 public:
  FD_DEVICE SampleQueues(const Layout& layout, const TileSeat<width>& seat, const Rule& rule,
                         const Real* from)
      : SampleQueues(seat, rule, {layout, seat, from}, {layout, seat, rule.kinds}) {}

  FD_DEVICE void enter(int z) {
    const Slice<Real, width> states = states_.take(z);
    const Slice<Kind, width> kinds = kinds_.take(z);
    state_ = std::exchange(state_above_, states.above);
    kind_ = std::exchange(kind_above_, kinds.above);
    const Samples above = sample(rule_, states.above, kinds.above);
    const Samples south = seat_.at_rim[2] ? sample(rule_, states.south, kinds.south) : Samples{};
    const Samples north = seat_.at_rim[3] ? sample(rule_, states.north, kinds.north) : Samples{};
    // One pass of the warp serves its west and its east end.
    typename Rule::Sample west{};
    if (seat_.at_rim[0] || seat_.at_rim[1]) {
      west = rule_.sample(seat_.at_rim[0] ? states.west : states.east,
                          seat_.at_rim[0] ? kinds.west : kinds.east);
    }
    const auto east = seat_.at_rim[0] && seat_.at_rim[1] ? rule_.sample(states.east, kinds.east) : west;
    temperature_.enter(z, {above.temperature, west.temperature, east.temperature, south.temperature, north.temperature});
    conductivity_.enter(z, {above.conductivity, west.conductivity, east.conductivity, south.conductivity, north.conductivity});
    material_.enter(z, {above.material, west.material, east.material, south.material, north.material});
    __syncthreads();
    temperature_.look_around(z);
    conductivity_.look_around(z);
    material_.look_around(z);
  }

  FD_DEVICE typename Rule::Surroundings around(int i, int z, Index first) const {
    return {{seat_.x + i, seat_.y, z}, first + i, state_.at[i], kind_.at[i],
            temperature_.around(i), conductivity_.around(i), material_.around(i)};
  }

 private:
  FD_DEVICE SampleQueues(const TileSeat<width>& seat, const Rule& rule,
                         const TileLoader<Real, width>& states, const TileLoader<Kind, width>& kinds)
      : SampleQueues(seat, rule, states, kinds,
                     sample(rule, states.load(seat.first_plane - 1), kinds.load(seat.first_plane - 1)),
                     sample(rule, states.load(seat.first_plane), kinds.load(seat.first_plane))) {}

  FD_DEVICE SampleQueues(const TileSeat<width>& seat, const Rule& rule,
                         const TileLoader<Real, width>& states, const TileLoader<Kind, width>& kinds,
                         const Samples& below, const Samples& first)
      : seat_(seat),
        rule_(rule),
        states_(states),
        kinds_(kinds),
        temperature_(seat, tiles().temperature, below.temperature, first.temperature),
        conductivity_(seat, tiles().conductivity, below.conductivity, first.conductivity),
        material_(seat, tiles().material, below.material, first.material),
        state_above_(states.load(seat.first_plane)),
        kind_above_(kinds.load(seat.first_plane)) {}

  FD_DEVICE static Tiles& tiles() {
    __shared__ Tiles shared;
    return shared;
  }

  FD_DEVICE static Samples sample(const Rule& rule, const Values& states, const Kinds& kinds) {
    Samples samples;
#pragma unroll
    for (int i = 0; i < width; ++i) {
      const auto one = rule.sample(states.at[i], kinds.at[i]);
      samples.temperature.at[i] = one.temperature;
      samples.conductivity.at[i] = one.conductivity;
      samples.material.at[i] = one.material;
    }
    return samples;
  }

  const TileSeat<width>& seat_;
  const Rule& rule_;
  TileLoader<Real, width> states_;
  TileLoader<Kind, width> kinds_;
  TileQueue<Real, width> temperature_;
  TileQueue<Real, width> conductivity_;
  TileQueue<Kind, width> material_;
  Values state_above_;
  Kinds kind_above_;
  Values state_{};
  Kinds kind_{};
};

}  // namespace fdsolve::cuda
