#include "solver/parallel/neighbours.hpp"

#include "solver/parallel/staging.hpp"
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

}  // namespace

void Neighbours::trade(Device device, const BySide<Block>& sent, const BySide<Block>& received,
                       const std::function<void()>& meanwhile) const {
  if (!exist()) return meanwhile();
  synchronize(device);
  if (device == Device::cpu || mpi_reads_gpu_memory())
    return trade_directly(*this, sent, received, meanwhile);
  meanwhile();  // It only queues the GPU's work.
  if constexpr (with_cuda) trade_through_host(*this, sent, received);
}

}  // namespace fdsolve
