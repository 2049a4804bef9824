// The page's scripts draw everything. This only gathers the results into one block of JSON.

#include "io/report/report.hpp"

#include <cstring>
#include <nlohmann/json.hpp>
#include <sstream>

#include "io/embedded.hpp"
#include "io/input/text.hpp"
#include "io/output/series.hpp"

namespace fdsolve {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t most_frames = 60;
constexpr std::size_t most_history_rows = 4000;
constexpr int colour_levels = 4095;

/// Evenly spread, with the first and the last.
template <class T>
std::vector<T> thinned(const std::vector<T>& all, std::size_t most) {
  if (all.size() <= most) return all;
  std::vector<T> kept;
  for (std::size_t i = 0; i < most; ++i) kept.push_back(all[i * (all.size() - 1) / (most - 1)]);
  return kept;
}

/// 1 to `colour_levels` over the frame's own range, and 0 in a void.
Json frame_of(const std::string& bytes) {
  std::vector<float> values(bytes.size() / sizeof(float));
  std::memcpy(values.data(), bytes.data(), values.size() * sizeof(float));
  double lowest = std::numeric_limits<double>::infinity();
  double highest = -lowest;
  for (const double value : values) {
    lowest = std::fmin(lowest, value);
    highest = std::fmax(highest, value);
  }
  const double scale = highest > lowest ? (colour_levels - 1) / (highest - lowest) : 0;
  std::vector<long> levels;
  for (const double value : values)
    levels.push_back(std::isnan(value) ? 0 : 1 + std::lround((value - lowest) * scale));
  return {{"lowest", lowest}, {"step", scale > 0 ? 1 / scale : 0}, {"levels", levels}};
}

/// The rows of a series that are at one of some times.
std::string rows_at(const std::string& table, const std::set<std::string>& times) {
  std::string kept;
  std::istringstream lines(table);
  for (std::string line; std::getline(lines, line);) {
    if (kept.empty() || times.contains(line.substr(0, line.find(',')))) kept += line + '\n';
  }
  return kept;
}

Json gather(const ResultDirectory& directory) {
  const std::string history = directory.read("history.csv");
  const auto rows = numeric_rows(history);
  std::map<std::string, double> time_of_frame;
  for (const std::vector<double>& row : rows)
    time_of_frame[step_name("slices", std::llround(row.at(1)), ".f32")] = row[0];

  const Json summary = Json::parse(directory.read("summary.json"), nullptr, false);
  Json data{{"title", std::filesystem::canonical(directory.path()).filename().string()},
            {"summary", summary.is_object() ? summary : Json()},
            {"layout", Json::parse(directory.read("slices/layout.json"))},
            {"history",
             {{"header", history.substr(0, history.find('\n'))},
              {"rows", thinned(rows, most_history_rows)}}},
            {"frames", Json::array()},
            {"tables", Json::object()}};
  std::set<std::string> times;
  for (const std::string& name : thinned(directory.files("slices/step_"), most_frames)) {
    if (!time_of_frame.contains(name)) continue;
    Json frame = frame_of(directory.read(name));
    const std::string time = time_text(time_of_frame[name]);
    frame["time"] = time;
    times.insert(time);
    data["frames"].push_back(std::move(frame));
  }
  for (const char* prefix : {"histogram_", "correlation_", "hot_spots"}) {
    for (const std::string& name : directory.files(prefix))
      data["tables"][name] = rows_at(directory.read(name), times);
  }
  return data;
}

}  // namespace

std::filesystem::path write_report(const std::filesystem::path& results) {
  if (!std::filesystem::exists(results / "slices" / "layout.json"))
    Origin{results.string()}.refuse(
        "this is not a directory of results. Run a case first, and give its `.out` directory");
  ResultDirectory directory(results, {});
  const auto part = [](const char* name) { return std::string(embedded_files().at(name)); };
  // With its brackets escaped, no name can end the block that it stands in.
  const std::string data = replaced(
      gather(directory).dump(-1, ' ', false, Json::error_handler_t::replace), "<", "\\u003c");
  std::string scripts = R"(<script id="data" type="application/json">)" + data + "</script>\n";
  for (const char* name : {"chart.js", "io/report/slices.js", "io/report/report.js"})
    scripts += "<script>" + part(name) + "</script>\n";
  directory.replace_text("report.html",
                         replaced(part("io/report/page.html"), "<!-- scripts -->", scripts));
  return results / "report.html";
}

}  // namespace fdsolve
