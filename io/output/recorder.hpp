#pragma once

#include "io/output/analysis_series.hpp"
#include "io/output/background_writer.hpp"
#include "io/output/vtk_frame.hpp"

namespace fdsolve {

/// Writes a run's series and checkpoints. Large files are written while the run goes on, and at
/// most two wait in memory. Only a checkpoint that several ranks share holds the run up.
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
  void flush();

  /// The newest first.
  static std::vector<std::string> checkpoints_in(const ResultDirectory& directory);

 private:
  void record_sample();
  void record_output();
  void write_pieces(VtkFrame frame);
  void list_finished_frames();

  Simulation& simulation_;
  const Analyses& analyses_;
  ResultDirectory& directory_;
  CsvSeries history_;
  AnalysisSeries analysis_series_;
  PvdSeries fields_;

  /// A frame that the ranks are writing in pieces.
  struct Unlisted {
    double time;
    std::string name;
    std::string index;
  };
  std::deque<Unlisted> unlisted_;
  BackgroundWriter writer_;
};

}  // namespace fdsolve
