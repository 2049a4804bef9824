#pragma once

#include <filesystem>
#include <optional>

#include "solver/model/input_error.hpp"

namespace fdsolve {

/// A line of a data file that has something on it.
struct TextRow {
  Origin origin;
  std::vector<std::string> cells;

  std::optional<double> number_if_any(std::size_t column) const;
  double number(std::size_t column) const;
  bool starts_with_number() const { return number_if_any(0).has_value(); }
};

/// The rows of a table whose cells are set apart by commas, semicolons, tabs or spaces, and may be
/// quoted. Empty rows and `#` comments are left out.
std::vector<TextRow> read_rows(const std::filesystem::path& path, const Origin& origin);

}  // namespace fdsolve
