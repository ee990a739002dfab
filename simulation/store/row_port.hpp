// How rows leave and enter a back end's store. engine/host/host_port.cpp and engine/tiled/tiled_port.hpp implement it.
#pragma once

#include <coset/simulation/terms/key_owners.hpp>
#include <coset/simulation/terms/row_queries.hpp>

#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace coset::detail {

struct Window;

/// One digit of the Rank of those terms whose higher digits are known.
struct PriorityDigit {
  static constexpr int bits = 12;
  static constexpr std::uint32_t values = 1U << bits;

  Priority known{};
  Priority known_bits{};
  bool is_of_tie = false;
  int shift = 64 - bits;

  /// `values` for any other term.
  COSET_INLINE std::uint32_t of(RowShape shape, const Word* row, const Word* tie_hash) const {
    Word word = bit_cast<Word>(magnitude(shape.value(row)));
    if ((word & known_bits.magnitude) != known.magnitude) return values;
    if (is_of_tie) word = priority_of(shape, row, tie_hash).tie;
    if (is_of_tie && (word & known_bits.tie) != known.tie) return values;
    return static_cast<std::uint32_t>(word >> shift) & (values - 1);
  }
};

/// A way to put rows into buckets, which is the same on all ranks that have the same kind of store. With neither a
/// window nor bits, a row's bucket is the rank of its home.
struct Route {
  /// Whole classes of this window go to a bucket, and rows that meet none of its gates to none. It must have no noise.
  const Window* window = nullptr;
  std::uint64_t seed = 0;
  std::uint32_t buckets = 1;
  /// A key. Rows that agree in its bits go to one bucket.
  std::span<const Word> bits = {};
};

/// The bucket of a key on a route by bits.
COSET_INLINE std::uint32_t bucket_by_bits(const Word* key, const Word* bits, int key_words, std::uint64_t seed,
                                          std::uint32_t buckets) {
  Word hash = seed;
  for (int w = 0; w < key_words; ++w) {
    hash = (hash ^ (key[w] & bits[w])) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 32;
  }
  return static_cast<std::uint32_t>((hash * 0xbf58476d1ce4e5b9 >> 32) * buckets >> 32);
}

/// Rows counted by bucket. The last entry counts those in none.
using BucketCounts = std::vector<std::uint64_t>;

inline std::uint64_t total_of(std::span<const std::uint64_t> counts) {
  return std::reduce(counts.begin(), counts.end(), std::uint64_t{0});
}

/// Takes rows out of the current group of a TermStore, and puts others in.
///
/// Between `open` and `close`, the store must be left alone. Rows that come in are not routed again, and are not added
/// to its support. Addresses are in the memory where the terms lie, and every call waits for its work.
class RowPort {
 public:
  /// The lot of a bucket whose rows stay.
  static constexpr std::uint32_t stays = ~0U;

  RowPort() = default;
  RowPort(const RowPort&) = delete;
  RowPort& operator=(const RowPort&) = delete;
  virtual ~RowPort() = default;

  /// In the current group.
  virtual std::uint64_t rows() const = 0;

  /// Of about `wanted` rows, spread evenly over the current group.
  virtual BucketCounts sample(const Route& route, std::uint64_t wanted) = 0;

  /// Of the terms of all groups.
  virtual BucketCounts count(const PriorityDigit& digit, std::span<const Word> tie_hash) = 0;

  /// The most lots that fit in the store's budget.
  virtual std::uint32_t most_lots() const = 0;

  /// Begins to set rows aside in `lots` lots, an equal share of the rows in each of `rounds` rounds. `route` must last
  /// until `close`.
  virtual void open(const Route& route, std::span<const std::uint32_t> lot_of_bucket, std::uint32_t lots,
                    std::uint32_t rounds) = 0;

  /// The sizes of the next round's lots. All those of the round before must have been taken.
  virtual std::vector<std::uint64_t> next_round() = 0;

  /// Moves out this round's next `lots` lots, one after the other.
  virtual void take(std::uint32_t lots, Word* to) = 0;

  /// Adds rows whose keys differ from each other and from those in the store.
  virtual void put(const Word* rows, std::uint64_t count) = 0;

  /// What was not taken stays.
  virtual void close() = 0;
};

}  // namespace coset::detail
