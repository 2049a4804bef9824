#include "solver/heat/device_value.hpp"

#include <optional>

namespace fdsolve {
namespace {

constexpr std::array coordinates{Code::x, Code::y, Code::z};

/// The one coordinate that an expression depends on, if it depends on nothing else.
std::optional<int> only_axis(const Expression& expression) {
  const auto is_used = [&](Code code) { return expression.uses(code); };
  if (is_used(Code::time) || std::ranges::count_if(coordinates, is_used) != 1) return std::nullopt;
  return std::ranges::find_if(coordinates, is_used) - coordinates.begin();
}

/// An expression's values at every local face and centre along its only axis.
std::vector<double> tabulate(Expression expression, const Axis& line, const Domain& domain,
                             int axis) {
  for (Instruction& instruction : expression.code) {
    if (instruction.code == coordinates.at(axis)) instruction.code = Code::time;
  }
  const int cells = domain.layout().cells[axis];
  std::vector<double> table(2 * (static_cast<std::size_t>(cells) + Formula::most_lanes));
  for (int local = 0; local <= 2 * cells; ++local) {
    int half = local - 2 * domain.whole().low[axis];
    half += half < 0 ? 2 * line.cells() : half > 2 * line.cells() ? -2 * line.cells() : 0;
    table[local] = expression.at(half % 2 == 0 ? line.edges()[half / 2] : line.centre(half / 2));
  }
  return table;
}

/// Where the subexpression that ends at `last` starts.
std::size_t start_of(const std::vector<Instruction>& code, std::size_t last) {
  for (int missing = arity(code[last].code); missing > 0;) missing += arity(code[--last].code) - 1;
  return last;
}

}  // namespace

DeviceValue::DeviceValue(const Value& value, const Grid& grid, const Domain& domain, Device device)
    : value_(&value) {
  if (!value.varies_in_place()) return;
  const std::vector<Instruction>& source = std::get<Expression>(value.form).code;
  // Backwards, so that the largest subexpression in one coordinate is met first.
  std::vector<Instruction> code;
  for (std::size_t end = source.size(); end > 0;) {
    const std::size_t start = start_of(source, end - 1);
    const Expression part{{&source[start], &source[end - 1] + 1}};
    if (const std::optional<int> axis = only_axis(part)) {
      const Code coordinate = coordinates.at(*axis);
      tables_.emplace_back(device, tabulate(part, grid.axes[*axis], domain, *axis));
      code.push_back({coordinate, 0, tables_.back().data()});
      end = start;
    } else {
      code.push_back(source[--end]);
    }
  }
  std::ranges::reverse(code);
  code_ = Buffer<Instruction>(device, code);
}

}  // namespace fdsolve
