// A bin keeps its keys twice: as rows, and as planes that tell at once which entries meet a gate. Each gate is then a
// few long loops over its meetings, with no branch that depends on the data.

#include <coset/simulation/engine/host/bin.hpp>
#include <coset/simulation/engine/host/vector_dispatch.hpp>

#include <algorithm>
#include <bit>

namespace coset::detail {
namespace {

/// Loops may run this far past the last meeting.
constexpr std::size_t padding = 8;
/// Slicing a block of keys costs about as much as setting the bits of this many, one by one.
constexpr std::size_t births_per_slice = 24;
constexpr std::size_t least_compacted_entries = 1024;

/// The logarithm of the number of slots for pairing: many while that spares collisions and stays in cache.
int slot_bits(std::size_t meetings) { return static_cast<int>(std::bit_width(meetings)) + (meetings < 16384 ? 2 : 1); }

}  // namespace

BinProgram::BinProgram(const Window& window, int key_words, const Truncation& truncation, std::size_t room)
    : key_words(key_words),
      truncation(truncation),
      room(room),
      generators(window.gates.size() * key_words),
      read_later(generators.size()) {
  for (const WindowGate& gate : window.gates) {
    Word* const generator = &generators[gates.size() * key_words];
    gate.write_key(generator);
    const auto add_reads = [&](Bit part) {
      for (const Bit bit : gate.bits) {
        if (bit % 2 != part) reads.push_back(bit ^ 1);
      }
      return static_cast<std::uint32_t>(reads.size());
    };
    const auto begin = static_cast<std::uint32_t>(reads.size());
    gates.push_back(
        {gate.turn, gate.flips_y_parity, linear_hash(generator, key_words), begin, add_reads(0), add_reads(1)});
  }
  for (std::size_t at = generators.size(); at-- > static_cast<std::size_t>(key_words);) {
    read_later[at - key_words] = read_later[at] | (generators[at] & x_bits) << 1 | (generators[at] >> 1 & x_bits);
  }
}

template <class Format>
class Bin::Kernel {
 public:
  using Coefficient = typename Format::Coefficient;

  COSET_INLINE Kernel(Bin& bin, const BinProgram& program, Format format)
      : bin_(bin), program_(program), format_(format) {}

  COSET_INLINE bool run(std::span<Page* const> chains, PageWriter& out, PagePool::Cache& pages, Yield& yield) {
    if (!load(chains, pages.pool())) return false;
    std::size_t most_entries = entries_;
    for (std::size_t gate = 0; gate < program_.gates.size(); ++gate) {
      if (!apply(gate, yield.support.data())) return false;
      most_entries = std::max(most_entries, entries_);
      if (2 * dead_ > entries_ && entries_ > least_compacted_entries) compact();
    }
    write(out, pages);
    yield.dropped += dropped_;
    yield.entries += most_entries;
    return true;
  }

 private:
  COSET_INLINE int words() const { return format_.key_words(); }
  COSET_INLINE std::size_t y_plane() const { return 64 * static_cast<std::size_t>(words()); }
  COSET_INLINE std::size_t alive_plane() const { return y_plane() + 1; }
  COSET_INLINE Word* key(std::size_t entry) const { return bin_.keys_.data() + entry * words(); }
  COSET_INLINE Plane* planes(std::size_t block) const { return bin_.planes_.data() + block * (alive_plane() + 1); }
  COSET_INLINE std::size_t blocks() const { return divide_up(entries_, block_rows); }

  COSET_INLINE bool make_room(std::size_t more) {
    if (entries_ + more > program_.room) return false;
    if (entries_ + more > bin_.capacity_ || words() != bin_.key_words_) bin_.reserve(entries_ + more, words());
    return true;
  }

  COSET_INLINE bool load(std::span<Page* const> chains, const PagePool& pool) {
    for (const Page* page : chains) {
      for (; page != nullptr; page = page->next) {
        if (page->next != nullptr) prefetch_page(page->next, pool);
        const std::size_t rows = page->rows;
        if (!make_room(rows)) return false;
        Word* const keys = key(entries_);
        Word* const hashes = bin_.hashes_.data() + entries_;
        Coefficient* const coefficients = bin_.coefficients_.data() + entries_;
        const Word* row = page->words();
        for (std::size_t i = 0; i < rows; ++i, row += format_.row_words()) {
          hashes[i] = linear_hash(row, words());
          coefficients[i] = format_.coefficient(row);
          copy_words(row, words(), keys + i * words());
        }
        entries_ += rows;
      }
    }
    index_all();
    return true;
  }

