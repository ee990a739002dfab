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

/// The smallest magnitude among the `count` largest terms of all ranks, rounded up by at most a 32nd. It is 0 if there
/// are no more terms than that. The store's own selection needs memory, which has just run out, so this only counts.
double least_of_largest(const TermStore& store, std::uint64_t count) {
  constexpr int ignored_bits = 47;
  std::vector<std::uint64_t> counts(std::size_t{1} << (63 - ignored_bits));
  const RowShape format = store.format();
  store.visit_rows([&](std::span<const Word> rows) {
    for (std::size_t at = 0; at < rows.size(); at += format.row_words()) {
      ++counts[bit_cast<Word>(magnitude(format.value(&rows[at]))) >> ignored_bits];
    }
  });
  store.ranks().add(counts);
  Word least = counts.size();
  while (least > 0 && counts[least - 1] <= count) count -= counts[--least];
  return bit_cast<double>(least << ignored_bits);
}

}  // namespace

double advise_cutoff(const TermStore& store, double cutoff, double norm, double fraction) {
  const double room = std::max(1.0, static_cast<double>(store.most_terms(store.key_words())) * 0.6);

  // The norm never grows, so at any depth fewer than (norm / cutoff)^2 terms are over the cutoff.
  const double safe = norm / std::sqrt(room);

  // Often far less will do: keep only as many of the present terms as leaves them room to multiply.
  const auto affordable = static_cast<std::uint64_t>(room * std::pow(fraction, growth_exponent));
  const double likely = least_of_largest(store, affordable);
  return round_up(std::max({likely == 0 ? safe : std::min(safe, likely), 2 * cutoff, 1e-300}));
}

}  // namespace coset::detail
