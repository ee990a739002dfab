#include <coset/io/qasm/angles.hpp>

#include <coset/io/text/numbers.hpp>
#include <coset/io/text/wording.hpp>

#include <array>
#include <cmath>
#include <numbers>
#include <optional>
#include <utility>

namespace coset::detail::qasm {
namespace {

using Binary = Expression::Binary;
using Unary = Expression::Unary;

/// Bounds the recursion of the parser.
constexpr std::size_t max_depth = 256;

bool is_pi(std::string_view name) { return name == "pi" || name == "π"; }

std::optional<Unary> find_function(std::string_view name) {
  constexpr std::array<std::pair<std::string_view, Unary>, 9> functions = {{
      {"sin", Unary::sin},
      {"cos", Unary::cos},
      {"tan", Unary::tan},
      {"asin", Unary::asin},
      {"acos", Unary::acos},
      {"atan", Unary::atan},
      {"exp", Unary::exp},
      {"ln", Unary::ln},
      {"sqrt", Unary::sqrt},
  }};
  for (const auto& [known, function] : functions) {
    if (name == known) return function;
  }
  return {};
}

/// One function for each level of precedence, loosest first. `depth` counts the brackets, signs and powers around it.
class AngleParser {
 public:
  AngleParser(Lexer& lexer, const Positions& parameters) : lexer_(lexer), parameters_(parameters) {}

  Expression sum(std::size_t depth) {
    Expression left = product(depth);
    while (lexer_.at("+") || lexer_.at("-")) {
      const Binary function = lexer_.take().text == "+" ? Binary::add : Binary::subtract;
      left = Expression(function, std::move(left), product(depth));
    }
    return left;
  }

 private:
  Expression product(std::size_t depth) {
    Expression left = signed_power(depth);
    while (lexer_.at("*") || lexer_.at("/")) {
      const Binary function = lexer_.take().text == "*" ? Binary::multiply : Binary::divide;
      left = Expression(function, std::move(left), signed_power(depth));
    }
    return left;
  }

  /// -a^b is -(a^b), and a^b^c is a^(b^c).
  Expression signed_power(std::size_t depth) {
    if (depth > max_depth)
      lexer_.peek().fail("the angle nests deeper than the limit of " + counted(max_depth, "level"));
    if (lexer_.accept("-")) return -signed_power(depth + 1);
    if (lexer_.accept("+")) return signed_power(depth + 1);
    Expression base = operand(depth);
    if (!lexer_.accept("^")) return base;
    return {Binary::power, std::move(base), signed_power(depth + 1)};
  }

  Expression operand(std::size_t depth) {
    if (lexer_.at("(")) return bracketed(depth);
    if (lexer_.peek().kind == Token::Kind::number) return number(lexer_.take());
    const Token name = lexer_.expect(Token::Kind::name, "an angle");
    if (const auto found = parameters_.find(name.text); found != parameters_.end()) {
      return Expression::parameter(found->second);
    }
    if (is_pi(name.text)) return std::numbers::pi;
    if (const std::optional<Unary> function = find_function(name.text)) return {*function, bracketed(depth)};
    fail_unknown(name);
  }

  Expression bracketed(std::size_t depth) {
    lexer_.expect("(");
    Expression inner = sum(depth + 1);
    lexer_.expect(")");
    return inner;
  }

  static double number(const Token& token) {
    const std::optional<double> value = parse_decimal(token.text);
    if (!value) token.fail("the number " + in_quotes(token.text) + " is too large");
    return *value;
  }

  [[noreturn]] void fail_unknown(const Token& name) const {
    if (names_non_finite(name.text)) name.fail("an angle must be finite, but this one is " + in_quotes(name.text));
    if (lexer_.at("(")) name.fail("unknown function " + in_quotes(name.text));
    name.fail("unknown parameter " + in_quotes(name.text));
  }

  Lexer& lexer_;
  const Positions& parameters_;
};

}  // namespace

std::vector<Expression> parse_angles(Lexer& lexer, const Positions& parameters) {
  std::vector<Expression> angles;
  if (!lexer.accept("(")) return angles;
  while (!lexer.accept(")")) {
    const Token start = lexer.peek();
    const Expression& angle = angles.emplace_back(AngleParser(lexer, parameters).sum(0));
    if (const double value = angle.parameters() == 0 ? angle.evaluate() : 0; !std::isfinite(value)) {
      start.fail(std::string("an angle must be finite, but this one is ") + (std::isnan(value) ? "NaN" : "infinite"));
    }
    if (!lexer.accept(",") && !lexer.at(")")) lexer.fail_expected("',' or ')'");
  }
  return angles;
}

bool is_built_in_math(std::string_view name) { return is_pi(name) || find_function(name).has_value(); }

}  // namespace coset::detail::qasm