  /// Makes the planes of keys afresh for the blocks that hold entry `first` and those after it.
  COSET_INLINE void slice_from(std::size_t first) {
    std::fill(key(entries_), key(blocks() * block_rows), 0);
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
      alive = (alive | ~below(first, base)) & below(entries_, base);
    }
  }

  COSET_INLINE void index_all() {
    slice_from(0);
    mark_alive_from(0);
  }

  COSET_INLINE bool apply(std::size_t gate, Word* support) {
    const BinProgram::Gate& details = program_.gates[gate];
    const Word* const generator = program_.generators.data() + gate * words();
    const std::size_t meetings = find_meetings(details);
    if (meetings == 0) return true;
    if (!share_with_partners(pair_up<false>(meetings, details.hash, generator), generator)) {
      share_with_partners(pair_up<true>(meetings, details.hash, generator), generator);
    }
    turn(meetings, details.turn);
    const std::size_t births = write_back(meetings);
    if (births == 0) return true;
    if (!make_room(births)) return false;
    const std::size_t first_born = entries_;
    give_birth(births, details.hash, generator, support);
    index_births(first_born, program_.read_later.data() + gate * words());
    return true;
  }

  COSET_INLINE std::size_t find_meetings(const BinProgram::Gate gate) {
    const Bit* const reads = program_.reads.data();
    const std::size_t block_count = blocks();
    Plane* const meets = bin_.meets_.data();
    Plane* const negates = bin_.negates_.data();
    std::uint32_t* const busy = bin_.first_list_.data();  // runs of 64 entries with a meeting
    std::size_t busy_count = 0;
    const Word y_mask = gate.flips_y_parity ? ~Word{0} : 0;
    const Plane* plane = planes(0);
    for (std::size_t block = 0; block < block_count; ++block, plane += alive_plane() + 1) {
      Plane odd{};
      std::uint32_t read = gate.reads_begin;
      for (; read < gate.x_reads_end; ++read) odd.lanes ^= plane[reads[read]].lanes;
      negates[block].lanes = odd.lanes ^ (plane[y_plane()].lanes & y_mask);
      for (; read < gate.reads_end; ++read) odd.lanes ^= plane[reads[read]].lanes;
      meets[block].lanes = odd.lanes & plane[alive_plane()].lanes;
    }
    const auto* const meet_words = reinterpret_cast<const Word*>(meets);
    const auto* const negate_words = reinterpret_cast<const Word*>(negates);
    for (std::uint32_t run = 0; run < 4 * block_count; ++run) {
      busy[busy_count] = run;
      busy_count += meet_words[run] != 0 ? 1 : 0;
    }

    // Writing four at a time, needed or not, keeps the branch predictable.
    std::uint32_t* const first = bin_.meetings_.data() + 1;
    std::uint32_t* end = first;
    for (std::size_t i = 0; i < busy_count; ++i) {
      const std::uint32_t run = busy[i];
      const Word negated = negate_words[run];
      Word left = meet_words[run];
      std::uint32_t* at = end;
      end += popcount(left);
      do {
#pragma GCC unroll 4
        for (int turn = 0; turn < 4; ++turn, left &= left - 1) {
          const int bit = std::countr_zero(left);
          *at++ = 128 * run + 2 * bit + static_cast<std::uint32_t>(negated >> (bit & 63) & 1);
        }
      } while (left != 0);
    }
    return end - first;
  }

  COSET_INLINE bool are_partners(std::uint32_t meeting, std::uint32_t other, const Word* generator) const {
    const Word* const a = key(bin_.meetings_[meeting] / 2);
    const Word* const b = key(bin_.meetings_[other] / 2);
    Word differ = 0;
    for (int w = 0; w < words(); ++w) differ |= a[w] ^ b[w] ^ generator[w];
    return differ == 0;
  }

