#include <doctest/doctest.h>

#include <coset/simulation/expression.hpp>

#include <array>
#include <cmath>
#include <numbers>
#include <stdexcept>

namespace coset {
namespace {

using Unary = Expression::Unary;
using std::numbers::pi;

TEST_CASE("operators keep the order of their operands") {
  const Expression a = Expression::parameter(0);
  const Expression b = Expression::parameter(1);
  const std::array values{6.0, 2.0};
  CHECK((a + b).evaluate(values) == 8);
  CHECK((a - b).evaluate(values) == 4);
  CHECK((a * b).evaluate(values) == 12);
  CHECK((a / b).evaluate(values) == 3);
  CHECK(Expression(Expression::Binary::power, a, b).evaluate(values) == 36);
  CHECK((1 - (a - b) / -(b * b)).evaluate(values) == 2);
}

TEST_CASE("each function is the one it is named after") {
  const auto is = [](Unary function, double argument, double value) {
    return Expression(function, argument).evaluate() == doctest::Approx(value).epsilon(1e-14);
  };
  CHECK(is(Unary::negate, 3, -3));
  CHECK(is(Unary::sin, pi / 6, 0.5));
  CHECK(is(Unary::cos, pi / 3, 0.5));
  CHECK(is(Unary::tan, pi / 4, 1));
  CHECK(is(Unary::asin, 0.5, pi / 6));
  CHECK(is(Unary::acos, 0.5, pi / 3));
  CHECK(is(Unary::atan, 1, pi / 4));
  CHECK(is(Unary::exp, 1, std::numbers::e));
  CHECK(is(Unary::ln, 2, std::numbers::ln2));
  CHECK(is(Unary::sqrt, 9, 3));
}

TEST_CASE("an expression knows how many parameters it needs") {
  const Expression expression = Expression::parameter(0) * Expression(Unary::sin, Expression::parameter(2));
  CHECK(Expression(1.5).parameters() == 0);
  CHECK(expression.parameters() == 3);
  CHECK_THROWS_AS(expression.evaluate(std::array{1.0, 2.0}), std::invalid_argument);
}

TEST_CASE("a value outside a function's domain is returned, not thrown") {
  CHECK(std::isinf((Expression(1) / 0).evaluate()));
  CHECK(std::isnan(Expression(Unary::sqrt, -1).evaluate()));
}

TEST_CASE("deep expressions evaluate") {
  Expression leaning_left = 0;
  for (int depth = 0; depth < 200'000; ++depth) leaning_left = std::move(leaning_left) + 1;
  CHECK(leaning_left.evaluate() == 200'000);
  Expression leaning_right = 0;
  for (int depth = 0; depth < 1000; ++depth) leaning_right = 1 + leaning_right;
  CHECK(leaning_right.evaluate() == 1000);
}

}  // namespace
}  // namespace coset
