#pragma once

#include <array>
#include <optional>
#include <string>

#include "solver/model/case.hpp"

namespace fdsolve {

/// What a value measures.
struct Dimension {
  const char* name;
  const char* si_unit;
  std::array<int, 4> powers;  ///< Of metres, kilograms, seconds and kelvins.

  bool operator==(const Dimension& other) const { return powers == other.powers; }
};

namespace dimension {
constexpr Dimension number{"a plain number", "", {}};
constexpr Dimension length{"a length", "m", {1, 0, 0, 0}};
constexpr Dimension time{"a time", "s", {0, 0, 1, 0}};
constexpr Dimension temperature{"a temperature", "K", {0, 0, 0, 1}};
constexpr Dimension gradient{"a temperature gradient", "K/m", {-1, 0, 0, 1}};
constexpr Dimension speed{"a speed", "m/s", {1, 0, -1, 0}};
constexpr Dimension rate{"a rate", "1/s", {0, 0, -1, 0}};
constexpr Dimension diffusivity{"a diffusivity", "m^2/s", {2, 0, -1, 0}};
constexpr Dimension density{"a density", "kg/m^3", {-3, 1, 0, 0}};
constexpr Dimension conductivity{"a conductivity", "W/(m K)", {1, 1, -3, -1}};
constexpr Dimension specific_heat{"a specific heat", "J/(kg K)", {2, 0, -2, -1}};
constexpr Dimension heat_capacity{"a heat capacity per volume", "J/(m^3 K)", {-1, 1, -2, -1}};
constexpr Dimension latent_heat{"a latent heat", "J/kg", {2, 0, -2, 0}};
constexpr Dimension power{"a power", "W", {2, 1, -3, 0}};
constexpr Dimension flux{"a heat flux", "W/m^2", {0, 1, -3, 0}};
constexpr Dimension power_density{"a power density", "W/m^3", {-1, 1, -3, 0}};
constexpr Dimension transfer{"a heat transfer coefficient", "W/(m^2 K)", {0, 1, -3, -1}};
constexpr Dimension exchange{"an exchange coefficient", "W/(m^3 K)", {-1, 1, -3, -1}};
constexpr Dimension resistance{"a thermal resistance", "K/W", {-2, -1, 3, 1}};
constexpr Dimension contact{"a contact resistance", "m^2 K/W", {0, -1, 3, 1}};
}  // namespace dimension

/// How many SI units a unit is. Everything after the first `/` divides, as in "W/m K".
double unit_factor(const std::string& unit, const Dimension& expected, const Origin& origin);

/// Kelvin, Celsius or Fahrenheit, in any usual spelling.
std::optional<TemperatureUnit> find_temperature_unit(const std::string& unit);

/// A number with a unit after it, such as "5 mm".
struct Quantity {
  double number;
  std::string unit;
};

/// Nothing if the text is not a number with or without a unit, and so may be an expression.
std::optional<Quantity> split_quantity(const std::string& text);

/// Seconds on the wall clock, from "90", "10 min" or "1:30:00".
double parse_wall_time(const std::string& text, const Origin& origin);

/// With the typographic minus, spaces and signs that come with pasted text made plain.
std::string plain_spelling(std::string text);

}  // namespace fdsolve
