#pragma once

#include <coset/simulation/engine/host/bit_planes.hpp>
#include <coset/simulation/engine/host/loops/loops.hpp>
#include <coset/simulation/engine/memory_budget.hpp>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <new>
#include <vector>

namespace coset::detail {

/// Starts arrays on a cache line, so that no vector of a run lies across two.
template <class Item>
struct LineAllocator {
  using value_type = Item;
  static constexpr std::align_val_t line{64};

  Item* allocate(std::size_t count) { return static_cast<Item*>(::operator new(count * sizeof(Item), line)); }
  void deallocate(Item* items, std::size_t /*count*/) { ::operator delete(items, line); }
  friend bool operator==(LineAllocator, LineAllocator) = default;
};

/// The budget has no room for a bin to grow.
struct BinTooLarge : BudgetReached {};

/// The memory of a Bin.
struct BinArrays {
  template <class Item>
  using Array = std::vector<Item, LineAllocator<Item>>;

  /// The logarithm of the number of slots for the blocks of a matrix: many while that spares collisions and stays in
  /// cache.
  static int block_slot_bits(std::size_t meetings) {
    return static_cast<int>(std::bit_width(meetings)) + (meetings < 16384 ? 2 : 1);
  }

  static std::size_t bytes_per_entry(RowShape shape);

  /// Makes room for at least `entries`. If the shape is the same, it keeps all contents but the planes of keys. Throws
  /// BinTooLarge.
  void reserve(std::size_t entries, RowShape shape);

  /// Room for one of two sets.
  EntrySet set(int which) { return {runs[which].data(), run_bits[which].data()}; }

  MemoryBudget* budget;
  MemoryBudget::Claim claim = {};
  std::size_t capacity = 0;
  std::size_t plane_words = 0;
  int key_words = 0;

  // By entry. One that has died keeps its place, with a coefficient of zero, until the bin is compacted. A coefficient
  // may take several doubles.
  Array<Word> keys = {};
  Array<double> coefficients = {};
  Array<std::uint32_t> hashes = {};  ///< see BinLoops::hash
  Array<std::uint8_t> marks = {};    ///< all 0 between gates

  // The KeyTable.
  Array<std::uint32_t> heads = {};
  Array<std::uint32_t> next = {};

  // Planes, which have a bit for each entry.
  Array<Word> key_planes = {};
  Array<Word> odd_y = {};
  Array<Word> alive = {};
  Array<Word> meets = {};    ///< the current gate
  Array<Word> mirrors = {};  ///< see it mirrored

  // Scratch for one gate.
  std::array<Array<std::uint32_t>, 2> runs = {};
  std::array<Array<Word>, 2> run_bits = {};
  Array<Word> passing = {};
  std::array<Array<std::uint32_t>, 4> lists = {};
  std::array<Array<double>, 3> values = {};
  Array<std::uint32_t> block_slots = {};
};

}  // namespace coset::detail
