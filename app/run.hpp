#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "kernels/core/box.hpp"

namespace fdsolve {

enum ExitStatus : std::uint8_t { finished = 0, failed = 1, bad_input = 2, stopped = 3 };

struct RunOptions {
  std::filesystem::path case_file;
  std::vector<std::string> settings;
  std::optional<std::filesystem::path> directory;
  bool restarts = false;
  std::filesystem::path restart_file;  ///< Empty for the newest sound checkpoint.
  bool overwrites = false;
  double wall_limit = infinity;
  bool is_quiet = false;
};

ExitStatus run_case(const RunOptions& options);

}  // namespace fdsolve
