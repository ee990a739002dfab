#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace coset {

/// An angle as arithmetic on numbers and parameters: those of the gate inside a definition, and those of the circuit
/// elsewhere.
class Expression {
 public:
  enum class Unary : std::uint8_t { negate, sin, cos, tan, asin, acos, atan, exp, ln, sqrt, abs, sign };
  enum class Binary : std::uint8_t { add, subtract, multiply, divide, power };

  /// A number.
  Expression(double value);  // NOLINT(google-explicit-constructor)
  Expression(Unary function, Expression argument);
  Expression(Binary function, Expression left, const Expression& right);

  /// The parameter at `position`, from 0.
  static Expression parameter(std::size_t position);

  /// One more than the highest position of a parameter that it uses, or 0 if it uses none.
  std::size_t parameters() const { return parameters_; }

  /// The value, which may be NaN or infinite. Throws std::invalid_argument if it is given too few parameters.
  double evaluate(std::span<const double> parameters = {}) const;

  /// The derivative by the parameter at `position`. Throws as `evaluate` does.
  double derivative(std::size_t position, std::span<const double> parameters) const;

  /// The positions of the parameters that it uses, each once.
  std::vector<std::size_t> used_parameters() const;

 private:
  enum class Kind : std::uint8_t { number, parameter, unary, binary };
  struct Instruction {
    Kind kind;
    std::size_t operand;  // a position, a Unary or a Binary
    double number;
  };

  std::vector<Instruction> postfix_;
  std::size_t parameters_ = 0;
};

Expression operator-(Expression argument);
Expression operator+(Expression left, const Expression& right);
Expression operator-(Expression left, const Expression& right);
Expression operator*(Expression left, const Expression& right);
Expression operator/(Expression left, const Expression& right);

}  // namespace coset
