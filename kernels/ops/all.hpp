#pragma once

#include "kernels/core/tally.hpp"
#include "kernels/ops/beam.hpp"
#include "kernels/ops/export.hpp"
#include "kernels/ops/history.hpp"
#include "kernels/ops/measure.hpp"
#include "kernels/ops/paint.hpp"
#include "kernels/ops/stability.hpp"
#include "kernels/ops/summits.hpp"

// Each back end instantiates its loops from this list, and from that of kernels/linear/all.hpp.

#define FD_INSTANTIATE_LOOPS          \
  FD_FOR_EACH(Convert)                \
  FD_FOR_EACH(ExportFlux)             \
  FD_FOR_EACH(ExportLabel)            \
  FD_FOR_EACH(ExportValue)            \
  FD_FOR_EACH(FindSummits)            \
  FD_FOR_EACH(MeasureTravel)          \
  FD_FOR_EACH(MultiplySpectra)        \
  FD_FOR_EACH(PickCells)              \
  FD_FOR_EACH(GatherHistory)          \
  FD_FOR_EACH(PaintArray)             \
  FD_FOR_EACH(PaintValue)             \
  FD_FOR_EACH(ReadProbes)             \
  FD_REDUCE(DrainSums)                \
  FD_REDUCE(FindNonFinite)            \
  FD_REDUCE(MeasureEveryCell<float>)  \
  FD_REDUCE(MeasureEveryCell<double>) \
  FD_REDUCE(MeasureMeltPool)          \
  FD_REDUCE(MeasureParts)             \
  FD_REDUCE(MeasureRegion)            \
  FD_REDUCE(MeasureStiffness)         \
  FD_REDUCE(MeasureSurface)           \
  FD_REDUCE(MeasureUnevenness)        \
  FD_REDUCE(MeasureValue)             \
  FD_REDUCE(WriteDistance)            \
  FD_ACCUMULATE(LayOutLines)          \
  FD_ACCUMULATE(ApplyBeam<1>)         \
  FD_ACCUMULATE(ApplyBeam<32>)        \
  FD_ACCUMULATE(ApplySource)          \
  FD_ACCUMULATE(ApplySources)         \
  FD_ACCUMULATE(ApplySurface)
