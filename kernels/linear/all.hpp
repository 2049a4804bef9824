#pragma once

#include "kernels/ops/stages.hpp"
#include "kernels/ops/transport.hpp"

// The operations of the solves, in the manner of kernels/ops/all.hpp.

#define FD_INSTANTIATE_COARSENING(Graph) \
  FD_FOR_EACH(ContractEdges<Graph>)      \
  FD_FOR_EACH(GatherLeaks<Graph>)        \
  FD_FOR_EACH(RankPartners<Graph>)       \
  FD_FOR_EACH(StartGroups<Graph>)        \
  FD_REDUCE(InvertDiagonal<Graph>)

#define FD_INSTANTIATE_LINEAR_LOOPS                          \
  FD_INSTANTIATE_COARSENING(GridGraph<float>)                \
  FD_INSTANTIATE_COARSENING(ListGraph)                       \
  FD_FOR_EACH(BeginIterations)                               \
  FD_FOR_EACH(CountGroups)                                   \
  FD_FOR_EACH(Deflate)                                       \
  FD_FOR_EACH(FindLinks)                                     \
  FD_FOR_EACH(GrowForest)                                    \
  FD_FOR_EACH(HoldAdrift)                                    \
  FD_FOR_EACH(ListGroups)                                    \
  FD_FOR_EACH(MarkClusters)                                  \
  FD_FOR_EACH(MarkFaces)                                     \
  FD_FOR_EACH(OpenBalance)                                   \
  FD_FOR_EACH(PackNodes<std::uint8_t>)                       \
  FD_FOR_EACH(PackNodes<double>)                             \
  FD_FOR_EACH(PackNodes<float>)                              \
  FD_FOR_EACH(PackNodes<int>)                                \
  FD_FOR_EACH(Pair)                                          \
  FD_FOR_EACH(Prolong)                                       \
  FD_FOR_EACH(Propose)                                       \
  FD_FOR_EACH(Relax)                                         \
  FD_FOR_EACH(Restrict)                                      \
  FD_FOR_EACH(SolveDirectly)                                 \
  FD_FOR_EACH(StoreMix)                                      \
  FD_FOR_EACH(WithRows<Sweep<GridGraph<float>, double>>)     \
  FD_FOR_EACH(WithRows<Sweep<ListGraph, float>>)             \
  FD_FOR_EACH(Turn)                                          \
  FD_REDUCE(BalanceTransport)                                \
  FD_REDUCE(ChangeState)                                     \
  FD_REDUCE(CloseBalance)                                    \
  FD_REDUCE(CompareChanges)                                  \
  FD_REDUCE(FindAdrift)                                      \
  FD_REDUCE(MeasureError)                                    \
  FD_REDUCE(StartTransport)                                  \
  FD_REDUCE_INTO(WithRows<Descend>)                          \
  FD_REDUCE_INTO(WithRows<Judge<GridGraph<double>, double>>) \
  FD_REDUCE_INTO(WithRows<Judge<ListGraph, float>>)          \
  FD_REDUCE_INTO(MeasureOverlap)
