#pragma once

#include "io/output/analysis_series.hpp"
#include "io/output/background_writer.hpp"

namespace fdsolve {

/// Writes a run's series and checkpoints. Large files are written while the run goes on, and at
/// most two wait in memory.
class Recorder {
 public:
  Recorder(Simulation& simulation, Analyses& analyses, ResultDirectory& directory);

  /// Drops all that is later than the simulation's clock, and if `repeats_now` what is at it.
  void rewind(bool repeats_now);

  /// Writes the history's row, the analyses and the fields, if they are due.
  void record();

  /// Comes after `record`, so that it vouches for all that is due at its step.
  void save_checkpoint(bool run_goes_on);

  /// Waits for all files.
  void flush() { writer_.wait_until_left(0); }

  /// The newest first.
  static std::vector<std::string> checkpoints_in(const ResultDirectory& directory);

 private:
  void record_sample();
  void record_output();

  Simulation& simulation_;
  const Analyses& analyses_;
  ResultDirectory& directory_;
  CsvSeries history_;
  AnalysisSeries analysis_series_;
  PvdSeries fields_;
  BackgroundWriter writer_;
};

}  // namespace fdsolve
