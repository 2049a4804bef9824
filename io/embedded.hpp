#pragma once

#include <map>
#include <string>
#include <string_view>

namespace fdsolve {

using EmbeddedFiles = std::map<std::string, std::string_view>;

/// The examples and the parts of the report, by their paths in the project, and `chart.js`.
const EmbeddedFiles& embedded_files();

}  // namespace fdsolve
