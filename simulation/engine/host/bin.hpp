#pragma once

#include <coset/simulation/engine/host/bit_planes.hpp>
#include <coset/simulation/engine/host/page_pool.hpp>
#include <coset/simulation/plan/window.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace coset::detail {

/// A window as a Bin reads it.
struct BinProgram {
  struct Gate {
    Turn turn;
    bool flips_y_parity;
    Word hash;  ///< the generator's linear hash
    /// The planes whose XOR tells which keys anticommute lie in `reads`, those of X bits first.
    std::uint32_t reads_begin, x_reads_end, reads_end;
  };

  BinProgram(const Window& window, int key_words, const Truncation& truncation, std::size_t room);

  int key_words;
  Truncation truncation;
  std::size_t room;  ///< the most entries that a bin may grow to
  std::vector<Gate> gates;
  std::vector<Bit> reads;
  std::vector<Word> generators;  ///< a key for each gate
  std::vector<Word> read_later;  ///< for each gate, a key with the bits that later gates read
};

/// One thread's scratch for taking some whole classes through a window.
class Bin {
 public:
  /// What bins have yielded since it was last cleared.
  struct Yield {
    Dropped dropped;
    std::uint64_t entries = 0;  ///< the most that each bin held, summed
    std::vector<Word> support;  ///< of the terms that were born
  };

  explicit Bin(MemoryBudget& budget) : budget_(&budget) {}

  static std::size_t bytes_per_entry(int key_words);

  /// Takes the rows of some chains of pages through the window and writes the result to `out`. Returns false, having
  /// written and counted nothing, if they outgrow the room. Throws BudgetReached.
  bool run(const BinProgram& program, std::span<Page* const> chains, PageWriter& out, PagePool::Cache& pages,
           Yield& yield);

 private:
  template <class Format>
  class Kernel;

  void reserve(std::size_t entries, int key_words);

  MemoryBudget* budget_;
  MemoryBudget::Claim claim_;
  std::size_t capacity_ = 0;
  int key_words_ = 0;

  // By entry. One that has died keeps its place until the bin is compacted.
  std::vector<Word> keys_;
  std::vector<double> coefficients_;
  std::vector<Word> hashes_;
  std::vector<Plane> planes_;  // for each block of entries: the planes of its keys, of y mod 2, and of being alive

  // By block of entries, for one gate.
  std::vector<Plane> meets_;
  std::vector<Plane> negates_;

  // By meeting, which is a live entry at a gate that it anticommutes with. They count from 1.
  std::vector<std::uint32_t> meetings_;  // 2 entry + whether it sees the sine negated
  std::vector<Word> pair_hashes_;
  std::vector<double> own_;
  std::vector<double> partner_;
  std::vector<std::uint32_t> slots_;
  std::vector<std::uint32_t> first_list_;
  std::vector<std::uint32_t> second_list_;
};

}  // namespace coset::detail
