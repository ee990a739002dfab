// Which rank a key belongs to when it is not with its class.
#pragma once

#include <coset/simulation/terms/row.hpp>

#include <bit>
#include <cstdint>

namespace coset::detail {

/// Shares out keys among ranks. A key's cell is a GF(2)-linear hash of it, so multiplying by a string moves every key's
/// cell by the same XOR. Each rank owns a range of cells. Widening a key does not change its cell.
class KeyOwners {
 public:
  /// With a power of two each rank has one cell, so that as many products as can be stay on their rank.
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
  /// The ranges then differ by a 32nd at most.
  static constexpr int spare_bits = 5;

  std::uint32_t ranks_;
  int cell_bits_;
};

}  // namespace coset::detail
