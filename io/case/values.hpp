#pragma once

#include "io/case/entry.hpp"
#include "io/case/keys.hpp"
#include "io/case/units.hpp"
#include "io/input/images.hpp"

namespace fdsolve {

/// Reads numbers, units, expressions, tables and file names in the setting of one case.
class ValueReader {
 public:
  enum class Sign : std::uint8_t { any, not_negative, positive };
  enum class Over : std::uint8_t { place, time, both };

  /// Settles the units, and puts the field's name and unit in `spec`.
  ValueReader(const Entry& root, std::filesystem::path folder, Case& spec);

  bool is_temperature() const { return spec_.is_temperature(); }
  const std::filesystem::path& folder() const { return folder_; }
  double metres() const { return metres_; }

  /// In SI units, with degrees of the results' unit for kelvins.
  double number(const Entry& entry, const Dimension& kind, Sign sign = Sign::any);
  Point point(const Entry& entry);
  Value value(const Entry& entry, const Dimension& kind, Over over = Over::both,
              Sign sign = Sign::any);

  /// A material's property: a number, or a table over temperature.
  Table property(const Entry& entry, const Dimension& kind, Sign sign);

  std::filesystem::path file(const Entry& entry);

  /// `entry` is a file's name, or a map with the keys of `group`.
  ImageRequest image_request(const Entry& entry, const char* group = "image");

  /// Notes something that has to know what temperatures mean.
  void need_absolute_temperatures(const Origin& origin, const std::string& what);

  void note_bare_temperature(const Origin& origin);

  /// Refuses a bare temperature if anything needed them to have a unit.
  void check_temperatures() const;

 private:
  void find_unit_of_results(const Entry& entry, bool is_temperature_key);
  double bare_factor(const Dimension& kind, const Origin& origin);
  double degree_factor(const Dimension& kind) const;
  double convert(const Quantity& quantity, const Dimension& kind, const Origin& origin);
  void check_sign(double value, const Dimension& kind, Sign sign, const Origin& origin) const;
  Table table(const Entry& entry, const Dimension& argument, const Dimension& kind, Sign sign);

  std::filesystem::path folder_;
  Case& spec_;
  double metres_ = 1;
  double seconds_ = 1;
  bool has_temperature_unit_ = false;
  std::optional<Origin> first_bare_temperature_;
  std::optional<std::string> needs_absolute_;
};

}  // namespace fdsolve