  /// Lists the pairs of partners among the meetings, and returns their number. Partners see opposite signs, so the hash
  /// of the one that sees a plus names the pair. Unless it `ComparesKeys`, a pair may be false.
  template <bool ComparesKeys>
  COSET_INLINE std::size_t pair_up(std::size_t count, Word generator_hash, const Word* generator) {
    const std::uint32_t* const meetings = bin_.meetings_.data();
    const Word* const hashes = bin_.hashes_.data();
    const Coefficient* const coefficients = bin_.coefficients_.data();
    Word* const pair_hashes = bin_.pair_hashes_.data();
    Coefficient* const own = bin_.own_.data();
    std::uint32_t* const slots = bin_.slots_.data();
    std::uint32_t* const later = bin_.first_list_.data();
    std::uint32_t* const earlier = bin_.second_list_.data();
    const int shift = 64 - slot_bits(count);
    const std::size_t last_slot = ~Word{0} >> shift;
    std::fill_n(slots, last_slot + 1, 0);
    std::fill_n(bin_.partner_.data() + 1, count + padding, Coefficient{});
    std::fill_n(own + 1 + count, padding, Coefficient{});

    std::size_t pairs = 0;
    for (std::uint32_t meeting = 1; meeting <= count; ++meeting) {
      const std::uint32_t entry = meetings[meeting] / 2;
      const Word hash = hashes[entry] ^ (generator_hash & (0 - Word{meetings[meeting] & 1}));
      own[meeting] = coefficients[entry];
      pair_hashes[meeting] = pair_hashes[0] = hash;  // an empty slot holds 0, and ends the search as a match does
      std::size_t slot = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15 >> shift;
      std::uint32_t found = slots[slot];
      while (pair_hashes[found] != hash || (ComparesKeys && found != 0 && !are_partners(meeting, found, generator)))
          [[unlikely]] {
        slot = (slot + 1) & last_slot;
        found = slots[slot];
      }
      slots[slot] = meeting;
      later[pairs] = meeting;
      earlier[pairs] = found;
      pairs += found != 0 ? 1 : 0;
    }
    return pairs;
  }

  /// Gives each side of each pair the other's coefficient. Returns whether all pairs are true.
  COSET_INLINE bool share_with_partners(std::size_t pairs, const Word* generator) {
    const std::uint32_t* const later = bin_.first_list_.data();
    const std::uint32_t* const earlier = bin_.second_list_.data();
    const Coefficient* const own = bin_.own_.data();
    Coefficient* const partner = bin_.partner_.data();
    bool all_true = true;
    for (std::size_t pair = 0; pair < pairs; ++pair) {
      partner[later[pair]] = own[earlier[pair]];
      partner[earlier[pair]] = own[later[pair]];
      if (Format::fixed_words != 1) all_true &= are_partners(later[pair], earlier[pair], generator);
    }
    return all_true;
  }

  /// Replaces `own` by the new coefficient, and `partner` by that of the partner if it is born now.
  COSET_INLINE void turn(std::size_t count, const Turn rotation) {
    const std::uint32_t* __restrict__ const meetings = bin_.meetings_.data() + 1;
    Coefficient* __restrict__ const own = bin_.own_.data() + 1;
    Coefficient* __restrict__ const partner = bin_.partner_.data() + 1;
    const Truncation truncation = program_.truncation;
    const std::size_t padded = divide_up(count, padding) * padding;
    for (std::size_t first = 0; first < padded; first += NormTally::capacity / 2) {
      NormTally small;
      const std::size_t end = std::min<std::size_t>(padded, first + NormTally::capacity / 2);
      for (std::size_t i = first; i < end; ++i) {
        const Turn seen{rotation.cos, (meetings[i] & 1) != 0 ? -rotation.sin : rotation.sin};
        const Coefficient passed = seen.passed(own[i], partner[i]);
        own[i] = truncation.cut(seen.kept(own[i], partner[i]), small);
        partner[i] = truncation.cut(is_gone(partner[i]) ? passed : Coefficient{}, small);
      }
      dropped_.small += small.sums();
    }
  }

  /// Stores the new coefficients, buries the dead, and lists the meetings that give birth. Returns their number.
  COSET_INLINE std::size_t write_back(std::size_t count) {
    const std::uint32_t* const meetings = bin_.meetings_.data();
    const Coefficient* const own = bin_.own_.data();
    const Coefficient* const born = bin_.partner_.data();
    Coefficient* const coefficients = bin_.coefficients_.data();
    std::uint32_t* const parents = bin_.first_list_.data();
    std::uint32_t* const dead = bin_.second_list_.data();
    std::size_t births = 0;
    std::size_t deaths = 0;
    for (std::uint32_t meeting = 1; meeting <= count; ++meeting) {
      const std::uint32_t entry = meetings[meeting] / 2;
      coefficients[entry] = own[meeting];
      dead[deaths] = entry;
      deaths += is_gone(own[meeting]) ? 1 : 0;
      parents[births] = meeting;
      births += is_gone(born[meeting]) ? 0 : 1;
    }
    Plane* const alive = planes(0) + alive_plane();
    for (std::size_t i = 0; i < deaths; ++i) {
      alive[dead[i] / block_rows * (alive_plane() + 1)].word(dead[i] % block_rows) ^= Word{1} << dead[i] % 64;
    }
    dead_ += deaths;
    return births;
  }

