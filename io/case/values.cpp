#include "io/case/values.hpp"

#include <cmath>

#include "io/case/expression_parser.hpp"
#include "io/input/data_files.hpp"

namespace fdsolve {

ValueReader::ValueReader(const Entry& root, std::filesystem::path folder, Case& spec)
    : folder_(std::move(folder)), spec_(spec) {
  if (const auto field = root.find("field"))
    spec.field_name = checked_name(field->text(), field->origin());
  if (const auto units = root.find("units")) {
    units->allow(keys_of("units"));
    const auto factor = [&](const char* key, const Dimension& kind) {
      const auto unit = units->find(key);
      return unit ? unit_factor(plain_spelling(unit->text()), kind, unit->origin()) : 1;
    };
    metres_ = factor("length", dimension::length);
    seconds_ = factor("time", dimension::time);
    if (const auto unit = units->find("temperature")) {
      const auto found = find_temperature_unit(plain_spelling(unit->text()));
      if (!found)
        unit->origin().refuse_unknown("temperature unit", unit->text(), {"K", "degC", "degF"});
      if (!is_temperature()) unit->refuse("the field is '{}', not a temperature", spec.field_name);
      spec.unit = *found;
      has_temperature_unit_ = true;
    }
  }
  if (is_temperature()) find_unit_of_results(root, false);
}

void ValueReader::find_unit_of_results(const Entry& entry, bool is_temperature_key) {
  if (entry.is_map() || entry.is_list()) {
    static const std::set<std::string> keys{"initial", "fixed", "ambient",
                                            "melting", "table", "range"};
    for (const Entry& child : entry.is_map() ? entry.members() : entry.items()) {
      if (!spec_.unit.name.empty()) return;
      find_unit_of_results(
          child, (is_temperature_key || keys.contains(child.key())) && child.key() != "region");
    }
  } else if (const auto quantity = split_quantity(plain_spelling(entry.node().text));
             quantity && is_temperature_key) {
    spec_.unit = find_temperature_unit(quantity->unit).value_or(spec_.unit);
  }
}

void ValueReader::need_absolute_temperatures(const Origin& origin, const std::string& what) {
  if (!is_temperature())
    origin.refuse("{} needs a temperature, and the field is '{}'", what, spec_.field_name);
  if (!needs_absolute_) needs_absolute_ = what;
}

void ValueReader::note_bare_temperature(const Origin& origin) {
  if (!first_bare_temperature_) first_bare_temperature_ = origin;
}

void ValueReader::check_temperatures() const {
  if (has_temperature_unit_ || !needs_absolute_ || !first_bare_temperature_) return;
  first_bare_temperature_->refuse(
      "this temperature has no unit, which is ambiguous in a case with {}. "
      "Give it one, or set `units: {{temperature: K}}` or degC",
      *needs_absolute_);
}

double ValueReader::degree_factor(const Dimension& kind) const {
  return std::pow(spec_.unit.kelvins_per_degree, -kind.powers[3]);
}

double ValueReader::bare_factor(const Dimension& kind, const Origin& origin) {
  if (kind == dimension::temperature) note_bare_temperature(origin);
  if (kind == dimension::temperature || kind == dimension::gradient) return 1;
  return kind == dimension::length ? metres_
         : kind == dimension::time ? seconds_
                                   : degree_factor(kind);
}

double ValueReader::convert(const Quantity& quantity, const Dimension& kind, const Origin& origin) {
  if (quantity.unit.empty()) return quantity.number * bare_factor(kind, origin);
  if (kind != dimension::temperature)
    return quantity.number * unit_factor(quantity.unit, kind, origin) * degree_factor(kind);
  if (!is_temperature())
    origin.refuse("values of '{}' are plain numbers, without a unit", spec_.field_name);
  const std::optional<TemperatureUnit> unit = find_temperature_unit(quantity.unit);
  if (!unit)
    origin.refuse(
        "the unit '{}' has the wrong dimension: this is a temperature, in K, degC or degF",
        quantity.unit);
  if (unit->absolute_zero != 0)
    need_absolute_temperatures(origin, "a temperature in " + unit->name);
  return unit->name == spec_.unit.name ? quantity.number
                                       : spec_.unit.from_kelvin(unit->to_kelvin(quantity.number));
}

void ValueReader::check_sign(double value, const Dimension& kind, Sign sign,
                             const Origin& origin) const {
  if (!std::isfinite(value)) origin.refuse("the value is not a finite number");
  if (sign == Sign::positive && value <= 0) origin.refuse("the value must be positive");
  if (sign == Sign::not_negative && value < 0) origin.refuse("the value must not be negative");
  if (kind == dimension::temperature && !spec_.unit.name.empty() &&
      value < spec_.unit.absolute_zero) {
    origin.refuse("{:g} {} is below absolute zero", value, spec_.unit.name);
  }
}

double ValueReader::number(const Entry& entry, const Dimension& kind, Sign sign) {
  if (entry.is_map()) entry.refuse("this takes {}, not a table", kind.name);
  const Value constant = value(entry, kind, Over::both, sign);
  if (!std::holds_alternative<std::monostate>(constant.form))
    entry.refuse("this takes {}, which cannot vary", kind.name);
  return constant.factor;
}

Point ValueReader::point(const Entry& entry) {
  const std::vector<Entry> three = entry.items(3, "three coordinates, as in [x, y, z]");
  return {number(three[0], dimension::length), number(three[1], dimension::length),
          number(three[2], dimension::length)};
}

Value ValueReader::value(const Entry& entry, const Dimension& kind, Over over, Sign sign) {
  const Origin origin = entry.origin();
  Value result{1, {}, origin};
  if (entry.is_map()) {
    if (over == Over::place) entry.refuse("this cannot vary in time");
    result.form = table(entry, dimension::time, kind, sign);
    return result;
  }
  const std::string text = plain_spelling(entry.text());
  if (const std::optional<Quantity> quantity = split_quantity(text)) {
    result.factor = convert(*quantity, kind, origin);
  } else {
    const Expression expression = parse_expression(text, metres_, seconds_, origin);
    if (over == Over::time && expression.uses_place())
      entry.refuse("this can vary with t, but not with x, y or z");
    result.factor = bare_factor(kind, origin);
    if (expression.uses_place() || (expression.uses(Code::time) && over != Over::place)) {
      result.form = expression;
      return result;
    }
    result.factor *= expression.at(0);
  }
  check_sign(result.factor, kind, sign, origin);
  return result;
}

Table ValueReader::property(const Entry& entry, const Dimension& kind, Sign sign) {
  return entry.is_map() ? table(entry, dimension::temperature, kind, sign)
                        : Table::constant(number(entry, kind, sign));
}

Table ValueReader::table(const Entry& entry, const Dimension& argument, const Dimension& kind,
                         Sign sign) {
  const std::optional<Entry> source = entry.allow(keys_of("table")).one_of({"table", "file"});
  if (!source) entry.refuse("give a `table` or a `file`");
  std::vector<TableRow> rows;
  if (source->key() == "file") {
    rows = read_table_file(file(*source), source->origin());
    for (TableRow& row : rows) {
      row.argument *= bare_factor(argument, row.origin);
      row.value *= bare_factor(kind, row.origin);
      check_sign(row.value, kind, sign, row.origin);
    }
  } else {
    for (const Entry& row : source->items()) {
      const std::vector<Entry> pair =
          row.items(2, "rows of two values, as in [[0, 1.5], [200, 0.7]]");
      rows.push_back({row.origin(), number(pair[0], argument), number(pair[1], kind, sign)});
    }
  }
  if (rows.empty()) source->refuse("the table has no rows");
  Table result;
  for (const TableRow& row : rows) {
    if (!result.rows.empty() && row.argument < result.rows.back().argument) {
      row.origin.refuse("the first column must not go down from one row to the next");
    }
    result.rows.push_back({row.argument, row.value});
  }
  return result;
}

std::filesystem::path ValueReader::file(const Entry& entry) {
  return spec_.input_files.emplace_back(folder_ / entry.text());
}

ImageRequest ValueReader::image_request(const Entry& entry, const char* group) {
  if (!entry.is_map()) return {entry.origin(), file(entry), {}, {}, {}};
  entry.allow(keys_of(group));
  const auto text = [&](const char* key) {
    return entry.has(key) ? std::optional(entry[key].text()) : std::nullopt;
  };
  return {entry["file"].origin(), file(entry["file"]), text("dataset"), text("type"), {}};
}

}  // namespace fdsolve
