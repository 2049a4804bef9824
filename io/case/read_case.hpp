#pragma once

#include <filesystem>

#include "solver/model/case.hpp"

namespace fdsolve {

/// Reads and checks a case, with each of `settings` ("key.path=VALUE") made first.
Case read_case(const std::filesystem::path& file, const std::vector<std::string>& settings = {});

/// The same for a case's text. `file` names it in messages, and says where relative paths start.
Case parse_case(const std::string& text, const std::filesystem::path& file,
                const std::vector<std::string>& settings = {});

}  // namespace fdsolve
