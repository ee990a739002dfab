#pragma once

#include <coset/simulation/store/term_store.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace coset::detail {

/// Counts the terms of a store by magnitude, in 32 classes for each power of two. Higher classes hold larger terms.
class MagnitudeHistogram {
 public:
  static constexpr std::size_t classes = std::size_t{1} << 16;

  explicit MagnitudeHistogram(const TermStore& store) : counts_(classes) {
    const RowShape format = store.format();
    store.visit_rows([&](std::span<const Word> rows) {
      for (std::size_t at = 0; at < rows.size(); at += format.row_words()) ++counts_[class_of(format.value(&rows[at]))];
    });
  }

  /// It counts those of this rank until this is called.
  void add_other_ranks(const Ranks& ranks) { ranks.add(counts_); }

  static std::size_t class_of(double coefficient) { return bit_cast<std::uint64_t>(magnitude(coefficient)) >> shift; }
  static double least_magnitude(std::size_t of_class) { return bit_cast<double>(std::uint64_t{of_class} << shift); }

  /// The most classes just below `end` that together hold no more than `limit` terms.
  struct SortedPart {
    std::size_t begin;
    std::uint64_t terms;
  };
  SortedPart band_below(std::size_t end, std::uint64_t limit) const {
    SortedPart band{end, 0};
    while (band.begin > 0 && band.terms + counts_[band.begin - 1] <= limit) band.terms += counts_[--band.begin];
    return band;
  }

  std::uint64_t count(std::size_t of_class) const { return counts_[of_class]; }

 private:
  static constexpr int shift = 47;

  std::vector<std::uint64_t> counts_;
};

/// A round cutoff, above `cutoff`, at which a run that outgrew the budget of `store` is expected to finish.
///
/// `norm` is the L2 norm of the observable, and `fraction` the share of the gates that the run got through.
double advise_cutoff(const TermStore& store, double cutoff, double norm, double fraction);

}  // namespace coset::detail
