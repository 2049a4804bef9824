// `kernel: tiled`: one step a pass.

#include "kernels/cuda/pair_table.cuh"
#include "kernels/cuda/stepper.hpp"
#include "kernels/cuda/tile.cuh"
#include "kernels/physics/rules.hpp"

namespace fdsolve::cuda {
namespace {

/// Up to this many kinds, it pays each block to copy the coefficients to shared memory.
constexpr int copied_kinds = 20;
constexpr Index few_cells = 400'000;

template <class Real>
struct FewKindsRule : CompositeRule<Real> {};

template <int Lanes, class Real>
FD_DEVICE double step_tile(const TilePlan& plan, const UniformRule<Real>& rule, const Real* from,
                           Real* to) {
  Real inflow = 0;
  SiteTile<Real, false, Lanes>(plan, from, nullptr).visit_sites([&](int, const auto& sites) {
    store_pack(to + sites[0].index, Pack<Real, pack_width<Real>>{rule(0, sites, inflow)});
  });
  return inflow;
}

template <class Real, int Lanes, class Table>
FD_DEVICE double step_sites(const SiteTile<Real, true, Lanes>& tile,
                            const CompositeRule<Real>& rule, const Table& table, Real* to) {
  constexpr int width = pack_width<Real>;
  Real inflow = 0;
  std::array<Real, width> floors{};
  tile.visit_sites([&](int plane, const auto& sites) {
    if (plane == 0) floors = rule.floors(sites, table);
    store_pack(to + sites[0].index, Pack<Real, width>{rule(0, sites, inflow, floors, table)});
  });
  return inflow;
}

template <int Lanes, class Real>
FD_DEVICE double step_tile(const TilePlan& plan, const CompositeRule<Real>& rule, const Real* from,
                           Real* to) {
  return step_sites(SiteTile<Real, true, Lanes>(plan, from, rule.kinds), rule, rule, to);
}

template <int Lanes, class Real>
FD_DEVICE double step_tile(const TilePlan& plan, const FewKindsRule<Real>& rule, const Real* from,
                           Real* to) {
  __shared__ Real memory[pair_table_values(copied_kinds)];
  const SiteTile<Real, true, Lanes> tile(plan, from, rule.kinds);
  return step_sites(tile, rule, PairTable<Real>(ptx::shared_address(memory), rule, copied_kinds),
                    to);
}

template <class Real>
FD_DEVICE void step_cell(const TilePlan& plan, const GeneralRule<Real>& rule, const Cell& cell,
                         const Real* from, Real* to, Real& inflow) {
  if (!plan.box.contains(cell)) return;
  const Site<Real> site = gather_site(plan.layout, from, rule.kinds, cell);
  to[site.index] = rule(0, {site}, inflow)[0];
}

/// For a tile with more than one stretch.
template <int Lanes, class Real>
FD_DEVICE Real step_cell_by_cell(const TilePlan& plan, const GeneralRule<Real>& rule,
                                 const TileSeat<pack_width<Real>, Lanes>& seat, const Real* from,
                                 Real* to) {
  constexpr int width = pack_width<Real>;
  const int first_x = seat.x - static_cast<int>(threadIdx.x % Lanes) * (width - 1);
  Real inflow = 0;
#pragma unroll 1
  for (int turn = 0; turn < seat.planes * width; ++turn) {
    step_cell(plan, rule, {first_x + turn % width * Lanes, seat.y, seat.first_plane + turn / width},
              from, to, inflow);
  }
  return inflow;
}

/// For a grid with too few tiles to occupy the card: a thread for each cell.
template <class Real>
__global__ void __launch_bounds__(tile_threads)
    step_cells(const __grid_constant__ TilePlan plan,
               const __grid_constant__ GeneralRule<Real> rule, const Real* from, Real* to,
               Sum* inflows) {
  const int number = static_cast<int>(blockIdx.x * tile_threads + threadIdx.x);
  const Box& box = plan.box;
  const int row = number / box.size(0);
  const int z = row / box.size(1);
  follow_previous_kernel();
  Real inflow = 0;
  step_cell(plan, rule,
            {number - row * box.size(0), box.low[1] + row - z * box.size(1), box.low[2] + z}, from,
            to, inflow);
  add_to_block_slot(inflow, inflows);
}

/// Tries the stretch of the tile's first cell for all of it. Neighbours see each other's rises.
template <int Lanes, class Real>
FD_DEVICE double step_tile(const TilePlan& plan, const GeneralRule<Real>& rule, const Real* from,
                           Real* to) {
  constexpr int width = pack_width<Real>;
  using Seat = TileSeat<width, Lanes>;
  __shared__ typename Seat::template Shown<Real> shown;
  const Seat seat(plan);
  const Kind kind = rule.kinds[seat.corner];
  const Real first_state = from[seat.corner];
  const TileLoad<Kind, width> kinds = seat.load(rule.kinds);
  const TileLoad<Real, width> states = seat.load(from);
  const auto along_y = rule.conduction(1, std::min(seat.y, plan.layout.cells[1]));
  std::array<std::array<Real, 2>, width> along_x;
#pragma unroll
  for (int i = 0; i < width; ++i)
    along_x[i] = rule.conduction(0, std::min(seat.x, plan.layout.cells[0]) + i);
  std::array<std::array<Real, 2>, tile_planes> along_z;
#pragma unroll
  for (int i = 0; i < tile_planes; ++i) along_z[i] = rule.conduction(2, seat.first_plane + i);
  const auto usual = rule.stretch(first_state, kind);

  bool is_usual = usual.is_plain();
  if (seat.has_halo_cell()) is_usual &= kinds.halo_cell == kind && usual.holds(states.halo_cell);
  unsigned other_kinds = kinds.halo_row.word ^ kind * 0x01010101U;
#pragma unroll
  for (const auto& cells : kinds.queue) other_kinds |= cells.word ^ kind * 0x01010101U;
#pragma unroll
  for (int i = 0; i < width; ++i) {
    bool holds = (other_kinds >> (8 * i) & 0xff) == 0;
    holds &= usual.holds(states.halo_row[i]);
#pragma unroll
    for (const auto& cells : states.queue) holds &= usual.holds(cells[i]);
    is_usual &= holds || i >= seat.loaded_cells;
  }
  const auto rises = usual.piece.curvature == 0
                         ? states.map([&](Real state) { return usual.piece.straight_rise(state); })
                         : states.map([&](Real state) { return usual.piece.curved_rise(state); });
  seat.show(rises, shown);
  if (__syncthreads_and(is_usual ? 1 : 0) == 0)
    return step_cell_by_cell<Lanes>(plan, rule, seat, from, to);

  Real inflow = 0;
  seat.for_each_plane([&](int plane, Index first) {
    const int z = seat.first_plane + plane;
    const auto around = seat.around(plane, rises, shown);
    Pack<Real, width> next = states.queue[plane + 1];
#pragma unroll
    for (int i = 0; i < width; ++i) {
      const Real sum = rule.conduct(0, usual, around[i], {along_x[i], along_y, along_z[plane]});
      if (i > 0 && i >= seat.cells) continue;
      next.at[i] = rule.finish(
          0, sum, usual, {{seat.x + i, seat.y, z}, first + i, next.at[i], around[i].centre, kind},
          inflow);
    }
    store_pack(to + first, next);
  });
  return inflow;
}

/// As many as leave each thread the registers that it needs.
template <class Rule>
constexpr int blocks_per_processor =
    (is_general<Rule> ? 2 : 3) + (sizeof(typename Rule::Real) == 4 ? 1 : 0);

template <int Lanes, class Rule, class Real = typename Rule::Real>
__global__ void __launch_bounds__(tile_threads, blocks_per_processor<Rule>)
    tiled_step(const __grid_constant__ TilePlan plan, const __grid_constant__ Rule rule,
               const Real* from, Real* to, Sum* inflows) {
  follow_previous_kernel();
  add_to_block_slot(step_tile<Lanes>(plan, rule, from, to), inflows);
}

template <class Rule, class Real = typename Rule::Real>
class TiledStepper final : public Stepper<Rule> {
 public:
  TiledStepper(const Layout& layout, const Box& box) : plan_(layout, box, pack_width<Real>) {}

