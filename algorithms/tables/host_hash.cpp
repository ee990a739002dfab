#include <coset/algorithms/tables/host_hash.hpp>

#include <coset/algorithms/tables/tuning.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

namespace coset::detail::tables {
namespace {

/// Rows are taken a batch at a time and a column at a time, so that each loop knows its types.
class ChunkTable {
 public:
  ChunkTable(const Grouping& grouping, const PartialGroups& partial, std::size_t first_group, std::size_t most_groups)
      : grouping_(grouping),
        partial_(partial),
        first_group_(first_group),
        most_groups_(most_groups),
        slot_bits_(static_cast<int>(std::bit_width((slots_for_a_group * most_groups) - 1))) {
    std::fill_n(slots_.begin(), std::size_t{1} << slot_bits_, empty);
  }

  [[nodiscard]] std::size_t groups() const { return groups_; }

  /// Returns false if the groups no longer fit.
  bool add(std::size_t first_row, std::size_t rows) {
    const std::size_t old_groups = groups_;
    if (!find_groups(first_row, rows)) return false;
    for (std::size_t i = 0; i < grouping_.measures.size(); ++i) {
      const Measure& measure = grouping_.measures[i];
      with_fold(measure, [&](auto fold) {
        auto* const states = reinterpret_cast<typename decltype(fold)::State*>(partial_.states(i)) + first_group_;
        std::fill(states + old_groups, states + groups_, fold.identity());
        accumulate(measure, fold, first_row, rows, states);
      });
    }
    return true;
  }

 private:
  using Group = std::uint16_t;
  static constexpr Group empty = 0xffff;
  static constexpr std::size_t slots_for_a_group = 4;
  static_assert(host_hash_groups < empty);

  bool find_groups(std::size_t first_row, std::size_t rows) {
    const std::size_t keys = grouping_.keys.size();
    for (std::size_t key = 0; key < keys; ++key) {
      grouping_.keys[key].with_items([&, &codes = codes_[key]](const auto* items) {
        for (std::size_t row = 0; row < rows; ++row) codes[row] = code_of(items[first_row + row]);
      });
    }
    if (keys == 1) return probe<1>(rows);
    if (keys == 2) return probe<2>(rows);
    return keys == 3 ? probe<3>(rows) : probe<0>(rows);
  }

  /// `Keys` is the number of key columns, or 0 for any.
  template <std::size_t Keys>
  bool probe(std::size_t rows) {
    const std::size_t keys = Keys != 0 ? Keys : grouping_.keys.size();
    const std::size_t stride = partial_.capacity;
    const int shift = 64 - slot_bits_;
    Word* const known = partial_.codes(0) + first_group_;
    for (std::size_t row = 0; row < rows; ++row) {
      Word hash = 0;
      for (std::size_t key = 0; key < keys; ++key) hash = add_to_hash(hash, codes_[key][row]);
      const auto matches = [&](Group group) {
        Word difference = 0;
        for (std::size_t key = 0; key < keys; ++key) difference |= known[(key * stride) + group] ^ codes_[key][row];
        return difference == 0;
      };
      std::size_t slot = hash >> shift;
      while (slots_[slot] != empty && !matches(slots_[slot])) slot = (slot + 1) & (~Word{0} >> shift);
      if (slots_[slot] == empty) [[unlikely]] {
        if (groups_ == most_groups_) return false;
        for (std::size_t key = 0; key < keys; ++key) known[(key * stride) + groups_] = codes_[key][row];
        slots_[slot] = static_cast<Group>(groups_++);
      }
      group_of_[row] = slots_[slot];
    }
    return true;
  }

  template <class Fold>
  void accumulate(const Measure& measure, Fold fold, std::size_t first_row, std::size_t rows,
                  typename Fold::State* states) const {
    const auto add = [&](std::size_t row, Word word) {
      states[group_of_[row]] = fold(states[group_of_[row]], fold.lift(word));
    };
    if (measure.counts()) {
      for (std::size_t row = 0; row < rows; ++row) add(row, 1);
      return;
    }
    measure.values.with_items([&](const auto* items) {
      for (std::size_t row = 0; row < rows; ++row) add(row, word_of(items[first_row + row]));
    });
  }

  const Grouping& grouping_;
  PartialGroups partial_;
  std::size_t first_group_;
  std::size_t most_groups_;
  std::size_t groups_ = 0;
  int slot_bits_;
  std::array<Group, slots_for_a_group * host_hash_groups> slots_;
  std::array<std::array<Word, host_hash_batch>, host_hash_keys> codes_;
  std::array<Group, host_hash_batch> group_of_;
};

}  // namespace

std::optional<HostHashPlan> HostHashPlan::make(const Grouping& grouping, std::size_t rows) {
  if (grouping.keys.size() > host_hash_keys) return {};
  const std::size_t chunks = std::clamp<std::size_t>(rows / host_hash_chunk_rows, 1, max_chunks);
  const std::size_t groups = divide_up(divide_up(rows, chunks), host_hash_rows_for_a_group);
  return HostHashPlan{rows, static_cast<int>(chunks), std::clamp<std::size_t>(groups, 1, host_hash_groups)};
}

std::optional<std::size_t> hash_chunk(const Grouping& grouping, const HostHashPlan& plan, int chunk,
                                      const PartialGroups& partial) {
  ChunkTable table(grouping, partial, chunk * plan.chunk_groups, plan.chunk_groups);
  const std::size_t end = plan.rows * (chunk + 1) / plan.chunks;
  for (std::size_t row = plan.rows * chunk / plan.chunks; row < end; row += host_hash_batch) {
    if (!table.add(row, std::min(host_hash_batch, end - row))) return {};
  }
  return table.groups();
}

std::size_t close_gaps(const Grouping& grouping, const HostHashPlan& plan, const std::size_t* groups,
                       const PartialGroups& partial) {
  std::size_t rows = 0;
  for (int chunk = 0; chunk < plan.chunks; rows += groups[chunk++]) {
    const auto move = [&](Word* column, std::size_t words) {
      std::memmove(column + (rows * words), column + (chunk * plan.chunk_groups * words),
                   groups[chunk] * words * sizeof(Word));
    };
    for (std::size_t key = 0; key < grouping.keys.size(); ++key) move(partial.codes(key), 1);
    for (std::size_t i = 0; i < grouping.measures.size(); ++i) {
      move(partial.states(i), state_words(grouping.measures[i]));
    }
  }
  return rows;
}

}  // namespace coset::detail::tables
