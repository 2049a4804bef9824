#include "solver/model/input_error.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>

namespace fdsolve {
namespace {

/// Levenshtein's, without regard to case.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i <= to.size(); ++i) {
      const bool same = std::tolower(letter) == std::tolower(static_cast<unsigned char>(to[i - 1]));
      const std::size_t best = std::min({row[i] + 1, row[i - 1] + 1, diagonal + (same ? 0 : 1)});
      diagonal = std::exchange(row[i], best);
    }
  }
  return row.back();
}

}  // namespace

void Origin::refuse_unknown(std::string_view what, std::string_view word,
                            std::vector<std::string> valid) const {
  word = word.substr(0, 100);
  if (valid.empty()) refuse("unknown {} '{}': the case has none", what, word);
  const auto distance = [&](const std::string& name) {
    // A word that is cut short is nearer than its missing letters make it.
    const bool is_part = word.size() > 2 && name.find(word) != std::string::npos;
    return std::min(edit_distance(word, name), is_part ? 2 : name.size() + word.size());
  };
  std::ranges::stable_sort(valid, {}, distance);
  const bool is_near = distance(valid[0]) <= 1 + word.size() / 3;
  refuse("unknown {} '{}'.{} Valid, nearest first: {}", what, word,
         is_near ? fmt::format(" Did you mean '{}'?", valid[0]) : "", fmt::join(valid, ", "));
}

}  // namespace fdsolve
