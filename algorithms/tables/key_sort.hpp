// The first half of the sort method: packs the keys, sorts the rows by them, and marks where groups start.
#pragma once

#include <coset/algorithms/dispatch/sorter.hpp>
#include <coset/algorithms/tables/grouping.hpp>
#include <coset/core/arena.hpp>
#include <coset/core/launch.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

namespace coset::detail::tables {

/// The rows that are sorted. If only the device knows the table's row count, all of its capacity is sorted. The padding
/// after the real rows gets the greatest key, so the stable sort leaves it at the end.
struct RowSpan {
  std::size_t all = 0;
  const std::uint64_t* real_on_device = nullptr;  ///< null if all are real

  [[nodiscard]] COSET_INLINE std::size_t real() const { return real_on_device != nullptr ? *real_on_device : all; }
};

/// Puts some fields into one word of each row's key.
template <class Key>
struct PackKeys {
  static constexpr int most_fields = 4;

  struct Source {
    Cells cells;
    Word least = 0;
    int shift = 0;
  };

  RowSpan span;
  const Word* order;  ///< the row at each position, or null for the table's order
  Key* packed;
  bool adds = false;  ///< whether `packed` already holds other fields
  int count = 0;
  Source fields[most_fields] = {};

  COSET_INLINE void operator()(std::size_t position) const {
    Word word = ~Word{0};
    if (position < span.real()) {
      const std::size_t row = order != nullptr ? order[position] : position;
      word = adds ? packed[position] : 0;
      COSET_UNROLL
      for (int i = 0; i < most_fields; ++i) {
        if (i < count) word |= (fields[i].cells.code(row) - fields[i].least) << fields[i].shift;
      }
    }
    packed[position] = static_cast<Key>(word);
  }
};

/// Makes what moves with the keys: the words of a column, or without one the row numbers.
struct MakePayload {
  RowSpan span;
  Cells values;
  Word* payload;

  COSET_INLINE void operator()(std::size_t row) const {
    payload[row] = values.data != nullptr && row < span.real() ? values.word(row) : row;
  }
};

/// Sets a bit for each position whose key differs from the one before it, and for the first that is not real.
template <class Key>
struct MarkStarts {
  RowSpan span;
  const Key* keys;
  std::uint8_t* starts;
  bool adds;

  COSET_INLINE void operator()(std::size_t byte) const {
    const std::size_t first = 8 * byte;
    const std::size_t real = span.real();
    unsigned bits = (adds ? starts[byte] : 0U) | (byte == 0 ? 1U : 0U) | (real / 8 == byte ? 1U << (real % 8) : 0U);
    Key previous = keys[byte == 0 ? 0 : first - 1];
    COSET_UNROLL
    for (int i = 0; i < 8; ++i) {
      const Key key = keys[lesser(first + i, span.all - 1)];
      bits |= (key != previous ? 1U : 0U) << i;
      previous = key;
    }
    starts[byte] = static_cast<std::uint8_t>(bits);
  }
};

/// What a KeySort leaves, for each position in key order.
struct SortedRows {
  Cells keys;  ///< word 0 of the packed key
  Word* payload = nullptr;
  std::uint8_t* starts = nullptr;  ///< bit i % 8 of byte i / 8 says whether a group starts at i

  SortedRows(Arena& arena, std::size_t rows)
      : keys{arena.take<Word>(rows)},
        payload(arena.take<Word>(rows)),
        starts(arena.take<std::uint8_t>(divide_up<std::size_t>(rows, 8))) {}
};

/// `Key` holds one word of the packed key. Keys of several words are sorted by each in turn, from the last.
template <class Space, class Key>
class KeySort {
 public:
  KeySort(Arena& arena, const Space& space, RowSpan span, bool inspect_keys)
      : space_(space),
        span_(span),
        packed_(arena.take<Key>(span.all)),
        payload_(arena.take<Word>(span.all)),
        sorter_(arena, space, span.all, inspect_keys) {}

  /// The payload is the words of `carried`, or if that is null the row numbers, as it must be for several words.
  void run(const std::vector<Cells>& keys, const KeyPacking& packing, Cells carried, SortedRows& sorted) const {
    const int words = static_cast<int>(packing.word_bits.size());
    Key* const sorted_keys = static_cast<Key*>(sorted.keys.data);
    sorted.keys.type = column_type_of<Key>();
    Word* target = words % 2 == 1 ? sorted.payload : payload_;
    Word* other = words % 2 == 1 ? payload_ : sorted.payload;
    const bool is_ready = carried.data != nullptr && item_bytes(carried.type) == sizeof(Word);
    if (!is_ready) for_each_index(space_, "coset::group_by::payload", span_.all, MakePayload{span_, carried, other});
    for (int word = words - 1; word >= 0; --word, std::swap(target, other)) {
      pack(keys, packing, word, word == words - 1 ? nullptr : other);
      sorter_.run({{packed_, is_ready ? static_cast<const Word*>(carried.data) : other},
                   {sorted_keys, target},
                   span_.all,
                   {{}, {0, packing.word_bits[word]}, false}});
    }
    for (int word = 0; word < words; ++word) {
      if (word > 0) pack(keys, packing, word, sorted.payload);
      for_each_index(space_, "coset::group_by::mark", divide_up<std::size_t>(span_.all, 8),
                     MarkStarts<Key>{span_, word > 0 ? packed_ : sorted_keys, sorted.starts, word > 0});
    }
  }

 private:
  void pack(const std::vector<Cells>& keys, const KeyPacking& packing, int word, const Word* order) const {
    PackKeys<Key> kernel{span_, order, packed_};
    for (std::size_t key = 0; key < keys.size(); ++key) {
      const KeyField& field = packing.fields[key];
      if (field.word != word || field.bits == 0) continue;
      if (kernel.count == kernel.most_fields) {
        for_each_index(space_, "coset::group_by::pack", span_.all, kernel);
        kernel.adds = true;
        kernel.count = 0;
      }
      kernel.fields[kernel.count++] = {keys[key], field.least, field.shift};
    }
    for_each_index(space_, "coset::group_by::pack", span_.all, kernel);
  }

  Space space_;
  RowSpan span_;
  Key* packed_;
  Word* payload_;
  Sorter<Space, Key, Word, KeyTraits<Key>> sorter_;
};

}  // namespace coset::detail::tables
