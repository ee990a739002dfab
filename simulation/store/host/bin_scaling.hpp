#pragma once

#include <coset/simulation/store/host/bin_entries.hpp>

namespace coset::detail {

/// Multiplies the plain coefficients of a set of entries by one factor, and drops those that fall to the cutoff. That
/// is all that a rotation does to a term with no partner, and all that uniform noise does.
template <class Format>
class BinScaling {
 public:
  COSET_INLINE BinScaling(BinEntries<Format>& bin, const EntrySet& set)
      : bin_(bin),
        loops_(bin.program.loops),
        whole_(set),
        entries_(bin.arrays.lists[0].data()),
        before_(bin.arrays.values[0].data()),
        passing_(bin.arrays.passing.data()) {}

  COSET_INLINE void scale(double factor) {
    while (take_part()) scale_part(factor);
  }

  /// Also takes the products of the old coefficients and `branching`, and drops those at or under the cutoff. Lists the
  /// other products and their entries, and returns their number.
  COSET_INLINE std::size_t scale_and_branch(double factor, double branching, std::uint32_t* parents, double* products) {
    std::size_t births = 0;
    while (take_part()) {
      scale_part(factor);
      bin_.dropped.small += loops_.cut(before_, set_.members, branching, bin_.program.rule, passing_);
      births += pick(true, parents + births, products + births);
    }
    for (std::size_t i = 0; i < births; ++i) products[i] = rounded_product(branching, products[i]);
    return births;
  }

 private:
  /// Finding one entry by its position costs about as much as listing this many runs.
  static constexpr std::size_t runs_per_search = 8;

  /// Moves on to the next part of the set, which is small enough for its old coefficients to stay in the first cache.
  COSET_INLINE bool take_part() {
    set_ = whole_;
    if (whole_.members > 2 * host_tuning::scaled_together) {
      set_.size = set_.members = 0;
      while (set_.members < host_tuning::scaled_together) set_.members += popcount(set_.bits[set_.size++]);
    }
    whole_ = {whole_.runs + set_.size, whole_.bits + set_.size, whole_.size - set_.size, whole_.members - set_.members};
    return set_.members > 0;
  }

  COSET_INLINE void scale_part(double factor) {
    is_listed_ = loops_.scale(set_, factor, bin_.coefficients(), before_, entries_);
    loops_.compare(before_, set_.members, factor, bin_.program.rule, passing_);
    std::uint32_t* const dying = bin_.arrays.lists[2].data();
    double* const last_values = bin_.arrays.values[2].data();
    const std::size_t deaths = pick(false, dying, last_values);
    if (deaths == 0) return;
    double* const coefficients = bin_.coefficients();
    Word* const alive = bin_.arrays.alive.data();
    for (std::size_t i = 0; i < deaths; ++i) {
      coefficients[dying[i]] = 0;
      alive[dying[i] / 64] ^= Word{1} << dying[i] % 64;
    }
    bin_.dead += deaths;
    bin_.dropped.small += loops_.cut(last_values, deaths, factor, bin_.program.rule, passing_);
  }

  /// Lists the members that have this bit in `passing_`, with their old coefficients, and returns their number.
  COSET_INLINE std::size_t pick(bool passes, std::uint32_t* entries, double* values) {
    const std::size_t words = divide_up<std::size_t>(set_.members, 64);
    const Word unused = ~(~Word{0} >> (0 - set_.members) % 64);
    passing_[words - 1] = passes ? passing_[words - 1] & ~unused : passing_[words - 1] | unused;
    const EntrySet positions = loops_.select({nullptr, passing_, passes, words}, bin_.arrays.set(1));
    if (positions.members == 0) return 0;
    loops_.list(positions, entries);
    for (std::size_t i = 0; i < positions.members; ++i) values[i] = before_[entries[i]];
    if (!is_listed_ && positions.members * runs_per_search < set_.size) {
      find_by_position(entries, positions.members);
    } else {
      if (!is_listed_) loops_.list(set_, entries_);
      is_listed_ = true;
      for (std::size_t i = 0; i < positions.members; ++i) entries[i] = entries_[entries[i]];
    }
    return positions.members;
  }

  /// Replaces rising positions in the set by the entries there.
  COSET_INLINE void find_by_position(std::uint32_t* positions, std::size_t count) const {
    std::size_t run = 0;
    std::size_t first = 0;
    for (std::size_t i = 0; i < count; ++i) {
      for (; first + popcount(set_.bits[run]) <= positions[i]; ++run) first += popcount(set_.bits[run]);
      Word bits = set_.bits[run];
      for (std::size_t skipped = first; skipped < positions[i]; ++skipped) bits &= bits - 1;
      positions[i] = 64 * set_.runs[run] + lowest_bit(bits);
    }
  }

  BinEntries<Format>& bin_;
  const BinLoops& loops_;
  EntrySet whole_;     // what is left
  EntrySet set_ = {};  // the part at hand
  std::uint32_t* entries_;
  double* before_;
  Word* passing_;
  bool is_listed_ = false;
};

}  // namespace coset::detail
