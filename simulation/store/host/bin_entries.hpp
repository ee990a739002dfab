// A bin keeps its keys three ways: as rows, as planes that tell at once which entries meet a gate, and in a table that
// finds partners. Planes and table catch up with new entries only when a gate needs them.
#pragma once

#include <coset/simulation/store/host/bin_arrays.hpp>
#include <coset/simulation/store/host/bin_guides.hpp>
#include <coset/simulation/store/host/bin_program.hpp>
#include <coset/simulation/store/host/page_pool.hpp>
#include <coset/simulation/store/host/tuning.hpp>

#include <algorithm>

namespace coset::detail {

/// The terms of a bin while it goes through a window.
template <class Format>
struct BinEntries {
  using Coefficient = typename Format::Coefficient;

  BinArrays& arrays;
  const BinProgram& program;
  Format format;
  std::size_t entries = 0;
  std::size_t dead = 0;
  Dropped dropped = {};
  std::size_t expected = 0;  ///< the number of entries that it is likely to grow to
  std::size_t sliced = 0;    ///< the entries that the planes of keys have
  std::size_t tabled = 0;    ///< the entries that the table has
  int slot_bits = 0;
  std::size_t seekers = 0;  ///< of partners, so far
  std::size_t finders = 0;

  COSET_INLINE Coefficient* coefficients() const { return reinterpret_cast<Coefficient*>(arrays.coefficients.data()); }
  COSET_INLINE bool is_guided() const { return !is_differential<Coefficient> && program.rule.is_guided; }
  COSET_INLINE int words() const { return format.key_words(); }
  COSET_INLINE Word* key(std::size_t entry) const { return arrays.keys.data() + entry * words(); }
  COSET_INLINE std::size_t runs() const { return divide_up<std::size_t>(entries, 64); }
  COSET_INLINE std::size_t blocks() const { return divide_up(entries, block_rows); }
  COSET_INLINE static Plane* by_blocks(std::span<Word> plane) { return reinterpret_cast<Plane*>(plane.data()); }

  COSET_INLINE bool make_room(std::size_t more) {
    if (entries + more > program.room) return false;
    if (entries + more > arrays.capacity || words() != arrays.key_words) {
      arrays.reserve(entries + more, program.shape);
      sliced = 0;
    }
    return true;
  }

  COSET_INLINE bool load(std::span<Page* const> chains, const PagePool& pool) {
    for (std::size_t chain = 0; chain < chains.size(); ++chain) {
      const Page* const next_chain = chain + 1 < chains.size() ? chains[chain + 1] : nullptr;
      for (const Page* page = chains[chain]; page != nullptr; page = page->next) {
        if (const Page* next = page->next != nullptr ? page->next : next_chain) prefetch_page(next, pool);
        const std::size_t rows = page->rows;
        if (!make_room(rows)) return false;
        Word* const keys = key(entries);
        Coefficient* const held = coefficients() + entries;
        for (std::size_t i = 0; i < rows; ++i) {
          held[i] = format.coefficient(page->words() + i * format.row_words());
          copy_words(page->words() + i * format.row_words(), words(), keys + i * words());
        }
        program.loops.hash(keys, words(), rows, arrays.hashes.data() + entries);
        entries += rows;
      }
    }
    if (is_guided()) find_guides(arrays, program, 0, entries);
    mark_alive_from(0);
    return true;
  }

  /// Marks the entries from `first` on as alive, and the rest of their last run as not.
  COSET_INLINE void mark_alive_from(std::size_t first) {
    if (first == entries) return;
    Word* const alive = arrays.alive.data();
    alive[first / 64] |= ~Word{0} << first % 64;
    std::fill(alive + first / 64 + 1, alive + runs(), ~Word{0});
    alive[runs() - 1] &= ~Word{0} >> (0 - entries) % 64;
  }

  /// The planes of keys, by blocks, with those of the bits in `wanted` and `odd_y` up to date. A later call may not
  /// want more bits. Plane b starts at block b `plane_blocks()`.
  COSET_INLINE const Plane* key_planes(const Word* wanted) {
    if (sliced < entries) {
      program.loops.slice({key(0), words(), words(), wanted, arrays.key_planes.data(), arrays.plane_words}, sliced / 64,
                          runs());
      for (std::size_t run = sliced / 64; run < runs() && program.reads_odd_y; ++run) {
        const std::uint32_t* const hashes = arrays.hashes.data() + 64 * run;
        std::uint32_t halves[2] = {};
        for (std::uint32_t i = 0; i < 32; ++i) halves[0] |= (hashes[i] & 1) << i;
        for (std::uint32_t i = 0; i < 32; ++i) halves[1] |= (hashes[32 + i] & 1) << i;
        arrays.odd_y[run] = Word{halves[1]} << 32 | halves[0];
      }
      sliced = entries;
    }
    return by_blocks(arrays.key_planes);
  }
  COSET_INLINE std::size_t plane_blocks() const { return arrays.plane_words / (block_rows / 64); }

