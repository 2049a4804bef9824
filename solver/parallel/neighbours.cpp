#include "solver/parallel/neighbours.hpp"

#include "kernels/cuda/runtime.hpp"
#include "solver/parallel/team.hpp"

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

namespace fdsolve {
namespace {

bool mpi_reads_gpu_memory() {
#ifdef OMPI_HAVE_MPI_EXT_CUDA
  return MPIX_Query_cuda_support() != 0;
#else
  return false;
#endif
}

void trade_directly(const Neighbours& neighbours, const BySide<Block>& sent,
                    const BySide<Block>& received, const std::function<void()>& meanwhile) {
  std::vector<MPI_Request> requests;
  requests.reserve(4);
  for (const bool sends : {false, true}) {
    for (int side = 0; side < 2; ++side) {
      const Block& block = (sends ? sent : received)[side];
      if (!neighbours.has(side) || block.bytes() == 0) continue;
      MPI_Datatype rows{};
      MPI_Type_create_hvector(static_cast<int>(block.rows), static_cast<int>(block.row_bytes),
                              static_cast<MPI_Aint>(block.pitch), MPI_BYTE, &rows);
      MPI_Type_commit(&rows);
      // The tag is the direction of travel.
      const int other = neighbours.ranks[side];
      MPI_Request* request = &requests.emplace_back();
      sends ? MPI_Isend(block.data, 1, rows, other, side, ranks::team().all, request)
            : MPI_Irecv(block.data, 1, rows, other, 1 - side, ranks::team().all, request);
      MPI_Type_free(&rows);
    }
  }
  meanwhile();
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
}

#if FDSOLVE_CUDA
void trade_through_host(const Neighbours& neighbours, const BySide<Block>& sent,
                        const BySide<Block>& received) {
  std::byte* memory = cuda::staging_memory(sent[0].bytes() + sent[1].bytes() + received[0].bytes() +
                                           received[1].bytes());
  const auto stage = [&](BySide<Block> blocks) {
    for (Block& block : blocks) {
      block = {memory, block.row_bytes, block.rows};
      memory += block.bytes();
    }
    return blocks;
  };
  const auto copy = [&](const BySide<Block>& to, const BySide<Block>& from) {
    for (int side = 0; side < 2; ++side) {
      if (!neighbours.has(side) || to[side].bytes() == 0) continue;
      cuda::copy_rows_aside(to[side].data, to[side].pitch, from[side].data, from[side].pitch,
                            to[side].row_bytes, to[side].rows);
    }
  };
  const BySide<Block> going = stage(sent);
  const BySide<Block> coming = stage(received);
  copy(going, sent);
  trade_directly(neighbours, going, coming, [] {});
  copy(received, coming);
}
#endif

}  // namespace

void Neighbours::trade(Device device, const BySide<Block>& sent, const BySide<Block>& received,
                       const std::function<void()>& meanwhile) const {
  if (!exist()) return meanwhile();
  synchronize(device);
  if (device == Device::cpu || mpi_reads_gpu_memory())
    return trade_directly(*this, sent, received, meanwhile);
#if FDSOLVE_CUDA
  meanwhile();  // It only queues the GPU's work.
  trade_through_host(*this, sent, received);
#endif
}

}  // namespace fdsolve
