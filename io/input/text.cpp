#include "io/input/text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>

namespace fdsolve {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

}  // namespace

std::string read_file(const std::filesystem::path& path, std::size_t most_bytes,
                      const Origin& origin) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) origin.refuse("cannot read '{}': {}", path.string(), error.message());
  if (size > most_bytes)
    origin.refuse("'{}' is larger than the limit of {} MiB", path.string(), most_bytes >> 20);
  std::string text(size, '\0');
  if (!std::ifstream(path, std::ios::binary)
           .read(text.data(), static_cast<std::streamsize>(size))) {
    origin.refuse("cannot read '{}': {}", path.string(), std::generic_category().message(errno));
  }
  return text;
}

void require_utf8(const std::string& text, const Origin& origin) {
  try {
    static_cast<void>(nlohmann::json(text).dump());
  } catch (const nlohmann::json::exception&) {
    origin.refuse("this is not UTF-8; save the file as that");
  }
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blank = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blank), text.size()));
  return text.substr(0, text.find_last_not_of(blank) + 1);
}

std::string lower_case(std::string text) {
  for (char& letter : text)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

std::string replaced(const std::string& text, std::string_view what, std::string_view with) {
  std::string result;
  std::size_t done = 0;
  for (std::size_t at = 0; (at = text.find(what, done)) != std::string::npos;
       done = at + what.size())
    result.append(text, done, at - done).append(with);
  return result.append(text, done);
}

std::optional<double> take_number(std::string_view& text) {
  const std::size_t start = text.starts_with('+') && !text.starts_with("+-") ? 1 : 0;
  std::string digits;
  std::vector<std::size_t> ends{start};
  for (std::size_t i = start; i < text.size() && digits.size() < 400; ++i) {
    if (text[i] == '_' && i > 0 && is_digit(text[i - 1]) && i + 1 < text.size() &&
        is_digit(text[i + 1]))
      continue;
    if (!is_digit(text[i]) && std::string_view(".eE+-").find(text[i]) == std::string_view::npos)
      break;
    digits += text[i];
    ends.push_back(i + 1);
  }
  double value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc{} || !std::isfinite(value)) return std::nullopt;
  text.remove_prefix(ends[end - digits.data()]);
  return value;
}

std::optional<double> parse_number(std::string_view text) {
  const std::optional<double> number = take_number(text);
  return text.empty() ? number : std::nullopt;
}

}  // namespace fdsolve
