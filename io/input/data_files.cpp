#include "io/input/data_files.hpp"

#include <cmath>

#include "io/input/text.hpp"
#include "io/input/text_rows.hpp"

namespace fdsolve {
namespace {

/// The rows from the first that starts with a number and has more. The row before it is a header
/// only if it could not be a row of the table with a slip in it.
std::vector<TextRow> rows_after_header(const std::filesystem::path& path, const Origin& origin) {
  std::vector<TextRow> rows = read_rows(path, origin);
  const auto first = std::ranges::find_if(rows, [](const TextRow& row) {
    std::string_view start = row.cells[0];
    return row.cells.size() > 1 &&
           (row.starts_with_number() || (take_number(start) && row.number_if_any(1)));
  });
  if (first == rows.end()) origin.refuse("'{}' has no rows of numbers", path.string());
  if (first != rows.begin()) {
    const TextRow& before = first[-1];
    const std::size_t count = before.cells.size();
    if (before.starts_with_number() ||
        (count == first->cells.size() && before.number_if_any(count - 1)))
      before.origin.refuse("this is not a whole row of numbers. If it is a title, start it with #");
  }
  rows.erase(rows.begin(), first);
  return rows;
}

std::vector<FloorplanBlock> read_blocks(const std::filesystem::path& path, const Origin& origin) {
  std::vector<FloorplanBlock> blocks;
  for (const TextRow& row : read_rows(path, origin)) {
    if (blocks.empty() && !row.number_if_any(1) && !row.number_if_any(2)) continue;
    const double width = row.number(1);
    const double height = row.number(2);
    const double left = row.number(3);
    const double bottom = row.number(4);
    if (width <= 0 || height <= 0) row.origin.refuse("a block's width and height must be positive");
    if (std::ranges::count(blocks, row.cells[0], &FloorplanBlock::name) > 0) {
      row.origin.refuse("there are two blocks called '{}'", row.cells[0]);
    }
    blocks.push_back(
        {row.cells[0], {{left, bottom, -infinity}, {left + width, bottom + height, infinity}}, {}});
  }
  if (blocks.empty()) origin.refuse("'{}' has no blocks", path.string());
  return blocks;
}

}  // namespace

std::vector<TableRow> read_table_file(const std::filesystem::path& path, const Origin& origin) {
  std::vector<TableRow> table;
  for (const TextRow& row : rows_after_header(path, origin)) {
    if (row.cells.size() != 2)
      row.origin.refuse("a table has two columns, and this row has {}", row.cells.size());
    table.push_back({row.origin, row.number(0), row.number(1)});
  }
  return table;
}

std::vector<FloorplanBlock> read_floorplan(const std::filesystem::path& plan,
                                           const std::filesystem::path& trace,
                                           const Origin& origin) {
  std::vector<FloorplanBlock> blocks = read_blocks(plan, origin);
  const std::vector<TextRow> rows = read_rows(trace, origin);
  const auto first = std::ranges::find_if(rows, &TextRow::starts_with_number);
  if (first == rows.begin() || first == rows.end()) {
    origin.refuse("'{}' needs a row of block names and then rows of watts", trace.string());
  }
  const TextRow& header = first[-1];
  std::vector<std::string> names;
  for (const FloorplanBlock& block : blocks) names.push_back(block.name);
  for (std::size_t column = 0; column < header.cells.size(); ++column) {
    const auto block = std::ranges::find(blocks, header.cells[column], &FloorplanBlock::name);
    if (block == blocks.end()) header.origin.refuse_unknown("block", header.cells[column], names);
    if (!block->watts.empty()) header.origin.refuse("there are two columns for '{}'", block->name);
    for (auto row = first; row != rows.end(); ++row) {
      if (row->cells.size() != header.cells.size()) {
        row->origin.refuse("the row has {} columns for {} blocks", row->cells.size(),
                           header.cells.size());
      }
      block->watts.push_back(row->number(column));
    }
  }
  for (const FloorplanBlock& block : blocks) {
    if (block.watts.empty())
      header.origin.refuse("there is no column for the block '{}'", block.name);
  }
  return blocks;
}

std::vector<Beam::Leg> read_scan_path(const std::filesystem::path& path,
                                      std::array<double, 2> start, const Origin& origin) {
  std::vector<Beam::Leg> legs;
  for (const TextRow& row : rows_after_header(path, origin)) {
    if (row.cells.size() != 6)
      row.origin.refuse("a row has six columns: mode, x, y, z, power, and speed or time");
    const double mode = row.number(0);
    const std::array to{row.number(1), row.number(2)};
    row.number(3);
    const double power = row.number(4);
    const double parameter = row.number(5);
    if (mode != 0 && mode != 1)
      row.origin.refuse("the mode is 0 for a move or 1 for a dwell, not {}", mode);
    if (power < 0) row.origin.refuse("the power is negative");
    if (mode == 0 ? parameter <= 0 : parameter < 0) {
      row.origin.refuse("the {} must be positive", mode == 0 ? "speed" : "time");
    }
    if (mode == 1) start = to;
    const double time = legs.empty() ? 0 : legs.back().end_time;
    const double duration =
        mode == 1 ? parameter : std::hypot(to[0] - start[0], to[1] - start[1]) / parameter;
    legs.push_back({time, time + duration, start, to, power});
    start = to;
  }
  return legs;
}

}  // namespace fdsolve