  COSET_INLINE void give_birth(std::size_t births, Word generator_hash, const Word* __restrict__ generator,
                               Word* support) {
    const std::uint32_t* const meetings = bin_.meetings_.data();
    const std::uint32_t* const parents = bin_.first_list_.data();
    const Coefficient* const born = bin_.partner_.data();
    Coefficient* const coefficients = bin_.coefficients_.data();
    Word* const hashes = bin_.hashes_.data();
    Word* const keys = key(0);
    const Truncation truncation = program_.truncation;
    std::size_t child = entries_;
    for (std::size_t i = 0; i < births; ++i) {
      const std::size_t parent = meetings[parents[i]] / 2;
      const Word* __restrict__ const from = keys + parent * words();
      Word* __restrict__ const to = keys + child * words();
      for (int w = 0; w < words(); ++w) to[w] = from[w] ^ generator[w];
      if (truncation.limits_weight() && drops_for_weight(to, born[parents[i]])) continue;
      hashes[child] = hashes[parent] ^ generator_hash;
      coefficients[child++] = born[parents[i]];
    }
    for (int w = 0; w < words() && child > entries_; ++w) support[w] |= generator[w];
    entries_ = child;
  }

  COSET_INLINE bool drops_for_weight(const Word* key, Coefficient coefficient) {
    int weight = 0;
    for (int w = 0; w < words(); ++w) weight += word_weight(key[w]);
    NormTally heavy;
    const bool drops = program_.truncation.drops_for_weight(weight, coefficient, heavy);
    dropped_.heavy += heavy.sums();
    return drops;
  }

  /// Enters the entries from `first` on into the planes. A few go in bit by bit, and only where a later gate looks.
  COSET_INLINE void index_births(std::size_t first, const Word* read_later) {
    mark_alive_from(first);
    if (entries_ - first >= births_per_slice) return slice_from(first);
    for (std::size_t entry = first; entry < entries_; ++entry) {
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
    for (std::size_t base = 0; base < entries_; base += 64) {
      for_each_bit(planes(base / block_rows)[alive_plane()].word(base % block_rows),
                   [&](int bit) { visit(base + bit); });
    }
  }

  COSET_INLINE void compact() {
    std::size_t kept = 0;
    for_each_live_entry([&](std::size_t entry) {
      for (int w = 0; w < words(); ++w) key(kept)[w] = key(entry)[w];
      bin_.hashes_[kept] = bin_.hashes_[entry];
      bin_.coefficients_[kept++] = bin_.coefficients_[entry];
    });
    entries_ = kept;
    dead_ = 0;
    index_all();
  }

  COSET_INLINE void write(PageWriter& out, PagePool::Cache& pages) {
    const Word* const keys = key(0);
    const Coefficient* const coefficients = bin_.coefficients_.data();
    for_each_live_entry([&](std::size_t entry) {
      Word* const row = out.append(format_.row_words(), pages);
      copy_words(keys + entry * words(), words(), row);
      format_.set_coefficient(row, coefficients[entry]);
    });
  }

  Bin& bin_;
  const BinProgram& program_;
  Format format_;
  std::size_t entries_ = 0;
  std::size_t dead_ = 0;
  Dropped dropped_;
};

std::size_t Bin::bytes_per_entry(int key_words) { return 2 * sizeof(Word) * key_words + 72; }

void Bin::reserve(std::size_t entries, int key_words) {
  const std::size_t blocks = divide_up(entries + entries / 2, block_rows);
  capacity_ = 0;
  claim_ = {};
  claim_ = budget_->claim(blocks * block_rows * bytes_per_entry(key_words));
  const auto resize = [](auto& array, std::size_t size) {
    array.reserve(size);
    array.resize(size);
  };
  const std::size_t capacity = blocks * block_rows;
  resize(keys_, capacity * key_words);
  resize(coefficients_, capacity);
  resize(hashes_, capacity);
  resize(planes_, blocks * (64 * key_words + 2));
  resize(meets_, blocks);
  resize(negates_, blocks);
  const std::size_t meetings = 1 + capacity + padding;
  resize(meetings_, meetings);
  resize(pair_hashes_, meetings);
  resize(own_, meetings);
  resize(partner_, meetings);
  resize(first_list_, meetings);
  resize(second_list_, meetings);
  resize(slots_, std::size_t{1} << std::max(slot_bits(capacity), slot_bits(std::min<std::size_t>(capacity, 16383))));
  capacity_ = capacity;
  key_words_ = key_words;
}

bool Bin::run(const BinProgram& program, std::span<Page* const> chains, PageWriter& out, PagePool::Cache& pages,
              Yield& yield) {
  bool fits = false;
  run_host_kernel(program.key_words, [&](auto format) __attribute__((always_inline)) {
    fits = Kernel<decltype(format)>(*this, program, format).run(chains, out, pages, yield);
  });
  return fits;
}

}  // namespace coset::detail
