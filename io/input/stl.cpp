#include <cstring>

#include "io/input/data_files.hpp"
#include "io/input/text.hpp"

namespace fdsolve {
namespace {

constexpr std::size_t most_bytes = std::size_t{2} << 30;
constexpr std::size_t header_bytes = 84;
constexpr std::size_t triangle_bytes = 50;

/// Binary files often start with "solid" too, so only the size tells them from text.
std::optional<std::vector<Point>> binary_corners(const std::string& data) {
  std::uint32_t count = 0;
  if (data.size() < header_bytes) return std::nullopt;
  std::memcpy(&count, &data[header_bytes - sizeof(count)], sizeof(count));
  const std::size_t size = header_bytes + count * triangle_bytes;
  if (data.size() < size || data.size() >= size + triangle_bytes) return std::nullopt;
  std::vector<Point> corners;
  for (std::size_t triangle = 0; triangle < count; ++triangle) {
    std::array<std::array<float, 3>, 4> vectors{};  // The normal comes first.
    std::memcpy(vectors.data(), &data[header_bytes + triangle * triangle_bytes], sizeof(vectors));
    for (int i = 1; i < 4; ++i) corners.push_back({vectors[i][0], vectors[i][1], vectors[i][2]});
  }
  return corners;
}

std::vector<Point> text_corners(std::string text, const std::filesystem::path& path,
                                const Origin& origin) {
  text = lower_case(std::move(text));
  if (text.find("endsolid") == std::string::npos)
    origin.refuse("'{}' is no STL file, or is cut short", path.string());
  std::vector<Point> corners;
  constexpr std::string_view keyword = "vertex";
  for (std::size_t at = text.find(keyword); at != std::string::npos;
       at = text.find(keyword, at + 1)) {
    const std::string_view before = trimmed(std::string_view(text).substr(0, at));
    // The word can be in a solid's name too.
    if (text.find_first_of("\r\n", before.size()) > at && !before.ends_with("loop") &&
        corners.size() % 3 == 0)
      continue;
    std::string_view rest = std::string_view(text).substr(at + keyword.size(), 400);
    for (double& coordinate : corners.emplace_back()) {
      rest = trimmed(rest);
      const std::optional<double> number = take_number(rest);
      if (!number || rest.starts_with(',')) {
        const auto line = std::count(text.begin(), text.begin() + static_cast<Index>(at), '\n') + 1;
        Origin{fmt::format("{}:{}", path.string(), line)}.refuse(
            "a vertex needs three numbers with decimal points");
      }
      coordinate = *number;
    }
  }
  if (corners.size() % 3 != 0)
    origin.refuse("'{}' has a facet that is not a triangle", path.string());
  return corners;
}

}  // namespace

Mesh read_stl(const std::filesystem::path& path, double metres, const Origin& origin) {
  std::string data = read_file(path, most_bytes, origin);
  std::optional<std::vector<Point>> corners = binary_corners(data);
  if (!corners) corners = text_corners(std::move(data), path, origin);
  for (Point& corner : *corners) {
    for (double& coordinate : corner) coordinate *= metres;
  }
  return Mesh::weld(*corners, {fmt::format("{}: '{}'", origin.text, path.string())});
}

}  // namespace fdsolve
