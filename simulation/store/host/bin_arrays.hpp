#pragma once

#include <coset/simulation/store/host/host_execution.hpp>
#include <coset/simulation/store/host/loops/bit_planes.hpp>
#include <coset/simulation/store/host/loops/loops.hpp>
#include <coset/simulation/store/memory_budget.hpp>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace coset::detail {

/// The budget has no room for a bin to grow.
struct BinTooLarge : BudgetReached {};

/// The memory of a Bin. All arrays lie in one view, and each starts on a cache line.
struct BinArrays {
  /// The logarithm of the number of slots for the blocks of a matrix: many while that spares collisions and stays in
  /// cache.
  static int block_slot_bits(std::size_t meetings) {
    return static_cast<int>(std::bit_width(meetings)) + (meetings < 16384 ? 2 : 1);
  }

  static std::size_t bytes_per_entry(RowShape shape);

  /// Makes room for at least `entries`. If the shape is the same, it keeps all contents but the planes of keys. Throws
  /// BinTooLarge.
  void reserve(std::size_t entries, RowShape shape);

  /// Gives up all memory.
  void release();

  /// Room for one of two sets.
  EntrySet set(int which) { return {runs[which].data(), run_bits[which].data()}; }

  MemoryBudget* budget;
  HostExecution::Allocate allocate;
  bool is_guided = false;
  MemoryBudget::Claim claim = {};
  HostBytes memory = {};
  std::size_t bytes = 0;
  /// The arrays can grow to this many entries, with keys of this width, and stay in the same view.
  std::size_t most_rows = 0;
  int most_key_words = 0;
  /// Earlier views, which wait here until the pass is over. The system already has their pages back.
  std::vector<HostBytes> outgrown = {};
  std::size_t capacity = 0;
  std::size_t plane_words = 0;
  int key_words = 0;

  // By entry. One that has died keeps its place, with a coefficient of zero, until the bin is compacted. A coefficient
  // may take several doubles.
  std::span<Word> keys = {};
  std::span<double> coefficients = {};
  std::span<std::uint32_t> hashes = {};  ///< see BinLoops::hash
  std::span<Guide> guides = {};          ///< empty unless `is_guided`
  std::span<std::uint8_t> marks = {};    ///< all 0 between gates

  // The KeyTable.
  std::span<std::uint32_t> heads = {};
  std::span<std::uint32_t> next = {};

  // Planes, which have a bit for each entry.
  std::span<Word> key_planes = {};
  std::span<Word> odd_y = {};
  std::span<Word> alive = {};
  std::span<Word> meets = {};    ///< the current gate
  std::span<Word> mirrors = {};  ///< see it mirrored

  // Scratch for one gate.
  std::array<std::span<std::uint32_t>, 2> runs = {};
  std::array<std::span<Word>, 2> run_bits = {};
  std::span<Word> passing = {};
  std::array<std::span<std::uint32_t>, 4> lists = {};
  std::array<std::span<double>, 3> values = {};
  std::span<std::uint32_t> block_slots = {};
};

}  // namespace coset::detail
