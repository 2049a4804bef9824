#include "io/case/expression_parser.hpp"

#include <map>
#include <numbers>

#include "io/input/text.hpp"

namespace fdsolve {
namespace {

constexpr std::size_t longest_text = 10000;
constexpr int most_nesting = 100;

struct Operator {
  std::string_view symbol;
  Code code;
  int precedence;
};

constexpr int sign_precedence = 6;

// Longer symbols come before their own first letters.
constexpr std::array<Operator, 14> operators{{{"||", Code::either, 1},
                                              {"&&", Code::both, 2},
                                              {"<=", Code::less_equal, 3},
                                              {">=", Code::greater_equal, 3},
                                              {"==", Code::equal, 3},
                                              {"!=", Code::not_equal, 3},
                                              {"<", Code::less, 3},
                                              {">", Code::greater, 3},
                                              {"+", Code::add, 4},
                                              {"-", Code::subtract, 4},
                                              {"*", Code::multiply, 5},
                                              {"/", Code::divide, 5},
                                              {"%", Code::modulo, 5},
                                              {"^", Code::power, 7}}};

const std::map<std::string, Code>& names() {
  static const std::map<std::string, Code> codes{
      {"x", Code::x},         {"y", Code::y},         {"z", Code::z},
      {"t", Code::time},      {"pi", Code::constant}, {"e", Code::constant},
      {"abs", Code::abs},     {"sign", Code::sign},   {"sqrt", Code::sqrt},
      {"cbrt", Code::cbrt},   {"exp", Code::exp},     {"log", Code::log},
      {"ln", Code::log},      {"log2", Code::log2},   {"log10", Code::log10},
      {"sin", Code::sin},     {"cos", Code::cos},     {"tan", Code::tan},
      {"asin", Code::asin},   {"acos", Code::acos},   {"atan", Code::atan},
      {"sinh", Code::sinh},   {"cosh", Code::cosh},   {"tanh", Code::tanh},
      {"asinh", Code::asinh}, {"acosh", Code::acosh}, {"atanh", Code::atanh},
      {"erf", Code::erf},     {"erfc", Code::erfc},   {"floor", Code::floor},
      {"ceil", Code::ceil},   {"round", Code::round}, {"rint", Code::round},
      {"pow", Code::power},   {"mod", Code::modulo},  {"atan2", Code::atan2},
      {"hypot", Code::hypot}, {"min", Code::min},     {"max", Code::max},
      {"if", Code::choose}};
  return codes;
}

/// Precedence climbing, straight to postfix code.
class Parser {
 public:
  Parser(const std::string& text, double metres, double seconds, const Origin& origin)
      : text_(text), rest_(text), metres_(metres), seconds_(seconds), origin_(origin) {}

  Expression parse() {
    if (text_.size() > longest_text)
      origin_.refuse("an expression can have at most {} characters", longest_text);
    conditional();
    if (take(",")) fail("a comma. Write decimals with a point");
    if (!rest_.empty()) fail(fmt::format("'{}' where an operator should be", rest_.substr(0, 20)));
    return {code_};
  }

 private:
  [[noreturn]] void fail(const std::string& found) const {
    origin_.refuse("'{}' is no number or expression: it has {}", text_.substr(0, 200), found);
  }

  bool take(std::string_view symbol) {
    rest_ = trimmed(rest_);
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(symbol.size());
    return true;
  }

  void expect(std::string_view symbol) {
    if (!take(symbol)) fail(fmt::format("no '{}' before '{}'", symbol, rest_.substr(0, 20)));
  }

  void emit(Code code, double constant = 0) {
    code_.push_back({code, constant});
    height_ += 1 - arity(code);
    if (height_ > Formula::stack_limit)
      fail(fmt::format("more than {} unfinished terms at once", Formula::stack_limit));
  }

  void conditional() {
    if (++nesting_ > most_nesting) fail("too many levels of brackets");
    operation(1);
    if (take("?")) {
      conditional();
      expect(":");
      conditional();
      emit(Code::choose);
    }
    --nesting_;
  }

  void operation(int least_precedence) {
    if (++nesting_ > most_nesting) fail("too many levels of brackets");
    operand();
    for (bool has_compared = false;;) {
      rest_ = trimmed(rest_);
      const auto* next = std::ranges::find_if(
          operators, [&](const Operator& op) { return rest_.starts_with(op.symbol); });
      if (next == operators.end() || next->precedence < least_precedence) break;
      if (has_compared && next->precedence == 3)
        fail("two comparisons in a row. Join them with &&");
      has_compared = next->precedence == 3;
      take(next->symbol);
      operation(next->code == Code::power ? sign_precedence : next->precedence + 1);
      emit(next->code);
    }
    --nesting_;
  }

  void operand() {
    if (take("-")) {
      operation(sign_precedence);
      emit(Code::negate);
    } else if (take("+")) {
      operation(sign_precedence);
    } else if (take("(")) {
      conditional();
      expect(")");
    } else if (const std::optional<double> number = take_number(rest_)) {
      emit(Code::constant, *number);
    } else {
      named();
    }
  }

  void named() {
    const auto is_part = [](unsigned char letter) {
      return std::isalnum(letter) != 0 || letter == '_';
    };
    const std::string name(rest_.begin(), std::ranges::find_if_not(rest_, is_part));
    if (name.empty())
      fail(rest_.empty() ? "a value missing at its end"
                         : fmt::format("'{}' where a value should be", rest_.substr(0, 20)));
    rest_.remove_prefix(name.size());
    if (!names().contains(name)) {
      std::vector<std::string> valid;
      for (const auto& [known, code] : names()) valid.push_back(known);
      origin_.refuse_unknown("name", name, valid);
    }
    const Code code = names().at(name);
    if (code == Code::constant)
      return emit(code, name == "pi" ? std::numbers::pi : std::numbers::e);
    if (arity(code) > 0) return call(code);
    emit(code);
    if (const double unit = code == Code::time ? seconds_ : metres_; unit != 1) {
      emit(Code::constant, unit);
      emit(Code::divide);
    }
  }

  void call(Code code) {
    for (int argument = 0; argument < arity(code); ++argument) {
      expect(argument == 0 ? "(" : ",");
      conditional();
    }
    emit(code);
    while ((code == Code::min || code == Code::max) && take(",")) {
      conditional();
      emit(code);
    }
    expect(")");
  }

  const std::string& text_;
  std::string_view rest_;
  double metres_;
  double seconds_;
  const Origin& origin_;
  std::vector<Instruction> code_;
  int height_ = 0;
  int nesting_ = 0;
};

}  // namespace

Expression parse_expression(const std::string& text, double metres, double seconds,
                            const Origin& origin) {
  return Parser(text, metres, seconds, origin).parse();
}

}  // namespace fdsolve
