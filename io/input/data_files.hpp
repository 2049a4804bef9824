#pragma once

#include <filesystem>

#include "solver/model/case.hpp"

// The text and mesh files that a case can name. `origin` is where it names them.

namespace fdsolve {

struct TableRow {
  Origin origin;
  double argument;
  double value;
};

/// Two columns of numbers, under any title and header.
std::vector<TableRow> read_table_file(const std::filesystem::path& path, const Origin& origin);

struct FloorplanBlock {
  std::string name;
  Bounds bounds;  ///< In metres, and endless along z.
  std::vector<double> watts;
};

/// HotSpot's .flp and .ptrace.
std::vector<FloorplanBlock> read_floorplan(const std::filesystem::path& plan,
                                           const std::filesystem::path& trace,
                                           const Origin& origin);

/// Finch's and AdditiveFOAM's format. The beam starts at `start` unless the first row puts it
/// elsewhere.
std::vector<Beam::Leg> read_scan_path(const std::filesystem::path& path,
                                      std::array<double, 2> start, const Origin& origin);

/// Binary or text STL whose lengths are in units of `metres`.
Mesh read_stl(const std::filesystem::path& path, double metres, const Origin& origin);

}  // namespace fdsolve
