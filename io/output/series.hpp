#pragma once

#include "io/output/result_directory.hpp"

// The files that grow with a run. A restart cuts each back to its checkpoint.

namespace fdsolve {

/// With 15 digits, which hides the rounding in multiples of a typed interval.
std::string time_text(double time);

/// A file in a folder whose names sort by step.
std::string step_name(const char* folder, std::int64_t step, const char* ending);

/// The rows under the header of a table that fdsolve wrote. Text is not a number.
std::vector<std::vector<double>> numeric_rows(const std::string& table);

/// The times that a restart keeps.
struct KeptTimes {
  double last;
  bool includes_last;

  bool contains(double written_time) const;
};

/// A table whose first column is the time.
class CsvSeries {
 public:
  CsvSeries(ResultDirectory& directory, std::string name, const std::vector<std::string>& columns);

  /// Refuses a file that is there with other columns.
  void require_same_columns() const;
  void cut(const KeptTimes& kept);

  /// `rows` are whole lines.
  void append(const std::string& rows) { directory_->append(name_, rows); }

 private:
  ResultDirectory* directory_;
  std::string name_;
  std::string header_;
};

/// fields.pvd, and the files that it lists.
class PvdSeries {
 public:
  explicit PvdSeries(ResultDirectory& directory) : directory_(directory) {}

  void cut(const KeptTimes& kept);
  void add(double time, const std::string& file);

 private:
  void write(const std::string& lines);

  ResultDirectory& directory_;
  bool is_written_ = false;
};

}  // namespace fdsolve
