// A bin keeps its keys twice: as rows, and as planes that tell at once which entries meet a gate.
#pragma once

#include <coset/simulation/engine/host/bin_arrays.hpp>
#include <coset/simulation/engine/host/bin_program.hpp>
#include <coset/simulation/engine/host/page_pool.hpp>

#include <algorithm>

namespace coset::detail {

/// The terms of a bin while it goes through a window.
template <class Format>
struct BinEntries {
  using Coefficient = typename Format::Coefficient;

  /// Slicing a block of keys costs about as much as setting the bits of this many, one by one.
  static constexpr std::size_t births_per_slice = 24;

  BinArrays& arrays;
  const BinProgram& program;
  Format format;
  std::size_t entries = 0;
  std::size_t dead = 0;
  Dropped dropped = {};

  COSET_INLINE Coefficient* coefficients() const { return reinterpret_cast<Coefficient*>(arrays.coefficients.data()); }
  COSET_INLINE int words() const { return format.key_words(); }
  COSET_INLINE std::size_t y_plane() const { return 64 * static_cast<std::size_t>(words()); }
  COSET_INLINE std::size_t alive_plane() const { return y_plane() + 1; }
  COSET_INLINE Word* key(std::size_t entry) const { return arrays.keys.data() + entry * words(); }
  COSET_INLINE Plane* planes(std::size_t block) const { return arrays.planes.data() + block * (alive_plane() + 1); }
  COSET_INLINE std::size_t blocks() const { return divide_up(entries, block_rows); }

  COSET_INLINE bool make_room(std::size_t more) {
    if (entries + more > program.room) return false;
    if (entries + more > arrays.capacity || words() != arrays.key_words) arrays.reserve(entries + more, program.shape);
    return true;
  }

  COSET_INLINE bool load(std::span<Page* const> chains, const PagePool& pool) {
    for (const Page* page : chains) {
      for (; page != nullptr; page = page->next) {
        if (page->next != nullptr) prefetch_page(page->next, pool);
        const std::size_t rows = page->rows;
        if (!make_room(rows)) return false;
        Word* const keys = key(entries);
        Word* const hashes = arrays.hashes.data() + entries;
        Coefficient* const held = coefficients() + entries;
        const Word* row = page->words();
        for (std::size_t i = 0; i < rows; ++i, row += format.row_words()) {
          hashes[i] = linear_hash(row, words());
          held[i] = format.coefficient(row);
          copy_words(row, words(), keys + i * words());
        }
        entries += rows;
      }
    }
    index_all();
    return true;
  }

  /// Makes the planes of keys afresh for the blocks that hold entry `first` and those after it.
  COSET_INLINE void slice_from(std::size_t first) {
    std::fill(key(entries), key(blocks() * block_rows), 0);
    for (std::size_t block = first / block_rows; block < blocks(); ++block) {
      Plane* const plane = planes(block);
      slice_block(key(block * block_rows), words(), words(), plane);
      Plane odd_y{};
      for (std::size_t bit = 0; bit < y_plane(); bit += 2) odd_y.lanes ^= plane[bit].lanes & plane[bit + 1].lanes;
      plane[y_plane()] = odd_y;
    }
  }

  /// Marks the entries from `first` on as alive, and the rest of their last block as not.
  COSET_INLINE void mark_alive_from(std::size_t first) {
    const auto below = [](std::size_t end, std::size_t base) {
      return end <= base ? 0 : end - base >= 64 ? ~Word{0} : (Word{1} << (end - base)) - 1;
    };
    for (std::size_t base = first / 64 * 64; base < blocks() * block_rows; base += 64) {
      Word& alive = planes(base / block_rows)[alive_plane()].word(base % block_rows);
      alive = (alive | ~below(first, base)) & below(entries, base);
    }
  }

  COSET_INLINE void index_all() {
    slice_from(0);
    mark_alive_from(0);
  }

  /// Whether the keys of two entries differ by just these bits.
  COSET_INLINE bool differ_by(std::size_t entry, std::size_t other, const Word* bits) const {
    Word differ = 0;
    for (int w = 0; w < words(); ++w) differ |= key(entry)[w] ^ key(other)[w] ^ bits[w];
    return differ == 0;
  }

  COSET_INLINE void bury(std::size_t entry) {
    planes(entry / block_rows)[alive_plane()].word(entry % block_rows) ^= Word{1} << entry % 64;
    ++dead;
  }

  COSET_INLINE bool drops_for_weight(const Word* key, Coefficient coefficient) {
    int weight = 0;
    for (int w = 0; w < words(); ++w) weight += word_weight(key[w]);
    NormTally heavy;
    const bool drops = program.truncation.drops_for_weight(weight, coefficient, heavy);
    dropped.heavy += heavy.sums();
    return drops;
  }

  /// Enters the entries from `first` on into the planes. A few go in bit by bit, and only where a later gate looks.
  COSET_INLINE void index_births(std::size_t first, const Word* read_later) {
    mark_alive_from(first);
    if (entries - first >= births_per_slice) return slice_from(first);
    for (std::size_t entry = first; entry < entries; ++entry) {
      Plane* const plane = planes(entry / block_rows);
      const std::size_t row = entry % block_rows;
      const Word bit = Word{1} << entry % 64;
      if (row == 0) std::fill_n(plane, alive_plane(), Plane{});
      for (int w = 0; w < words(); ++w) {
        for_each_bit(key(entry)[w] & read_later[w], [&](int set) { plane[64 * w + set].word(row) |= bit; });
      }
      plane[y_plane()].word(row) |= has_odd_y(key(entry), words()) ? bit : 0;
    }
  }

  template <class Visit>
  COSET_INLINE void for_each_live_entry(Visit&& visit) {
    for (std::size_t base = 0; base < entries; base += 64) {
      for_each_bit(planes(base / block_rows)[alive_plane()].word(base % block_rows),
                   [&](int bit) { visit(base + bit); });
    }
  }

  COSET_INLINE void compact() {
    std::size_t kept = 0;
    for_each_live_entry([&](std::size_t entry) {
      for (int w = 0; w < words(); ++w) key(kept)[w] = key(entry)[w];
      arrays.hashes[kept] = arrays.hashes[entry];
      coefficients()[kept++] = coefficients()[entry];
    });
    entries = kept;
    dead = 0;
    index_all();
  }

  COSET_INLINE void write(PageWriter& out, PagePool::Cache& pages) {
    const Word* const keys = key(0);
    const Coefficient* const held = coefficients();
    for_each_live_entry([&](std::size_t entry) {
      Word* const row = out.append(format.row_words(), pages);
      copy_words(keys + entry * words(), words(), row);
      format.set_coefficient(row, held[entry]);
    });
  }
};

}  // namespace coset::detail
