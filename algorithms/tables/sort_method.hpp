// The portable group-by, for any keys and any number of groups. It also merges the partial groups of a hash method.
#pragma once

#include <coset/algorithms/tables/group_reduction.hpp>
#include <coset/algorithms/tables/grouping.hpp>
#include <coset/algorithms/tables/key_sort.hpp>
#include <coset/algorithms/tables/ranking.hpp>
#include <coset/algorithms/tables/storage.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace coset::detail::tables {

struct SortInput {
  RowSpan span;
  std::vector<CodeRange> ranges;  ///< of each key
  PartialGroups partial = {};     ///< unless empty, these rows are grouped in place of the table's
  bool may_wait = false;          ///< whether the host may wait for the instance

  /// For each key that is to be sorted by the ranks of its codes, their number, and 0 for the others. May be empty.
  std::vector<std::size_t> distinct = {};

  [[nodiscard]] bool ranks(std::size_t key) const { return !distinct.empty() && distinct[key] != 0; }

  [[nodiscard]] KeyPacking packing() const {
    std::vector<CodeRange> sorted = ranges;
    for (std::size_t key = 0; key < sorted.size(); ++key) {
      if (ranks(key)) sorted[key] = {0, distinct[key] - 1};
    }
    return KeyPacking(sorted);
  }
};

template <class Space>
class SortMethod {
 public:
  /// Only a GPU ranks its keys; see `ranking_from_rows`.
  static constexpr bool can_rank = !is_host_space<Space>;

  /// Ranking, sorting and reducing take turns in one block of memory.
  SortMethod(Arena& arena, const Space& space, const Grouping& grouping, const SortInput& input)
      : space_(space),
        grouping_(grouping),
        input_(input),
        packing_(input.packing()),
        sorted_(arena, input.span.all),
        ranked_(grouping.keys.size()) {
    for (const Measure& measure : grouping.measures) state_words_ = std::max(state_words_, state_words(measure));
    std::size_t bytes =
        std::max(is_narrow() ? layout_bytes<KeySort<Space, std::uint32_t>>(space, input.span, inspects())
                             : layout_bytes<KeySort<Space, std::uint64_t>>(space, input.span, inspects()),
                 layout_bytes<GroupReduction<Space>>(space, input.span, most_groups(), state_words_));
    for (std::size_t key = 0; key < ranked_.size(); ++key) {
      if (!input.ranks(key)) continue;
      ranked_[key] = {arena.take<std::uint32_t>(input.span.all), arena.take<Word>(input.distinct[key])};
      bytes = std::max(bytes, layout_bytes<Ranking<Space>>(space, input.distinct[key]));
    }
    block_ = arena.take<std::byte>(bytes);
  }

  /// Gives `result` its capacity, its columns and its row count.
  void run(Storage<Space>& result) {
    std::vector<Cells> keys(ranked_.size());
    for (std::size_t key = 0; key < keys.size(); ++key) keys[key] = prepare_key(key);
    const Cells carried = carried_column();
    is_narrow() ? sort<std::uint32_t>(keys, carried) : sort<std::uint64_t>(keys, carried);

    Arena arena(block_);
    GroupReduction<Space> reduction(arena, space_, input_.span, most_groups(), state_words_);
    reduction.find_groups(sorted_, result.count.data());
    result.capacity = is_host_space<Space> && input_.may_wait ? result.rows() : most_groups();
    reduction.limit_to(result.capacity);
    for (std::size_t key = 0; key < keys.size(); ++key) {
      reduction.write_key(sorted_, packing_.fields[key], keys[key], ranked_[key].codes, result.add_column());
    }
    for (std::size_t i = 0; i < grouping_.measures.size(); ++i) {
      const Measure& measure = grouping_.measures[i];
      const Cells target = result.add_column();
      if (measure.counts() && !merges()) {
        reduction.write_count(target);
        continue;
      }
      const ValueSource source{merges() ? input_.partial.states(i) : nullptr,
                               carried.data != nullptr ? Cells() : measure.values};
      with_fold(measure, [&](auto fold) { reduction.write_fold(fold, sorted_, source, target); });
    }
  }

 private:
  [[nodiscard]] bool merges() const { return input_.partial.words != nullptr; }
  [[nodiscard]] bool has_one_word() const { return packing_.word_bits.size() == 1; }
  [[nodiscard]] bool is_narrow() const { return has_one_word() && packing_.word_bits[0] <= 32; }
  [[nodiscard]] std::size_t most_groups() const { return packing_.most_groups(input_.span.all); }

  /// The radix sort's own look at the keys can leave out the low digits of a wide key.
  [[nodiscard]] bool inspects() const { return input_.may_wait && !merges() && has_one_word() && !is_narrow(); }

  /// The column to sort by.
  [[nodiscard]] Cells prepare_key(std::size_t key) const {
    if (merges()) return {input_.partial.codes(key)};
    if constexpr (can_rank) {
      if (input_.ranks(key)) {
        Arena arena(block_);
        Ranking<Space>(arena, space_, input_.distinct[key])
            .run(grouping_.keys[key], input_.span.all, input_.ranges[key].least, ranked_[key]);
        return {ranked_[key].ranks, ColumnType::uint32};
      }
    }
    return grouping_.keys[key];
  }

  /// If all aggregates read one column, its values move with the keys, which saves fetching them by row number.
  [[nodiscard]] Cells carried_column() const {
    Cells carried;
    for (const Measure& measure : grouping_.measures) {
      if (measure.counts()) continue;
      const bool differs = carried.data != measure.values.data || carried.type != measure.values.type;
      if (carried.data != nullptr && differs) return {};
      carried = measure.values;
    }
    return merges() || !has_one_word() ? Cells() : carried;
  }

  template <class Key>
  void sort(const std::vector<Cells>& keys, Cells carried) {
    Arena arena(block_);
    KeySort<Space, Key>(arena, space_, input_.span, inspects()).run(keys, packing_, carried, sorted_);
  }

  Space space_;
  const Grouping& grouping_;
  const SortInput& input_;
  KeyPacking packing_;
  SortedRows sorted_;
  std::vector<RankedKey> ranked_;
  int state_words_ = 1;
  std::byte* block_ = nullptr;
};

}  // namespace coset::detail::tables