  /// The table of all entries. Of those with one key, only the newest can be alive.
  COSET_INLINE KeyTable table() {
    if (tabled == 0 || 2 * entries > std::size_t{1} << slot_bits) {
      const std::size_t slots = host_tuning::slots_per_entry * std::max(entries, expected);
      slot_bits = std::countr_zero(std::min(std::bit_ceil(slots), arrays.heads.size()));
      std::fill_n(arrays.heads.data(), std::size_t{1} << slot_bits, 0);
      tabled = 0;
    }
    const KeyTable table{arrays.heads.data(), arrays.next.data(), slot_bits};
    const std::uint32_t* const hashes = arrays.hashes.data();
    program.loops.insert(table, hashes, tabled, entries);
    tabled = entries;
    return table;
  }

  /// The live entries in a plane, in the room of the first set.
  COSET_INLINE EntrySet live_entries_in(const Word* plane) {
    return program.loops.select({arrays.alive.data(), plane, true, runs()}, arrays.set(0));
  }

  COSET_INLINE std::size_t list_live_entries(std::uint32_t* list) {
    const EntrySet live = live_entries_in(arrays.alive.data());
    program.loops.list(live, list);
    return live.members;
  }

  /// Whether the keys of two entries differ by just these bits.
  COSET_INLINE bool differ_by(std::size_t entry, std::size_t other, const Word* bits) const {
    Word differ = 0;
    for (int w = 0; w < words(); ++w) differ |= key(entry)[w] ^ key(other)[w] ^ bits[w];
    return differ == 0;
  }

  /// Requires that the entry is alive, and that its coefficient is zero.
  COSET_INLINE void bury(std::size_t entry) {
    arrays.alive[entry / 64] ^= Word{1} << entry % 64;
    ++dead;
  }

  COSET_INLINE bool drops_string(const Word* key, Coefficient coefficient) {
    NormTally heavy;
    const bool drops = program.rule.drops_string(words(), [key](int w) { return key[w]; }, coefficient, heavy);
    dropped.heavy += heavy.sums();
    return drops;
  }

  COSET_INLINE bool is_mostly_dead() const {
    return entries > host_tuning::least_compacted_entries &&
           static_cast<double>(dead) > host_tuning::most_dead_share * static_cast<double>(entries);
  }

  COSET_INLINE void compact() {
    std::uint32_t* const live = arrays.lists[0].data();
    const std::size_t count = list_live_entries(live);
    Word* const keys = key(0);
    std::uint32_t* const hashes = arrays.hashes.data();
    Coefficient* const held = coefficients();
    for (std::size_t kept = 0; kept < count; ++kept) {
      const std::size_t entry = live[kept];
      for (int w = 0; w < words(); ++w) keys[kept * words() + w] = keys[entry * words() + w];
      hashes[kept] = hashes[entry];
      held[kept] = held[entry];
    }
    if (is_guided()) {
      for (std::size_t kept = 0; kept < count; ++kept) arrays.guides[kept] = arrays.guides[live[kept]];
    }
    entries = count;
    dead = sliced = tabled = 0;
    mark_alive_from(0);
  }

  COSET_INLINE void write(PageWriter& out, PagePool::Cache& pages) {
    const std::uint32_t* live = arrays.lists[0].data();
    const Word* const keys = key(0);
    const Coefficient* const held = coefficients();
    for (std::size_t left = list_live_entries(arrays.lists[0].data()); left > 0;) {
      const auto [rows, count] = out.append_up_to(left, format.row_words(), pages);
      for (std::size_t i = 0; i < count; ++i) {
        const std::size_t entry = live[i];
        copy_words(keys + entry * words(), words(), rows + i * format.row_words());
        format.set_coefficient(rows + i * format.row_words(), held[entry]);
      }
      live += count;
      left -= count;
    }
  }
};

}  // namespace coset::detail
