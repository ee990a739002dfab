#include "convergence.hpp"

#include <coset/io/text/numbers.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace coset::drivers {
namespace {

// The ends of the default ladder, as powers of ten below the observable's largest coefficient.
constexpr int first_decade = 2;
constexpr int last_decade = 12;

/// A bound under this share of the observable's L1 norm is all rounding.
constexpr double negligible = 1e-12;

std::vector<double> default_cutoffs(double largest) {
  const int top = largest > 0 ? static_cast<int>(std::floor(std::log10(largest))) : 0;
  std::vector<double> cutoffs;
  for (int exponent = top - first_decade; exponent >= top - last_decade; --exponent) {
    // They are read from text so that they print as round numbers. One that is too small for a double becomes 0.
    for (const char* start : {"3e", "1e"}) {
      cutoffs.push_back(detail::parse_decimal(start + std::to_string(exponent)).value_or(0));
    }
  }
  cutoffs.erase(std::unique(cutoffs.begin() + 1, cutoffs.end()), cutoffs.end());
  return {cutoffs.begin() + 1, cutoffs.end()};
}

}  // namespace

Ladder::Ladder(const PauliSum& observable, std::vector<double> cutoffs, std::optional<double> tolerance,
               std::optional<double> max_seconds)
    : size_(observable),
      has_default_cutoffs_(cutoffs.empty()),
      cutoffs_(has_default_cutoffs_ ? default_cutoffs(size_.largest) : std::move(cutoffs)),
      tolerance_(tolerance),
      max_seconds_(max_seconds.value_or(has_default_cutoffs_ ? default_seconds : HUGE_VAL)) {}

std::optional<double> Ladder::next_cutoff() const {
  return ending_ ? std::nullopt : std::optional(cutoffs_.at(rungs_.size()));
}

void Ladder::add(const StepReport& report) {
  Rung rung{.cutoff = next_cutoff().value(), .report = report, .norm_kept = size_.norm_kept(report)};
  if (!rungs_.empty()) rung.change = report.value - rungs_.back().report.value;
  rungs_.push_back(rung);
  ending_ = reason_to_end();
}

std::optional<Ladder::Ending> Ladder::reason_to_end() const {
  const StepReport& last = rungs_.back().report;
  if (has_default_cutoffs_ && last.dropped_l1 <= negligible * size_.l1) return Ending::exact;
  if (tolerance_ && last.dropped_l1 <= *tolerance_) return Ending::bounded;
  // A value of 0 stays put for as long as the cutoff drops every term that counts.
  const auto is_still = [&](const Rung& rung) {
    return std::abs(*rung.change) <= *tolerance_ && rung.report.value != 0;
  };
  if (tolerance_ && rungs_.size() > 2 && std::all_of(rungs_.end() - 2, rungs_.end(), is_still)) return Ending::settled;
  if (last.seconds > max_seconds_) return Ending::time;
  if (rungs_.size() == cutoffs_.size()) return Ending::cutoffs;
  return {};
}

std::string Ladder::ended_by() const {
  constexpr std::array words = {"exact", "tolerance", "tolerance", "time", "memory", "cutoffs"};
  return words.at(static_cast<std::size_t>(ending()));
}

}  // namespace coset::drivers
