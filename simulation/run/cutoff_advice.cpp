#include <coset/simulation/run/cutoff_advice.hpp>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <string>

namespace coset::detail {
namespace {

/// The advice assumes that, at a fixed cutoff, the number of terms grows no faster than this power of the depth.
constexpr double growth_exponent = 9;

/// The least of 1, 2 and 5 times a power of ten that is at least `value`, as it would be read from its decimal
/// spelling.
double round_up(double value) {
  const std::string power = std::to_string(static_cast<int>(std::floor(std::log10(value))));
  double rounded = value;
  for (const char* digits : {"1e", "2e", "5e", "10e"}) {
    rounded = std::strtod((digits + power).c_str(), nullptr);
    if (rounded >= value) break;
  }
  return rounded;
}

}  // namespace

double advise_cutoff(const TermStore& store, double cutoff, double norm, double fraction) {
  const double room = std::max(1.0, static_cast<double>(store.most_terms(store.key_words())) * 0.6);

  // The norm never grows, so at any depth fewer than (norm / cutoff)^2 terms are over the cutoff.
  const double safe = norm / std::sqrt(room);

  // Often far less will do: keep only as many of the present terms as leaves them room to multiply.
  const auto affordable = static_cast<std::uint64_t>(room * std::pow(fraction, growth_exponent));
  MagnitudeHistogram histogram(store);
  histogram.add_other_ranks(store.ranks());
  const std::size_t least_kept = histogram.band_below(MagnitudeHistogram::classes, affordable).begin;
  const double likely = least_kept == 0 ? safe : MagnitudeHistogram::least_magnitude(least_kept);

  return round_up(std::max({std::min(safe, likely), 2 * cutoff, 1e-300}));
}

}  // namespace coset::detail
