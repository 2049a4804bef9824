#pragma once

#include "solver/heat/heat_state.hpp"

namespace fdsolve {

struct HotSpot {
  Index track;
  Point position;
  double peak;
};

/// Finds the local maxima of each output, and links them to those of the output before.
class HotSpots {
 public:
  /// Only so many of the hottest are kept.
  static constexpr std::size_t most = 1000;

  HotSpots(const Problem& problem, HeatState& state);

  /// After a restart.
  void resume(std::vector<HotSpot> last, Index tracks);

  /// The hottest first.
  const std::vector<HotSpot>& advance();

 private:
  std::vector<HotSpot> find() const;
  void link(std::vector<HotSpot>& spots);

  const Problem& problem_;
  HeatState& state_;
  const HotSpotRequest& request_;
  std::vector<HotSpot> last_;
  Index tracks_ = 0;
};

}  // namespace fdsolve
