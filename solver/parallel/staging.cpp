// Blocks pass through pinned host memory in chunks. The ranks of a machine share that memory, so
// between them only a word goes by MPI that a chunk is ready: its own copies are many times slower
// than the GPU's.

#include "solver/parallel/staging.hpp"

#include "kernels/core/box.hpp"
#include "kernels/cuda/runtime.hpp"
#include "solver/parallel/ranks.hpp"
#include "solver/parallel/team.hpp"

#if FDSOLVE_CUDA

namespace fdsolve {
namespace {

constexpr std::size_t chunk_bytes = 4 << 20;

/// A rank's memory for one side. The outboxes take turns: by the time that a neighbour says that
/// its next chunk is ready, it has read our last.
struct Dock {
  std::array<std::array<std::byte, chunk_bytes>, 2> outboxes;
  std::array<std::byte, chunk_bytes> inbox;
};

struct Harbour {
  Dock* own = nullptr;
  BySide<Dock*> facing{};  ///< The neighbours' docks, if they are on this machine.
  BySide<std::size_t> turns{};

  explicit Harbour(const Neighbours& neighbours) {
    MPI_Win window{};
    MPI_Win_allocate_shared(2 * sizeof(Dock), 1, MPI_INFO_NULL, ranks::team().machine,
                            static_cast<void*>(&own), &window);
    Dock* first = own - Index{2} * ranks::place_on_machine();
    cuda::pin(first, 2 * sizeof(Dock) * ranks::on_machine());
    std::vector<int> members(ranks::on_machine(), ranks::own());
    MPI_Allgather(MPI_IN_PLACE, 1, MPI_INT, members.data(), 1, MPI_INT, ranks::team().machine);
    for (int side = 0; side < 2; ++side) {
      const auto place = std::ranges::find(members, neighbours.ranks[side]);
      if (place != members.end()) facing[side] = first + 2 * (place - members.begin()) + 1 - side;
    }
  }
};

/// Some whole rows, or a part of one. Past the last it is empty.
Block chunk_of(const Block& block, std::size_t number) {
  if (block.bytes() == 0) return {};
  const std::size_t parts = divide_up(block.row_bytes, chunk_bytes);
  const std::size_t rows = std::max<std::size_t>(chunk_bytes / block.row_bytes, 1);
  const std::size_t row = number / parts * rows;
  const std::size_t start = number % parts * chunk_bytes;
  if (row >= block.rows) return {};
  return {static_cast<std::byte*>(block.data) + row * block.pitch + start,
          std::min(chunk_bytes, block.row_bytes - start), std::min(rows, block.rows - row),
          block.pitch};
}

void copy(const Block& to, const Block& from) {
  if (to.bytes() > 0)
    cuda::copy_rows_aside(to.data, to.pitch, from.data, from.pitch, to.row_bytes, to.rows);
}

}  // namespace

void trade_through_host(const Neighbours& neighbours, const BySide<Block>& sent,
                        const BySide<Block>& received) {
  static Harbour harbour(neighbours);
  for (std::size_t number = 0;; ++number) {
    BySide<Block> going;
    BySide<Block> coming;
    BySide<Block> arriving;
    BySide<std::array<std::byte, 2>> words{};
    for (int side = 0; side < 2; ++side) {
      const Block out = chunk_of(sent[side], number);
      const Block in = chunk_of(received[side], number);
      if (out.bytes() + in.bytes() == 0) continue;
      const std::size_t turn = harbour.turns[side]++ % 2;
      going[side] = {harbour.own[side].outboxes[turn].data(), out.row_bytes, out.rows};
      coming[side] = arriving[side] = {harbour.own[side].inbox.data(), in.row_bytes, in.rows};
      copy(going[side], out);
      if (harbour.facing[side] == nullptr) continue;
      arriving[side].data = harbour.facing[side]->outboxes[turn].data();
      going[side] = {words[side].data(), 1};
      coming[side] = {words[side].data() + 1, 1};
    }
    if (going[0].data == nullptr && going[1].data == nullptr) return;
    neighbours.trade(Device::cpu, going, coming);
    for (int side = 0; side < 2; ++side) copy(chunk_of(received[side], number), arriving[side]);
  }
}

}  // namespace fdsolve

#endif
