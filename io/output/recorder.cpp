#include "io/output/recorder.hpp"

#include "io/checkpoint.hpp"

namespace fdsolve {

Recorder::Recorder(Simulation& simulation, Analyses& analyses, ResultDirectory& directory)
    : simulation_(simulation),
      analyses_(analyses),
      directory_(directory),
      history_(directory, "history.csv", analyses.history_columns),
      analysis_series_(simulation, analyses, directory),
      fields_(directory) {
  for (const char* name : {"fields.pvd", "summary.json", "case.resolved.yaml"})
    directory.require_writable(name);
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
  directory_.remove("report.html");
  for (const std::string& name : checkpoints_in(directory_)) {
    if (name > step_name("checkpoints", clock.step, ".h5")) directory_.remove(name);
  }
  const KeptTimes kept{clock.time, !repeats_now};
  history_.cut(kept);
  analysis_series_.cut(kept);
  fields_.cut(kept);
  directory_.replace_text("case.resolved.yaml", simulation_.problem().spec().resolved_text);
}

void Recorder::record() {
  if (simulation_.timeline().is_sample(simulation_.clock())) record_sample();
  if (simulation_.timeline().is_output(simulation_.clock())) record_output();
  writer_.wait_until_left(2);
  list_finished_frames();
}

void Recorder::flush() {
  writer_.wait_until_left(0);
  list_finished_frames();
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
  analysis_series_.record();
  if (!simulation_.problem().spec().output.writes_fields) return;
  writer_.wait_until_left(1);
  VtkFrame frame(simulation_, clock.step > 0 && !simulation_.timeline().is_finished(clock));
  if (ranks::count() > 1) return write_pieces(std::move(frame));
  const std::string name = step_name("fields", clock.step, frame.ending());
  writer_.add([this, frame = std::move(frame), name, time = clock.time]() mutable {
    directory_.replace(name, [&](const std::filesystem::path& draft) { frame.write(draft); });
    fields_.add(time, name);
  });
}

void Recorder::write_pieces(VtkFrame frame) {
  const Clock& clock = simulation_.clock();
  const std::string stem = step_name("fields", clock.step, "");
  std::vector<std::string> pieces(ranks::count());
  for (int rank = 0; rank < ranks::count(); ++rank)
    pieces[rank] = fmt::format("{}.{:04}{}", stem, rank, frame.ending());
  directory_.reserve_together(pieces);
  unlisted_.push_back(
      {clock.time, fmt::format("{}.p{}", stem, frame.ending() + 1), frame.index_of(pieces)});
  writer_.add([this, frame = std::move(frame), name = pieces[ranks::own()]]() mutable {
    directory_.write_reserved(name, [&](const std::filesystem::path& file) { frame.write(file); });
  });
}

void Recorder::list_finished_frames() {
  if (unlisted_.empty()) return;
  for (const std::size_t left = ranks::merged(writer_.left(), ranks::keep_most);
       unlisted_.size() > left; unlisted_.pop_front()) {
    const Unlisted& frame = unlisted_.front();
    directory_.replace_text(frame.name, frame.index);
    fields_.add(frame.time, frame.name);
  }
}

void Recorder::save_checkpoint(bool run_goes_on) {
  simulation_.require_finite();
  const bool is_alone = ranks::count() == 1;
  is_alone ? writer_.wait_until_left(1) : flush();
  auto save = [this, copy = CheckpointCopy(simulation_, run_goes_on && is_alone),
               step = simulation_.clock().step]() mutable {
    directory_.replace_together(step_name("checkpoints", step, ".h5"),
                                [&](const std::filesystem::path& draft) { copy.write(draft); });
    const std::vector<std::string> names = checkpoints_in(directory_);
    for (std::size_t i = simulation_.problem().spec().checkpoint.keep; i < names.size(); ++i)
      directory_.remove(names[i]);
  };
  is_alone ? writer_.add(std::move(save)) : save();
}

}  // namespace fdsolve
