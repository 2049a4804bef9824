#include "io/output/recorder.hpp"

#include "io/checkpoint.hpp"
#include "io/output/vtk_frame.hpp"

namespace fdsolve {
namespace {

std::string step_name(const char* folder, Index step, const char* ending) {
  return fmt::format("{}/step_{:012}{}", folder, step, ending);
}

}  // namespace

Analyses::Analyses(Simulation& simulation)
    : statistics(simulation.problem(), simulation.state()), history_columns{"time", "step"} {
  const OutputSettings& output = simulation.problem().spec().output;
  for (const HistogramRequest& request : output.histograms)
    histograms.emplace_back(simulation.problem(), simulation.state(), request);
  std::set<std::string> seen(history_columns.begin(), history_columns.end());
  for (const auto& [name, value] : statistics.read(0).columns()) {
    history_columns.push_back(name);
    if (seen.insert(name).second) continue;
    const auto probe = std::ranges::find(output.probes, name, &Probe::name);
    (probe != output.probes.end() ? probe->origin : Origin{"output"})
        .refuse("the history already has a column called '{}'", name);
  }
}

Recorder::Recorder(Simulation& simulation, const Analyses& analyses, ResultDirectory& directory)
    : simulation_(simulation),
      analyses_(analyses),
      directory_(directory),
      history_(directory, "history.csv", analyses.history_columns),
      fields_(directory) {
  for (const Histogram& histogram : analyses.histograms) {
    histograms_.emplace_back(
        directory, "histogram_" + histogram.name() + ".csv",
        std::vector<std::string>{"time", "lower", "upper", "count", "volume", "mean"});
  }
  for (const char* name : {"fields.pvd", "summary.json"}) directory.require_writable(name);
}

std::vector<std::string> Recorder::checkpoints_in(const ResultDirectory& directory) {
  std::vector<std::string> names = directory.files("checkpoints/");
  std::ranges::reverse(names);
  return names;
}

void Recorder::rewind(bool repeats_now) {
  const Clock& clock = simulation_.clock();
  if (clock.step > 0 || !repeats_now) history_.require_same_columns();
  // In this order, a run that is killed here can still be restarted.
  directory_.remove("summary.json");
  for (const std::string& name : checkpoints_in(directory_)) {
    if (name > step_name("checkpoints", clock.step, ".h5")) directory_.remove(name);
  }
  const KeptTimes kept{clock.time, !repeats_now};
  history_.cut(kept);
  for (CsvSeries& histogram : histograms_) histogram.cut(kept);
  fields_.cut(kept);
}

void Recorder::record() {
  if (simulation_.timeline().is_sample(simulation_.clock())) record_sample();
  if (simulation_.timeline().is_output(simulation_.clock())) record_output();
  writer_.wait_until_left(2);
}

void Recorder::record_sample() {
  const Clock& clock = simulation_.clock();
  const Statistics statistics = analyses_.statistics.read(clock.time);
  if (!std::isfinite(statistics.field.mean)) simulation_.require_finite();
  std::string row = fmt::format("{},{}", time_text(clock.time), clock.step);
  for (const auto& [name, value] : statistics.columns()) row += fmt::format(",{}", value);
  history_.append(row + '\n');
}

void Recorder::record_output() {
  const Clock& clock = simulation_.clock();
  for (std::size_t i = 0; i < histograms_.size(); ++i) {
    std::string rows;
    for (const HistogramRow& row : analyses_.histograms[i].measure()) {
      rows += fmt::format("{},{},{},{},{},{}\n", time_text(clock.time), row.lower, row.upper,
                          row.count, row.volume, row.count > 0 ? row.mean : not_a_number);
    }
    histograms_[i].append(rows);
  }
  if (!simulation_.problem().spec().output.writes_fields) return;
  writer_.wait_until_left(1);
  VtkFrame frame(simulation_, clock.step > 0 && !simulation_.timeline().is_finished(clock));
  const std::string name = step_name("fields", clock.step, frame.ending());
  writer_.add([this, frame = std::move(frame), name, time = clock.time]() mutable {
    directory_.replace(name, [&](const std::filesystem::path& draft) { frame.write(draft); });
    fields_.add(time, name);
  });
}

void Recorder::save_checkpoint(bool run_goes_on) {
  simulation_.require_finite();
  writer_.wait_until_left(1);
  writer_.add([this, copy = CheckpointCopy(simulation_, run_goes_on),
               step = simulation_.clock().step]() mutable {
    directory_.replace(
        step_name("checkpoints", step, ".h5"),
        [&](const std::filesystem::path& draft) { copy.write(draft); }, true);
    const std::vector<std::string> names = checkpoints_in(directory_);
    for (std::size_t i = simulation_.problem().spec().checkpoint.keep; i < names.size(); ++i)
      directory_.remove(names[i]);
  });
}

}  // namespace fdsolve
