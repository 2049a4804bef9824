#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "solver/model/input_error.hpp"

namespace fdsolve {

/// A whole file. Refuses one that cannot be read or that has more than `most_bytes`.
std::string read_file(const std::filesystem::path& path, std::size_t most_bytes,
                      const Origin& origin);

void require_utf8(const std::string& text, const Origin& origin);

std::string_view trimmed(std::string_view text);
std::string lower_case(std::string text);
std::string replaced(const std::string& text, std::string_view what, std::string_view with);

/// Takes a finite decimal number, with any underscores between its digits, off the front of `text`.
std::optional<double> take_number(std::string_view& text);

/// The number that is all of `text`.
std::optional<double> parse_number(std::string_view text);

}  // namespace fdsolve
