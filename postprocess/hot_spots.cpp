#include "postprocess/hot_spots.hpp"

#include "kernels/core/scan.hpp"
#include "kernels/ops/summits.hpp"
#include "postprocess/one_rank_only.hpp"
#include "solver/balance/conduction.hpp"

namespace fdsolve {
namespace {

Point position_of(const Summit& summit, const Grid& grid) {
  Point position{};
  for (int axis = 0; axis < 3; ++axis) {
    const Axis& line = grid.axes[axis];
    const auto offsets = static_cast<double>(static_cast<long long>(summit.offsets[axis]));
    const double shift =
        summit.cells == 1 ? summit.lean[axis] : offsets / static_cast<double>(summit.cells);
    const double place = std::fmod(summit.first[axis] + 0.5 + shift + line.cells(), line.cells());
    const int cell = static_cast<int>(place);
    position[axis] = line.edges()[cell] + (place - cell) * line.widths()[cell];
  }
  return position;
}

Buffer<Point> positions(Device device, const std::vector<HotSpot>& spots) {
  std::vector<Point> points;
  for (const HotSpot& spot : spots) points.push_back(spot.position);
  return {device, points};
}

}  // namespace

HotSpots::HotSpots(const Problem& problem, HeatState& state)
    : problem_(problem), state_(state), request_(problem.spec().output.hot_spots.value()) {
  require_one_rank(request_.origin, "the search for hot spots");
  if (!Conduction::can_number(problem.body().layout()))
    request_.origin.refuse("hot spots are found on at most 2^31 cells");
}

void HotSpots::resume(std::vector<HotSpot> last, Index tracks) {
  last_ = std::move(last);
  tracks_ = tracks;
}

const std::vector<HotSpot>& HotSpots::advance() {
  std::vector<HotSpot> spots = find();
  link(spots);
  return last_ = std::move(spots);
}

std::vector<HotSpot> HotSpots::find() const {
  using Stage = FindSummits::Stage;
  const Device device = problem_.device();
  const Layout& layout = problem_.body().layout();
  const FieldView field = state_.temperature();
  const Buffer<int> parents(device, layout.size());
  const Buffer<int> numbers(device, layout.size() + 1);
  const auto run = [&](Stage stage, Summit* summits) {
    for_each(device, layout.box(),
             FindSummits{problem_.body().view(),
                         field,
                         request_.above - field.reference,
                         {parents.data()},
                         numbers.data(),
                         summits,
                         stage});
  };
  for (const Stage stage : {Stage::sow, Stage::join, Stage::count, Stage::vet}) run(stage, nullptr);
  const Buffer<Summit> found(device, sum_up(device, numbers.data(), layout.size()));
  for (const Stage stage : {Stage::describe, Stage::measure}) run(stage, found.data());

  std::vector<Summit> summits = found.download();
  const auto kept = summits.begin() + static_cast<Index>(std::min(summits.size(), most));
  std::ranges::partial_sort(summits, kept, {},
                            [](const Summit& one) { return std::pair(-one.value, one.first); });
  std::vector<HotSpot> spots;
  for (auto summit = summits.begin(); summit != kept; ++summit)
    spots.push_back({-1, position_of(*summit, problem_.spec().grid), summit->value});
  return spots;
}

/// The nearest pairs are linked first, and each spot at most once.
void HotSpots::link(std::vector<HotSpot>& spots) {
  const Device device = problem_.device();
  const int count = static_cast<int>(spots.size());
  const Buffer<Point> now = positions(device, spots);
  const Buffer<Point> before = positions(device, last_);
  const Buffer<double> matrix(device, spots.size() * last_.size());
  for_each(
      device, {{}, {count, static_cast<int>(last_.size()), 1}},
      MeasureTravel{problem_.body().view().grid, now.data(), count, before.data(), matrix.data()});
  const std::vector<double> squares = matrix.download();
  std::vector<std::pair<double, int>> near;
  for (int pair = 0; pair < std::ssize(squares); ++pair) {
    if (squares[pair] <= request_.max_travel * request_.max_travel)
      near.emplace_back(squares[pair], pair);
  }
  std::ranges::sort(near);
  std::vector<bool> is_taken(last_.size());
  for (const auto& [square, pair] : near) {
    HotSpot& spot = spots[pair % count];
    if (spot.track >= 0 || is_taken[pair / count]) continue;
    spot.track = last_[pair / count].track;
    is_taken[pair / count] = true;
  }
  for (HotSpot& spot : spots) {
    if (spot.track < 0) spot.track = tracks_++;
  }
}

}  // namespace fdsolve
