// A Route, as the tiled back end's kernels follow it.
#pragma once

#include <coset/simulation/store/row_port.hpp>
#include <coset/simulation/window/window.hpp>

#include <cstdint>
#include <vector>

namespace coset::detail {

/// Finds the bucket of a key. Its class is identified by its active components, by the bits that none of their gates
/// has, and by the window's quotient hash. All arrays lie in `tables`, where a set of gates takes `set_words` words.
struct ClassRoute {
  static constexpr int most_set_words = most_window_gates / 64;

  /// Fills `arrays`, which kernels are to find at `tables`.
  static ClassRoute of(const Route& route, RowShape shape, std::vector<Word>& arrays);

  RowShape shape{1};
  KeyOwners key_owners{};
  std::uint32_t buckets = 1;
  std::uint64_t seed = 0;
  int set_words = 0;        ///< 0 for a route with no window
  bool is_by_bits = false;  ///< If so, `tables` holds only Route::bits.
  bool all_commute = false;
  const Word* tables = nullptr;

  COSET_INLINE std::size_t channels() const { return 0; }
  COSET_INLINE std::size_t always_active() const { return set_words; }
  /// These three locate the gates that read a bit, the gates that have it, and what it adds to the hash if it can
  /// change and if it cannot.
  COSET_INLINE std::size_t readers(int bit) const {
    return 2 * set_words + static_cast<std::size_t>(bit) * (2 * set_words + 2);
  }
  COSET_INLINE std::size_t holders(int bit) const { return readers(bit) + set_words; }
  COSET_INLINE std::size_t hashes(int bit) const { return holders(bit) + set_words; }
  /// Locates the gates of one gate's component.
  COSET_INLINE std::size_t members(int gate) const { return readers(64 * shape.key_words()) + gate * set_words; }

  /// Returns `buckets` for a key that meets no gate.
  COSET_INLINE std::uint32_t bucket_of(const Word* key) const {
    if (is_by_bits) return bucket_by_bits(key, tables, shape.key_words(), seed, buckets);
    if (set_words == 0) return key_owners.owner(key, shape.key_words());
    Word active[most_set_words] = {};
    for_each_set_bit(key, [&](int bit) {
      for_each_word(
          [&](int w) { active[w] = add_column(active[w], tables[readers(bit) + w], tables[channels() + w]); });
    });
    Word any = 0;
    for_each_word([&](int w) { any |= active[w] |= tables[always_active() + w]; });
    if (any == 0) return buckets;
    if (!all_commute) add_components(active);

    Word hash = 0;
    for_each_set_bit(key, [&](int bit) {
      Word changers = 0;
      for_each_word([&](int w) { changers |= active[w] & tables[holders(bit) + w]; });
      hash ^= tables[hashes(bit) + (changers != 0 ? 0 : 1)];
    });
    hash = mix_bits(hash ^ seed);
    for_each_word([&](int w) { hash = mix_bits(hash + active[w]); });
    return static_cast<std::uint32_t>((hash >> 32) * buckets >> 32);
  }

  /// The loop has a fixed length, so that a GPU keeps a set in registers.
  template <class Visit>
  COSET_INLINE void for_each_word(Visit&& visit) const {
    COSET_UNROLL
    for (int w = 0; w < most_set_words; ++w) {
      if (w < set_words) visit(w);
    }
  }

  template <class Visit>
  COSET_INLINE void for_each_set_bit(const Word* key, Visit&& visit) const {
    for (int w = 0; w < shape.key_words(); ++w) for_each_bit(key[w], [&](int bit) { visit(64 * w + bit); });
  }

  COSET_INLINE void add_components(Word (&gates)[most_set_words]) const {
    Word added[most_set_words] = {};
    for_each_word([&](int at) {
      for (Word left = gates[at] & ~added[at]; left != 0; left &= ~added[at]) {
        const Word* const component = tables + members(64 * at + lowest_bit(left));
        for_each_word([&](int w) { added[w] |= component[w]; });
      }
    });
    for_each_word([&](int w) { gates[w] = added[w]; });
  }
};

}  // namespace coset::detail
