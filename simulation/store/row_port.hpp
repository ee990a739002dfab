// Which rank a row belongs on, and how rows leave and enter a back end's store to get there. store/host/host_port.cpp
// and store/tiled/tiled_port.hpp implement the port.
#pragma once

#include <coset/simulation/terms/row.hpp>
#include <coset/simulation/terms/row_queries.hpp>

#include <bit>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace coset::detail {

/// Shares out keys among ranks. A key's cell is a GF(2)-linear hash of it, so multiplying by a string moves every key's
/// cell by the same XOR. Each rank owns a range of cells. Widening a key does not change its cell.
class KeyOwners {
 public:
  /// If the number of ranks is a power of two, each has one cell, so that as many products as possible stay on their
  /// rank.
  explicit KeyOwners(int ranks = 1)
      : ranks_(static_cast<std::uint32_t>(ranks)),
        cell_bits_(static_cast<int>(std::bit_width(ranks_ - 1)) + (std::has_single_bit(ranks_) ? 0 : spare_bits)) {}

  COSET_INLINE std::uint32_t ranks() const { return ranks_; }

  COSET_INLINE std::uint32_t cell(const Word* key, int key_words) const {
    Word hash = 0;
    for (int w = key_words - 1; w >= 0; --w) hash = extend_linear_hash(hash, key[w]);
    for (int round = 0; round < 4; ++round) hash = extend_linear_hash(hash, 0);
    return static_cast<std::uint32_t>(hash >> 32 >> (32 - cell_bits_));
  }

  COSET_INLINE std::uint32_t owner_of_cell(std::uint32_t cell) const {
    return static_cast<std::uint32_t>(std::uint64_t{cell} * ranks_ >> cell_bits_);
  }

  COSET_INLINE std::uint32_t owner(const Word* key, int key_words) const { return owner_of_cell(cell(key, key_words)); }

 private:
  /// Otherwise there are this many more bits, so that the ranges of the ranks differ by a 32nd at most.
  static constexpr int spare_bits = 5;

  std::uint32_t ranks_;
  int cell_bits_;
};

struct Window;

/// Picks one digit out of the Priority of those terms whose higher digits equal `known`.
struct PriorityDigit {
  static constexpr int bits = 12;
  static constexpr std::uint32_t values = 1U << bits;

  Priority known{};
  Priority known_bits{};
  bool is_of_tie = false;
  int shift = 64 - bits;

  /// Returns the row's digit, or `values` if its higher digits differ.
  COSET_INLINE std::uint32_t of(RowShape shape, const Word* row, const Word* tie_hash) const {
    Word word = bit_cast<Word>(magnitude(shape.value(row)));
    if ((word & known_bits.magnitude) != known.magnitude) return values;
    if (is_of_tie) word = priority_of(shape, row, tie_hash).tie;
    if (is_of_tie && (word & known_bits.tie) != known.tie) return values;
    return static_cast<std::uint32_t>(word >> shift) & (values - 1);
  }
};

/// A way to put rows into buckets, which is the same on all ranks that have the same kind of store. With neither a
/// window nor bits, a row's bucket is the rank that owns its key.
struct Route {
  /// Whole classes of this window go to a bucket, and rows that meet none of its gates to none. It must have no noise.
  const Window* window = nullptr;
  std::uint64_t seed = 0;
  std::uint32_t buckets = 1;
  /// This is a mask of the width of a key. Rows that agree in its bits go to one bucket.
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
  /// This stands in for the batch of a bucket whose rows stay.
  static constexpr std::uint32_t stays = ~0U;

  virtual ~RowPort() = default;

  /// The number of rows in the current group.
  virtual std::uint64_t rows() const = 0;

  /// Counts about `wanted` rows by bucket. They are spread evenly over the current group.
  virtual BucketCounts sample(const Route& route, std::uint64_t wanted) = 0;

  /// Counts the terms of all groups by the value of one digit.
  virtual BucketCounts count(const PriorityDigit& digit, std::span<const Word> tie_hash) = 0;

  /// The most batches that fit in the store's budget.
  virtual std::uint32_t most_batches() const = 0;

  /// Begins to set rows aside in `batches` batches, an equal share of the rows in each of `rounds` rounds. `route` must
  /// last until `close`.
  virtual void open(const Route& route, std::span<const std::uint32_t> batch_of_bucket, std::uint32_t batches,
                    std::uint32_t rounds) = 0;

  /// Begins the next round, and returns the sizes of its batches. All those of the round before must have been taken.
  virtual std::vector<std::uint64_t> next_round() = 0;

  /// Moves out this round's next `batches` batches, one after the other.
  virtual void take(std::uint32_t batches, Word* to) = 0;

  /// Adds rows whose keys differ from each other and from those in the store.
  virtual void put(const Word* rows, std::uint64_t count) = 0;

  /// Ends the exchange. Rows that were not taken stay in the store.
  virtual void close() = 0;
};

}  // namespace coset::detail
