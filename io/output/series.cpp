#include "io/output/series.hpp"

#include <regex>
#include <sstream>

#include "io/input/text.hpp"

namespace fdsolve {
namespace {

constexpr const char* pvd_name = "fields.pvd";
const std::string pvd_end = "  </Collection>\n</VTKFile>\n";

/// The same for a file of fields and for its pieces.
std::string frame_of(const std::string& file) { return file.substr(0, file.find('.')); }

std::string csv_cell(const std::string& text) {
  if (text.find_first_of(",\"") == std::string::npos && trimmed(text) == text) return text;
  return '"' + replaced(text, "\"", "\"\"") + '"';
}

}  // namespace

std::string time_text(double time) { return fmt::format("{:.15g}", time); }

std::string step_name(const char* folder, std::int64_t step, const char* ending) {
  return fmt::format("{}/step_{:012}{}", folder, step, ending);
}

std::vector<std::vector<double>> numeric_rows(const std::string& table) {
  std::vector<std::vector<double>> rows;
  std::istringstream lines(table.substr(table.find('\n') + 1));
  for (std::string line; std::getline(lines, line) && !lines.eof();) {
    std::istringstream cells(line);
    std::vector<double>& row = rows.emplace_back();
    for (std::string cell; std::getline(cells, cell, ',');)
      row.push_back(parse_number(cell).value_or(std::numeric_limits<double>::quiet_NaN()));
  }
  return rows;
}

bool KeptTimes::contains(double written_time) const {
  const double written_last = parse_number(time_text(last)).value_or(last);
  return includes_last ? written_time <= written_last : written_time < written_last;
}

CsvSeries::CsvSeries(ResultDirectory& directory, std::string name,
                     const std::vector<std::string>& columns)
    : directory_(&directory), name_(std::move(name)) {
  directory.require_writable(name_);
  for (const std::string& column : columns) header_.append(csv_cell(column)).push_back(',');
  header_.back() = '\n';
}

void CsvSeries::require_same_columns() const {
  const std::string text = directory_->read(name_);
  if (text.empty() || text.starts_with(header_)) return;
  Origin{(directory_->path() / name_).string()}.refuse(
      "the case now has other probes, regions or boundaries than these columns. To go on with "
      "them, give the checkpoint to --restart and a new directory to --output");
}

void CsvSeries::cut(const KeptTimes& kept) {
  std::string text = header_;
  std::istringstream rows(directory_->read(name_));
  // A row without its newline was being written when the run was killed.
  for (std::string row; std::getline(rows, row) && !rows.eof();) {
    const std::optional<double> time = parse_number(row.substr(0, row.find(',')));
    if (time && kept.contains(*time)) text += row + '\n';
  }
  directory_->replace_text(name_, text);
}

void PvdSeries::cut(const KeptTimes& kept) {
  const std::regex entry(R"re(\s*<DataSet timestep="([^"]+)" file="([^"]+)"/>)re");
  std::string lines;
  std::set<std::string> listed;
  std::istringstream text(directory_.read(pvd_name));
  for (std::string line; std::getline(text, line);) {
    std::smatch parts;
    if (!std::regex_match(line, parts, entry) ||
        !kept.contains(parse_number(parts.str(1)).value_or(kept.last + 1)))
      continue;
    lines += line + '\n';
    listed.insert(frame_of(parts[2]));
  }
  if (!directory_.files(pvd_name).empty()) write(lines);
  for (const std::string& file : directory_.files("fields/")) {
    if (!listed.contains(frame_of(file))) directory_.remove(file);
  }
}

void PvdSeries::add(double time, const std::string& file) {
  const std::string line =
      fmt::format("    <DataSet timestep=\"{}\" file=\"{}\"/>\n", time_text(time), file);
  is_written_ ? directory_.replace_end(pvd_name, pvd_end.size(), line + pvd_end) : write(line);
}

void PvdSeries::write(const std::string& lines) {
  directory_.replace_text(
      pvd_name,
      "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"1.0\">\n  <Collection>\n" +
          lines + pvd_end);
  is_written_ = true;
}

}  // namespace fdsolve
