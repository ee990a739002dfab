#pragma once

#include <coset/simulation/engine/host/bit_planes.hpp>
#include <coset/simulation/engine/memory_budget.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace coset::detail {

/// The memory of a Bin.
struct BinArrays {
  /// Loops may run this far past the last meeting.
  static constexpr std::size_t padding = 8;

  /// The logarithm of the number of slots for pairing: many while that spares collisions and stays in cache.
  static int slot_bits(std::size_t meetings) {
    return static_cast<int>(std::bit_width(meetings)) + (meetings < 16384 ? 2 : 1);
  }

  static std::size_t bytes_per_entry(RowShape shape);

  /// Makes room for at least `entries`, and keeps the contents if the shape is the same. Throws BudgetReached.
  void reserve(std::size_t entries, RowShape shape);

  MemoryBudget* budget;
  MemoryBudget::Claim claim = {};
  std::size_t capacity = 0;
  int key_words = 0;

  // By entry. One that has died keeps its place until the bin is compacted. A coefficient may take several doubles.
  std::vector<Word> keys = {};
  std::vector<double> coefficients = {};
  std::vector<Word> hashes = {};
  std::vector<Plane> planes = {};  ///< for each block of entries: those of its keys, of y mod 2, and of being alive

  // By block of entries, for one gate.
  std::vector<Plane> meets = {};
  std::vector<Plane> negates = {};

  // By meeting, which is a live entry at a gate that can change it. They count from 1.
  std::vector<std::uint32_t> meetings = {};
  std::vector<Word> pair_hashes = {};
  std::vector<double> own = {};
  std::vector<double> partner = {};
  std::vector<std::uint32_t> slots = {};
  std::vector<std::uint32_t> first_list = {};
  std::vector<std::uint32_t> second_list = {};
};

}  // namespace coset::detail
