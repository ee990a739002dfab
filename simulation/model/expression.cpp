#include <coset/simulation/expression.hpp>

#include <algorithm>
#include <cmath>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>

namespace coset {
namespace {

double apply(Expression::Unary function, double x) {
  using enum Expression::Unary;
  switch (function) {
    case negate:
      return -x;
    case sin:
      return std::sin(x);
    case cos:
      return std::cos(x);
    case tan:
      return std::tan(x);
    case asin:
      return std::asin(x);
    case acos:
      return std::acos(x);
    case atan:
      return std::atan(x);
    case exp:
      return std::exp(x);
    case ln:
      return std::log(x);
    case sqrt:
      return std::sqrt(x);
    case abs:
      return std::abs(x);
    case sign:
      return x > 0 ? 1 : (x < 0 ? -1 : x);
  }
  throw std::invalid_argument("an expression holds an unknown function");
}

double apply(Expression::Binary function, double left, double right) {
  using enum Expression::Binary;
  switch (function) {
    case add:
      return left + right;
    case subtract:
      return left - right;
    case multiply:
      return left * right;
    case divide:
      return left / right;
    case power:
      return std::pow(left, right);
  }
  throw std::invalid_argument("an expression holds an unknown operator");
}

double slope(Expression::Unary function, double x) {
  using enum Expression::Unary;
  switch (function) {
    case negate:
      return -1;
    case sin:
      return std::cos(x);
    case cos:
      return -std::sin(x);
    case tan:
      return 1 / (std::cos(x) * std::cos(x));
    case asin:
      return 1 / std::sqrt(1 - x * x);
    case acos:
      return -1 / std::sqrt(1 - x * x);
    case atan:
      return 1 / (1 + x * x);
    case exp:
      return std::exp(x);
    case ln:
      return 1 / x;
    case sqrt:
      return 0.5 / std::sqrt(x);
    case abs:
      return apply(sign, x);
    case sign:
      return 0;
  }
  throw std::invalid_argument("an expression holds an unknown function");
}

/// The derivatives by the left and by the right operand.
std::pair<double, double> slopes(Expression::Binary function, double left, double right) {
  using enum Expression::Binary;
  switch (function) {
    case add:
      return {1, 1};
    case subtract:
      return {1, -1};
    case multiply:
      return {right, left};
    case divide:
      return {1 / right, -left / (right * right)};
    case power:
      return {right == 0 ? 0 : right * std::pow(left, right - 1),
              left == 0 ? 0 : std::pow(left, right) * std::log(left)};
  }
  throw std::invalid_argument("an expression holds an unknown operator");
}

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
      top = apply(static_cast<Unary>(operand), top);
    } else if (kind == Kind::binary) {
      top = apply(static_cast<Binary>(operand), below.back(), top);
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
      const auto function = static_cast<Unary>(operand);
      const Dual x = stack.back();
      stack.back() = {apply(function, x.value), chain(slope(function, x.value), x.slope)};
    } else if (kind == Kind::binary) {
      const auto function = static_cast<Binary>(operand);
      const Dual right = stack.back();
      stack.pop_back();
      const Dual left = stack.back();
      const auto [by_left, by_right] = slopes(function, left.value, right.value);
      stack.back() = {apply(function, left.value, right.value),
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

Expression operator-(Expression argument) { return {Expression::Unary::negate, std::move(argument)}; }
Expression operator+(Expression left, const Expression& right) {
  return {Expression::Binary::add, std::move(left), right};
}
Expression operator-(Expression left, const Expression& right) {
  return {Expression::Binary::subtract, std::move(left), right};
}
Expression operator*(Expression left, const Expression& right) {
  return {Expression::Binary::multiply, std::move(left), right};
}
Expression operator/(Expression left, const Expression& right) {
  return {Expression::Binary::divide, std::move(left), right};
}

}  // namespace coset
