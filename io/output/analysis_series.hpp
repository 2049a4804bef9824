#pragma once

#include "io/output/series.hpp"
#include "postprocess/correlation.hpp"
#include "postprocess/histogram.hpp"
#include "postprocess/hot_spots.hpp"
#include "postprocess/slices.hpp"
#include "postprocess/statistics.hpp"
#include "solver/run/simulation.hpp"

namespace fdsolve {

/// The analyses of a case, checked against its geometry. Making them writes nothing.
struct Analyses {
  explicit Analyses(Simulation& simulation);

  StatisticsReader statistics;
  std::vector<Histogram> histograms;
  std::vector<Correlation> correlations;
  std::optional<HotSpots> hot_spots;
  Slices slices;
  std::vector<std::string> history_columns;
};

/// The files that the analyses add to at each output.
class AnalysisSeries {
 public:
  AnalysisSeries(Simulation& simulation, Analyses& analyses, ResultDirectory& directory);

  void cut(const KeptTimes& kept);
  void record();

 private:
  void record_slices();
  void resume_hot_spots();

  Simulation& simulation_;
  Analyses& analyses_;
  ResultDirectory& directory_;
  std::vector<CsvSeries> histograms_;
  std::vector<CsvSeries> correlations_;
  std::optional<CsvSeries> hot_spots_;
  bool has_layout_ = false;
};

}  // namespace fdsolve