  Kernel kernel() const override { return Kernel::tiled; }
  int depth(Index /*remaining*/) const override { return 1; }
  bool can_take(int steps) const override { return steps == 1; }

  void pass(const Rule& rule, int /*steps*/, const Real* from, Real* to, Tally& inflow) override {
    if constexpr (std::is_same_v<Rule, CompositeRule<Real>>) {
      if (rule.kind_count <= copied_kinds) return step(FewKindsRule<Real>{rule}, from, to, inflow);
    }
    if constexpr (is_general<Rule>) {
      if (const Index cells = plan_.box.count(); cells <= few_cells) {
        const auto blocks = divide_up<Index>(cells, tile_threads);
        return launch(step_cells<Real>,
                      {.blocks = blocks, .threads = tile_threads, .overlaps = true}, plan_, rule,
                      from, to, inflow.slots(blocks));
      }
    }
    step(rule, from, to, inflow);
  }

 private:
  template <class Form>
  void step(const Form& rule, const Real* from, Real* to, Tally& inflow) {
    launch(plan_.is_wide ? tiled_step<wide_lanes, Form> : tiled_step<narrow_lanes, Form>,
           {.blocks = plan_.blocks(), .threads = tile_threads, .overlaps = true}, plan_, rule, from,
           to, inflow.slots(plan_.blocks()));
  }

  TilePlan plan_;
};

}  // namespace

template <class Rule>
std::unique_ptr<Stepper<Rule>> make_tiled_stepper(const Layout& layout, const Box& box) {
  return std::make_unique<TiledStepper<Rule>>(layout, box);
}

#define FD_INSTANTIATE(Rule) \
  template std::unique_ptr<Stepper<Rule>> make_tiled_stepper(const Layout&, const Box&);
FD_LINEAR_RULES(FD_INSTANTIATE)
FD_GENERAL_RULES(FD_INSTANTIATE)

}  // namespace fdsolve::cuda
