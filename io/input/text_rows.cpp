#include "io/input/text_rows.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "io/input/text.hpp"

namespace fdsolve {
namespace {

constexpr std::size_t most_table_bytes = 256 << 20;

std::vector<std::string> split(std::string_view line, char separator) {
  std::vector<std::string> cells(1);
  bool is_quoted = false;
  for (const char letter : line) {
    if (letter == '"') {
      is_quoted = !is_quoted;
    } else if (!is_quoted && (letter == separator || (separator == ' ' && letter == '\t'))) {
      cells.emplace_back();
    } else {
      cells.back() += letter;
    }
  }
  for (std::string& cell : cells) cell = std::string(trimmed(cell));
  // An empty cell between two others matters, unless the separator is also used for alignment.
  if (separator == ' ') std::erase(cells, "");
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  cells.erase(cells.begin(), std::ranges::find_if_not(cells, &std::string::empty));
  return cells;
}

/// A spreadsheet's word for a failed formula is no comment.
std::string_view without_comment(std::string_view line) {
  const std::size_t mark = std::min(line.find('#'), line.size());
  const std::array failures{"#N/A",   "#NV",   "#DIV/0!", "#VALUE!",
                            "#WERT!", "#REF!", "#NUM!",   "#NAME?"};
  const auto is_here = [&](const char* word) { return line.substr(mark).starts_with(word); };
  return std::ranges::any_of(failures, is_here) ? line : line.substr(0, mark);
}

/// The separator that yields the most numbers. Commas come last, as they may be decimal ones.
char find_separator(const std::vector<std::pair<int, std::string_view>>& lines) {
  char best = ' ';
  std::size_t most = 0;
  for (const char separator : {';', ' ', ','}) {
    std::size_t rows = 0;
    for (std::size_t i = lines.size() - std::min<std::size_t>(lines.size(), 50); i < lines.size();
         ++i) {
      const TextRow row{{}, split(lines[i].second, separator)};
      const std::size_t count = row.cells.size();
      const bool has_stray = std::ranges::any_of(
          row.cells, [](const std::string& cell) { return cell.ends_with(','); });
      if (count > 1 && !has_stray && row.number_if_any(1)) ++rows;
    }
    if (rows > most) best = separator;
    most = std::max(most, rows);
  }
  return best;
}

}  // namespace

std::optional<double> TextRow::number_if_any(std::size_t column) const {
  if (column >= cells.size()) return std::nullopt;
  return parse_number(replaced(replaced(cells[column], "\u2212", "-"), ",", "."));
}

double TextRow::number(std::size_t column) const {
  if (column >= cells.size())
    origin.refuse("the row has {} columns, and needs {}", cells.size(), column + 1);
  const std::optional<double> value = number_if_any(column);
  if (!value) origin.refuse("'{}' is not a number", cells[column].substr(0, 60));
  return *value;
}

std::vector<TextRow> read_rows(const std::filesystem::path& path, const Origin& origin) {
  std::string text = replaced(read_file(path, most_table_bytes, origin), "\xEF\xBB\xBF", "");
  if (text.find('\0') != std::string::npos)
    origin.refuse("'{}' is not UTF-8 text; save it as that", path.string());
  std::vector<std::pair<int, std::string_view>> lines;
  int number = 1;
  for (std::size_t start = 0; start < text.size(); ++number) {
    const std::size_t end = std::min(text.find_first_of("\r\n", start), text.size());
    const std::string_view line = std::string_view(text).substr(start, end - start);
    const std::string_view content = trimmed(without_comment(line));
    if (!content.empty()) lines.emplace_back(number, content);
    start = end + (text.compare(end, 2, "\r\n") == 0 ? 2 : 1);
  }

  const char separator = find_separator(lines);
  std::vector<TextRow> rows;
  bool has_points = false;
  bool has_sure_comma = false;
  std::optional<std::pair<Origin, std::string>> doubtful;
  for (const auto& [line, content] : lines) {
    TextRow row{{fmt::format("{}:{}", path.string(), line)}, split(content, separator)};
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
      const std::string& cell = row.cells[column];
      if (!row.number_if_any(column)) continue;
      const std::size_t comma = cell.find(',');
      has_points = has_points || cell.find('.') != std::string::npos;
      if (comma == std::string::npos) continue;
      const bool could_be_thousands =
          cell.size() == comma + 4 && comma <= 4 && std::fabs(row.number(column)) >= 1;
      has_sure_comma = has_sure_comma || !could_be_thousands;
      if (!doubtful) doubtful = {row.origin, cell};
    }
    if (!row.cells.empty()) rows.push_back(std::move(row));
  }
  if (doubtful && (has_points || !has_sure_comma)) {
    doubtful->first.refuse(
        "the comma in '{}' could mark decimals or thousands here. Write numbers with a decimal "
        "point and nothing between the thousands",
        doubtful->second);
  }
  return rows;
}

}  // namespace fdsolve
