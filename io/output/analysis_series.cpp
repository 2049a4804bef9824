#include "io/output/analysis_series.hpp"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <utility>

namespace fdsolve {

Analyses::Analyses(Simulation& simulation)
    : statistics(simulation.problem(), simulation.state()),
      slices(simulation.problem()),
      history_columns{"time", "step"} {
  const OutputSettings& output = simulation.problem().spec().output;
  for (const HistogramRequest& request : output.histograms)
    histograms.emplace_back(simulation.problem(), simulation.state(), request);
  for (const CorrelationRequest& request : output.correlations)
    correlations.emplace_back(simulation.problem(), simulation.state(), request);
  if (output.hot_spots) hot_spots.emplace(simulation.problem(), simulation.state());
  std::set<std::string> seen(history_columns.begin(), history_columns.end());
  for (const auto& [name, value] : statistics.read(0).columns()) {
    history_columns.push_back(name);
    if (seen.insert(name).second) continue;
    const auto probe = std::ranges::find(output.probes, name, &Probe::name);
    (probe != output.probes.end() ? probe->origin : Origin{"output"})
        .refuse("the history already has a column called '{}'", name);
  }
}

AnalysisSeries::AnalysisSeries(Simulation& simulation, Analyses& analyses,
                               ResultDirectory& directory)
    : simulation_(simulation), analyses_(analyses), directory_(directory) {
  for (const Histogram& histogram : analyses.histograms) {
    histograms_.emplace_back(
        directory, "histogram_" + histogram.name() + ".csv",
        std::vector<std::string>{"time", "lower", "upper", "count", "volume", "mean"});
  }
  for (const Correlation& correlation : analyses.correlations) {
    correlations_.emplace_back(directory, "correlation_" + correlation.name() + ".csv",
                               std::vector<std::string>{"time", "axis", "lag", "correlation"});
  }
  if (analyses.hot_spots) {
    hot_spots_.emplace(directory, "hot_spots.csv",
                       std::vector<std::string>{"time", "step", "track", "x", "y", "z", "peak"});
  }
}

void AnalysisSeries::cut(const KeptTimes& kept) {
  for (CsvSeries& histogram : histograms_) histogram.cut(kept);
  for (CsvSeries& correlation : correlations_) correlation.cut(kept);
  const std::string first_dropped =
      step_name("slices", simulation_.clock().step + (kept.includes_last ? 1 : 0), "");
  for (const std::string& name : directory_.files("slices/step_")) {
    if (name > first_dropped) directory_.remove(name);
  }
  if (!hot_spots_) return;
  hot_spots_->cut(kept);
  resume_hot_spots();
}

/// Every output has slices, so the newest tell which rows are the last output's.
void AnalysisSeries::resume_hot_spots() {
  const std::vector<std::string> outputs = directory_.files("slices/step_");
  std::vector<HotSpot> last;
  Index tracks = 0;
  for (const std::vector<double>& row : numeric_rows(directory_.read("hot_spots.csv"))) {
    const HotSpot spot{std::llround(row.at(2)), {row.at(3), row.at(4), row.at(5)}, row.at(6)};
    tracks = std::max(tracks, spot.track + 1);
    if (!outputs.empty() && outputs.back() == step_name("slices", std::llround(row[1]), ".f32"))
      last.push_back(spot);
  }
  analyses_.hot_spots.value().resume(last, tracks);
}

void AnalysisSeries::record() {
  const Clock& clock = simulation_.clock();
  for (std::size_t i = 0; i < histograms_.size(); ++i) {
    std::string rows;
    for (const HistogramRow& row : analyses_.histograms[i].measure()) {
      rows += fmt::format("{},{},{},{},{},{}\n", time_text(clock.time), row.lower, row.upper,
                          row.count, row.volume, row.count > 0 ? row.mean : not_a_number);
    }
    histograms_[i].append(rows);
  }
  for (std::size_t i = 0; i < correlations_.size(); ++i) {
    const auto curves = analyses_.correlations[i].measure();
    std::string rows;
    for (int axis = 0; axis < 3; ++axis) {
      for (std::size_t lag = 0; lag < curves[axis].lags.size(); ++lag) {
        rows += fmt::format("{},{},{},{}\n", time_text(clock.time), "xyz"[axis],
                            curves[axis].lags[lag], curves[axis].values[lag]);
      }
    }
    correlations_[i].append(rows);
  }
  if (hot_spots_) {
    std::string rows;
    for (const HotSpot& spot : analyses_.hot_spots.value().advance()) {
      rows += fmt::format("{},{},{},{},{}\n", time_text(clock.time), clock.step, spot.track,
                          fmt::join(spot.position, ","), spot.peak);
    }
    hot_spots_->append(rows);
  }
  record_slices();
}

void AnalysisSeries::record_slices() {
  const Slices& slices = analyses_.slices;
  const FieldView field = simulation_.state().temperature();
  const std::vector<float> values = slices.values(field);
  if (!std::exchange(has_layout_, true)) {
    const Case& spec = simulation_.problem().spec();
    std::vector<std::string> names{"void"};
    for (const Material& material : spec.materials) names.push_back(material.name);
    const nlohmann::json layout{{"field", spec.field_name},
                                {"through", slices.through()},
                                {"edges", slices.edges()},
                                {"material_names", names},
                                {"materials", slices.materials(field)}};
    directory_.replace_text("slices/layout.json", layout.dump());
  }
  directory_.replace_text(
      step_name("slices", simulation_.clock().step, ".f32"),
      {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)});
}

}  // namespace fdsolve
