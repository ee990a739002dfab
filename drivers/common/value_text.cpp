#include "value_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdlib>

namespace coset::drivers {
namespace {

constexpr int most_places = 12;
constexpr int most_digits = 9;

/// An uncertainty that needs more places than these is easier to read with an exponent.
constexpr int most_places_of_uncertainty = 6;

/// Whether fixed places show enough digits of a number of this size. They are preferred, since a column lines up.
bool suits_fixed_places(double size) { return size == 0 || (size >= 1e-4 && size < 1e4); }

int leading_place(double size) { return static_cast<int>(std::floor(std::log10(size))); }

/// A whole number of units, each of which is ten to the power of `place`.
struct Decimal {
  static Decimal nearest(double number, int place) { return {std::llround(number / std::pow(10.0L, place)), place}; }

  /// The number that a reader of its text gets.
  double number() const { return std::strtod(fmt::format("{}e{}", units, place).c_str(), nullptr); }

  std::string with_places() const { return fmt::format("{:.{}f}", number(), std::max(0, -place)); }

  std::string with_exponent() const {
    return units == 0 ? "0" : fmt::format("{:.{}e}", number(), fmt::formatted_size("{}", std::abs(units)) - 1);
  }

  std::int64_t units;
  int place;
};

}  // namespace

std::string value_text(double value, double uncertainty) {
  if (value == 0) value = 0;  // without a sign
  if (!std::isfinite(value) || !std::isfinite(uncertainty)) {
    const std::string text = suits_fixed_places(std::abs(value)) ? fmt::format("{:.{}f}", value, most_places)
                                                                 : fmt::format("{:.{}e}", value, most_digits - 1);
    return std::isnan(uncertainty) ? text : fmt::format("{} +- {}", text, uncertainty);
  }

  const double size = std::max(std::abs(value), uncertainty);
  const bool has_places = suits_fixed_places(size);
  int place = has_places ? -most_places : leading_place(size) - (most_digits - 1);
  if (uncertainty > 0) place = std::max(place, leading_place(uncertainty) - 1);
  // Rounding up may give the uncertainty a third digit, and then both numbers lose a place.
  for (;; ++place) {
    const Decimal middle = Decimal::nearest(value, place);
    const double needed = uncertainty + std::abs(middle.number() - value);
    if (!std::isfinite(needed)) return value_text(value, needed);
    Decimal reach = Decimal::nearest(needed, place);
    if (reach.number() < needed) ++reach.units;
    if (reach.units >= 100) continue;
    const bool reach_has_places = has_places && -place <= most_places_of_uncertainty;
    return (has_places ? middle.with_places() : middle.with_exponent()) + " +- " +
           (reach_has_places ? reach.with_places() : reach.with_exponent());
  }
}

std::string kind_name(UncertaintyKind kind) {
  constexpr std::array names = {"none", "bound", "estimate", "range"};
  return names.at(static_cast<std::size_t>(kind));
}

}  // namespace coset::drivers
