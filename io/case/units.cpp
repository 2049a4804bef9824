#include "io/case/units.hpp"

#include <cmath>

#include "io/input/text.hpp"

namespace fdsolve {
namespace {

struct Unit {
  double factor = 1;
  std::array<int, 4> powers{};

  void multiply(const Unit& other, int exponent) {
    factor *= std::pow(other.factor, exponent);
    for (int i = 0; i < 4; ++i) powers[i] += exponent * other.powers[i];
  }
};

std::map<std::string, Unit> all_units() {
  constexpr std::array<int, 4> mass{0, 1, 0, 0};
  constexpr std::array<int, 4> energy{2, 1, -2, 0};
  const auto length = dimension::length.powers;
  const auto time = dimension::time.powers;
  std::map<std::string, Unit> units{{"in", {0.0254, length}},
                                    {"inch", {0.0254, length}},
                                    {"mil", {25.4e-6, length}},
                                    {"ft", {0.3048, length}},
                                    {"micron", {1e-6, length}},
                                    {"cm", {1e-2, length}},
                                    {"dm", {0.1, length}},
                                    {"sec", {1, time}},
                                    {"min", {60, time}},
                                    {"h", {3600, time}},
                                    {"hr", {3600, time}},
                                    {"d", {86400, time}},
                                    {"yr", {31557600, time}},
                                    {"lb", {0.45359237, mass}},
                                    {"lbm", {0.45359237, mass}},
                                    {"Hz", {1, dimension::rate.powers}},
                                    {"Btu", {1055.05585262, energy}},
                                    {"BTU", {1055.05585262, energy}},
                                    {"%", {0.01, {}}},
                                    {"1", {}}};
  for (const auto& [word, seconds] : {std::pair{"second", 1.0},
                                      {"minute", 60},
                                      {"hour", 3600},
                                      {"day", 86400},
                                      {"year", 31557600}}) {
    units[word] = units[word + std::string("s")] = {seconds, time};
  }
  const std::map<std::string, Unit> prefixed{{"m", {1, length}},
                                             {"s", {1, time}},
                                             {"g", {1e-3, mass}},
                                             {"J", {1, energy}},
                                             {"cal", {4.184, energy}},
                                             {"Wh", {3600, energy}},
                                             {"W", {1, dimension::power.powers}}};
  const std::map<std::string, double> prefixes{{"f", 1e-15}, {"p", 1e-12}, {"n", 1e-9}, {"u", 1e-6},
                                               {"m", 1e-3},  {"", 1},      {"k", 1e3},  {"M", 1e6},
                                               {"G", 1e9},   {"T", 1e12}};
  for (const auto& [symbol, unit] : prefixed) {
    for (const auto& [prefix, factor] : prefixes) {
      // "Mm" and "Ms" are slips for mm and ms far more often than they are meant.
      if (factor <= 1e3 || (symbol != "m" && symbol != "s"))
        units[prefix + symbol] = {factor * unit.factor, unit.powers};
    }
  }
  return units;
}

const std::map<std::string, Unit>& known_units() {
  static const std::map<std::string, Unit> units = all_units();
  return units;
}

std::optional<Unit> find_unit(const std::string& word) {
  if (const auto degree = find_temperature_unit(word))
    return Unit{degree->kelvins_per_degree, dimension::temperature.powers};
  const auto found = known_units().find(word);
  return found != known_units().end() ? std::optional(found->second) : std::nullopt;
}

/// A degree may be run together with one other unit, as in "mK", "kgK" and "Kcm2". The exponent
/// belongs to the last of the two.
std::optional<Unit> find_word(const std::string& word, int exponent) {
  for (std::size_t split = 0; split < word.size(); ++split) {
    const std::string head = word.substr(0, split);
    const std::string tail = word.substr(split);
    if (split > 0 && !find_temperature_unit(head) && !find_temperature_unit(tail)) continue;
    std::optional<Unit> first = split == 0 ? Unit{} : find_unit(head);
    const std::optional<Unit> second = find_unit(tail);
    if (!first || !second) continue;
    first->multiply(*second, exponent);
    return first;
  }
  return std::nullopt;
}

bool is_letter(char letter) {
  return std::isalpha(static_cast<unsigned char>(letter)) != 0 || letter == '%';
}

int take_exponent(std::string_view& rest) {
  std::string_view text = rest.substr(rest.starts_with('^') ? 1 : 0);
  const int sign = text.starts_with('-') ? -1 : 1;
  text.remove_prefix(sign < 0 ? 1 : 0);
  if (text.empty() || text[0] < '1' || text[0] > '4') return 1;
  rest = text.substr(1);
  return sign * (text[0] - '0');
}

}  // namespace

std::string plain_spelling(std::string text) {
  for (const auto& [fancy, plain] : std::initializer_list<std::pair<const char*, const char*>>{
           {"\u2212", "-"},         {"\u00a0", " "},
           {"\u202f", " "},         {"\u2009", " "},
           {"\u00b7", "*"},         {"\u22c5", "*"},
           {"\u00d7", "*"},         {"**", "^"},
           {"\u00b5", "u"},         {"\u03bc", "u"},
           {"\u00b0 ", "deg"},      {"\u00b0", "deg"},
           {"\u00ba", "deg"},       {"deg ", "deg"},
           {"\u2103", "degC"},      {"\u2109", "degF"},
           {"\u207b\u00b9", "^-1"}, {"\u207b\u00b2", "^-2"},
           {"\u207b\u00b3", "^-3"}, {"\u00b2", "^2"},
           {"\u00b3", "^3"},        {"\u03c0", "pi"}}) {
    text = replaced(text, fancy, plain);
  }
  return std::string(trimmed(text));
}

std::optional<TemperatureUnit> find_temperature_unit(const std::string& unit) {
  const std::string word = lower_case(unit);
  if (unit == "K" || word == "kelvin" || word == "degk") return TemperatureUnit{"K", 1, 0};
  if (unit == "C" || word == "celsius" || word == "degc")
    return TemperatureUnit{"degC", 1, -273.15};
  if (unit == "F" || word == "fahrenheit" || word == "degf")
    return TemperatureUnit{"degF", 5.0 / 9, -459.67};
  return std::nullopt;
}

double unit_factor(const std::string& unit, const Dimension& expected, const Origin& origin) {
  Unit total;
  int sign = 1;
  for (std::string_view rest = unit; !rest.empty();) {
    const std::size_t length =
        std::max<std::size_t>(std::ranges::find_if_not(rest, is_letter) - rest.begin(), 1);
    const std::string word(rest.substr(0, length));
    rest.remove_prefix(length);
    if (word == "/") sign = -1;
    if (std::string_view("/()*.- ").find(word[0]) != std::string_view::npos) continue;
    if (!is_letter(word[0]) && !(word == "1" && trimmed(rest).starts_with('/'))) {
      origin.refuse("cannot read the unit '{}'. {} is in {}, for example", unit, expected.name,
                    expected.si_unit);
    }
    const std::optional<Unit> found =
        word.size() <= 24 ? find_word(word, take_exponent(rest)) : std::nullopt;
    if (!found) {
      std::vector<std::string> names{"K", "degC", "degF"};
      for (const auto& [name, known] : known_units()) {
        const bool is_usual = known.factor >= 1e-6 && known.factor <= 1e4 && name.size() <= 3;
        if (known.powers == expected.powers || is_usual) names.push_back(name);
      }
      origin.refuse_unknown("unit", word, names);
    }
    total.multiply(*found, sign);
  }
  if (total.powers != expected.powers) {
    origin.refuse("the unit '{}' has the wrong dimension: this is {}{}", unit, expected.name,
                  expected == dimension::number ? "" : fmt::format(", as in {}", expected.si_unit));
  }
  return total.factor;
}

std::optional<Quantity> split_quantity(const std::string& text) {
  std::string_view rest = text;
  const std::optional<double> number = take_number(rest);
  if (!number) return std::nullopt;
  const std::string unit(trimmed(rest));
  const bool is_rate = unit.starts_with("1/") ||
                       (unit.starts_with('/') && find_unit(std::string(trimmed(unit.substr(1)))));
  const bool is_percent = unit == "%";
  if (unit.empty() || is_rate || is_percent || (is_letter(unit[0]) && unit[0] != '%'))
    return Quantity{*number, unit};
  return std::nullopt;
}

double parse_wall_time(const std::string& text, const Origin& origin) {
  double seconds = 0;
  std::string_view rest = text;
  if (const std::optional<Quantity> quantity = split_quantity(plain_spelling(text))) {
    seconds = quantity->number *
              (quantity->unit.empty() ? 1 : unit_factor(quantity->unit, dimension::time, origin));
  } else if (std::ranges::count(text, ':') == 2) {
    for (int part = 0; part < 3; ++part) {
      const std::size_t end = std::min(rest.find(':'), rest.size());
      seconds = 60 * seconds + parse_number(rest.substr(0, end)).value_or(not_a_number);
      rest.remove_prefix(std::min(end + 1, rest.size()));
    }
  }
  if (!(seconds > 0))
    origin.refuse("'{}' is not a positive time such as 90, 10 min or 1:30:00", text);
  return seconds;
}

}  // namespace fdsolve
