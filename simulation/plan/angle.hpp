#pragma once

#include <array>
#include <cstddef>

namespace coset::detail {

/// The angle of a lowered rotation, and its derivative by each angle of the built-in gate that it came from.
struct Angle {
  Angle(double constant) : value(constant) {}  // NOLINT(google-explicit-constructor)

  /// The gate's own angle at `position`.
  Angle(double given, std::size_t position) : value(given) { slopes.at(position) = 1; }

  bool varies() const { return slopes != decltype(slopes){}; }

  friend Angle operator*(Angle angle, double factor) {
    angle.value *= factor;
    for (double& slope : angle.slopes) slope *= factor;
    return angle;
  }
  friend Angle operator-(const Angle& angle) { return angle * -1; }
  friend Angle operator+(Angle left, const Angle& right) {
    left.value += right.value;
    for (std::size_t i = 0; i < left.slopes.size(); ++i) left.slopes[i] += right.slopes[i];
    return left;
  }

  double value;
  std::array<double, 4> slopes{};
};

}  // namespace coset::detail
