#pragma once

#include <filesystem>

namespace fdsolve {

/// Writes report.html into a directory of results, and returns its path.
std::filesystem::path write_report(const std::filesystem::path& results);

}  // namespace fdsolve
