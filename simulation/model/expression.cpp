#include <coset/simulation/expression.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>

namespace coset {
namespace {

using Unary = Expression::Unary;
using Binary = Expression::Binary;

struct UnaryFunction {
  Unary name;
  double (*value)(double x);
  double (*slope)(double x);
};

/// A function of two operands, with its derivative by each.
struct BinaryFunction {
  Binary name;
  double (*value)(double x, double y);
  std::pair<double, double> (*slopes)(double x, double y);
};

double sign_of(double x) { return x > 0 ? 1 : (x < 0 ? -1 : x); }

constexpr auto unary_functions = std::to_array<UnaryFunction>({
    {Unary::negate, [](double x) { return -x; }, [](double) { return -1.0; }},
    {Unary::sin, [](double x) { return std::sin(x); }, [](double x) { return std::cos(x); }},
    {Unary::cos, [](double x) { return std::cos(x); }, [](double x) { return -std::sin(x); }},
    {Unary::tan, [](double x) { return std::tan(x); }, [](double x) { return 1 / (std::cos(x) * std::cos(x)); }},
    {Unary::asin, [](double x) { return std::asin(x); }, [](double x) { return 1 / std::sqrt(1 - x * x); }},
    {Unary::acos, [](double x) { return std::acos(x); }, [](double x) { return -1 / std::sqrt(1 - x * x); }},
    {Unary::atan, [](double x) { return std::atan(x); }, [](double x) { return 1 / (1 + x * x); }},
    {Unary::exp, [](double x) { return std::exp(x); }, [](double x) { return std::exp(x); }},
    {Unary::ln, [](double x) { return std::log(x); }, [](double x) { return 1 / x; }},
    {Unary::sqrt, [](double x) { return std::sqrt(x); }, [](double x) { return 0.5 / std::sqrt(x); }},
    {Unary::abs, [](double x) { return std::abs(x); }, sign_of},
    {Unary::sign, sign_of, [](double) { return 0.0; }},
});

std::pair<double, double> slopes_of_power(double x, double y) {
  return {y == 0 ? 0 : y * std::pow(x, y - 1), x == 0 ? 0 : std::pow(x, y) * std::log(x)};
}

constexpr auto binary_functions = std::to_array<BinaryFunction>({
    {Binary::add, [](double x, double y) { return x + y; }, [](double, double) { return std::pair(1.0, 1.0); }},
    {Binary::subtract, [](double x, double y) { return x - y; }, [](double, double) { return std::pair(1.0, -1.0); }},
    {Binary::multiply, [](double x, double y) { return x * y; }, [](double x, double y) { return std::pair(y, x); }},
    {Binary::divide, [](double x, double y) { return x / y; },
     [](double x, double y) { return std::pair(1 / y, -x / (y * y)); }},
    {Binary::power, [](double x, double y) { return std::pow(x, y); }, slopes_of_power},
});

/// Finds a function in a table by the value of its name.
template <class Table>
const auto& function_in(const Table& table, std::size_t name, const char* kind) {
  for (const auto& function : table) {
    if (static_cast<std::size_t>(function.name) == name) return function;
  }
  throw std::invalid_argument(std::string("an expression holds an unknown ") + kind);
}

const UnaryFunction& unary_function(std::size_t name) { return function_in(unary_functions, name, "function"); }
const BinaryFunction& binary_function(std::size_t name) { return function_in(binary_functions, name, "operator"); }

/// A step of the chain rule. A constant contributes nothing, even where the outer slope is not finite.
double chain(double outer, double inner) { return inner == 0 ? 0 : outer * inner; }

}  // namespace

Expression::Expression(double value) : postfix_{{Kind::number, 0, value}} {}

Expression::Expression(Unary function, Expression argument) : Expression(std::move(argument)) {
  postfix_.push_back({Kind::unary, static_cast<std::size_t>(function), 0});
}

Expression::Expression(Binary function, Expression left, const Expression& right) : Expression(std::move(left)) {
  postfix_.insert(postfix_.end(), right.postfix_.begin(), right.postfix_.end());
  postfix_.push_back({Kind::binary, static_cast<std::size_t>(function), 0});
  parameters_ = std::max(parameters_, right.parameters_);
}

Expression Expression::parameter(std::size_t position) {
  Expression expression(0.0);
  expression.postfix_[0] = {Kind::parameter, position, 0};
  expression.parameters_ = std::max(position, position + 1);
  return expression;
}

double Expression::evaluate(std::span<const double> parameters) const {
  if (parameters.size() < parameters_) {
    throw std::invalid_argument("an expression uses " + std::to_string(parameters_) + " parameters, but was given " +
                                std::to_string(parameters.size()));
  }
  std::vector<double> below;
  double top = 0;
  for (const auto& [kind, operand, number] : postfix_) {
    if (kind == Kind::unary) {
      top = unary_function(operand).value(top);
    } else if (kind == Kind::binary) {
      top = binary_function(operand).value(below.back(), top);
      below.pop_back();
    } else {
      below.push_back(top);
      top = kind == Kind::number ? number : parameters[operand];
    }
  }
  return top;
}

double Expression::derivative(std::size_t position, std::span<const double> parameters) const {
  evaluate(parameters);
  struct Dual {
    double value;
    double slope;
  };
  std::vector<Dual> stack;
  for (const auto& [kind, operand, number] : postfix_) {
    if (kind == Kind::unary) {
      const UnaryFunction& function = unary_function(operand);
      const Dual x = stack.back();
      stack.back() = {function.value(x.value), chain(function.slope(x.value), x.slope)};
    } else if (kind == Kind::binary) {
      const BinaryFunction& function = binary_function(operand);
      const Dual right = stack.back();
      stack.pop_back();
      const Dual left = stack.back();
      const auto [by_left, by_right] = function.slopes(left.value, right.value);
      stack.back() = {function.value(left.value, right.value),
                      chain(by_left, left.slope) + chain(by_right, right.slope)};
    } else {
      stack.push_back(kind == Kind::number ? Dual{number, 0} : Dual{parameters[operand], operand == position ? 1. : 0});
    }
  }
  return stack.back().slope;
}

std::vector<std::size_t> Expression::used_parameters() const {
  std::set<std::size_t> positions;
  for (const Instruction& instruction : postfix_) {
    if (instruction.kind == Kind::parameter) positions.insert(instruction.operand);
  }
  return {positions.begin(), positions.end()};
}

Expression operator-(Expression argument) { return {Unary::negate, std::move(argument)}; }
Expression operator+(Expression left, const Expression& right) { return {Binary::add, std::move(left), right}; }
Expression operator-(Expression left, const Expression& right) { return {Binary::subtract, std::move(left), right}; }
Expression operator*(Expression left, const Expression& right) { return {Binary::multiply, std::move(left), right}; }
Expression operator/(Expression left, const Expression& right) { return {Binary::divide, std::move(left), right}; }

}  // namespace coset
