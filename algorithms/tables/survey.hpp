// What a group-by finds out before it chooses its method, and reads back all at once.
#pragma once

#include <coset/algorithms/detail/teams.hpp>
#include <coset/algorithms/tables/grouping.hpp>
#include <coset/algorithms/tables/ranking.hpp>
#include <coset/algorithms/tables/tuning.hpp>
#include <coset/algorithms/team_reduce.hpp>
#include <coset/core/arena.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace coset::detail::tables {

struct Findings {
  std::uint64_t rows = 0;
  bool hashed = false;  ///< whether the partial groups are complete
  std::vector<CodeRange> ranges = {};

  /// For each key, its number of distinct codes if it is worth ranking, and otherwise 0.
  std::vector<std::size_t> distinct = {};
};

/// A range of codes, stored so that both members start from zero and an atomic maximum widens it.
struct CodeBounds {
  Word greatest = 0;
  Word inverted_least = 0;
};

struct WidenBounds {
  COSET_INLINE CodeBounds operator()(CodeBounds a, CodeBounds b) const {
    return {greater(a.greatest, b.greatest), greater(a.inverted_least, b.inverted_least)};
  }
};

/// The findings for one key, as kernels gather them. Only the first key's `overflowed` is used.
struct SurveyRecord {
  std::uint64_t rows = 0;
  Word overflowed = 0;  ///< set by the hash method
  CodeBounds bounds = {};
  Word fullness = 0;  ///< the estimated entries of the key's CodeSet
  Word entries = 0;   ///< their exact number
};

struct StartSurvey {
  SurveyRecord* records;
  const std::uint64_t* rows;

  COSET_INLINE void operator()(std::size_t key) const { records[key] = {*rows}; }
};

/// What the kernels for one key share.
struct KeySurveyJob {
  Cells column;
  std::size_t partial_rows;
  Chunks all_chunks;  ///< for the most rows that there may be
  const SurveyRecord* first;
  SurveyRecord* record;

  [[nodiscard]] COSET_INLINE bool hashed() const { return partial_rows != 0 && first->overflowed == 0; }

  [[nodiscard]] COSET_INLINE Chunks chunks_of(std::size_t rows) const {
    Chunks chunks = all_chunks;
    chunks.rows = rows;
    chunks.chunk_rows = divide_up<std::size_t>(divide_up<std::size_t>(rows, chunks.count), 1024) * 1024;
    return chunks;
  }
};

/// Reads the key in the partial groups if they are complete, and otherwise in the table.
template <int Size>
struct FindBounds {
  static constexpr std::size_t scratch_bytes = team_reduce_scratch_bytes<SoloTeam, CodeBounds>(Size);
  KeySurveyJob job;
  Cells partial_codes;

  template <class Team>
  COSET_INLINE void operator()(const Team& team, int chunk, void* scratch) const {
    const Chunks chunks = job.chunks_of(job.hashed() && job.first->rows != 0 ? job.partial_rows : job.first->rows);
    if (chunks.begin(chunk) >= chunks.rows) return;
    CodeBounds own[1];
    (job.hashed() ? partial_codes : job.column).with_items([&](const auto* items) {
      for_each_key(team, items, chunks, chunk,
                   [&](auto item) { own[0] = WidenBounds()(own[0], {code_of(item), ~code_of(item)}); });
    });
    const CodeBounds all = team_reduce(team, scratch, own, WidenBounds());
    if (team.team_rank() != 0) return;
    Kokkos::atomic_fetch_max(&job.record->bounds.greatest, all.greatest);
    Kokkos::atomic_fetch_max(&job.record->bounds.inverted_least, all.inverted_least);
  }
};

/// Counts the codes of a key if the table is to be sorted and their range is wide. Gives up early if they are many.
template <int Size>
struct CountCodes {
  static constexpr std::size_t scratch_bytes = team_reduce_scratch_bytes<SoloTeam, Word>(Size);
  KeySurveyJob job;
  CodeSet set;

  template <class Team>
  COSET_INLINE void operator()(const Team& team, int chunk, void* scratch) const {
    const Word least = ~job.record->bounds.inverted_least;
    if (job.hashed() || job.record->bounds.greatest - least <= ~std::uint32_t{0}) return;
    const Word own[1] = {set.enter_chunk(team, job.column, least, job.chunks_of(job.first->rows), chunk, nullptr)};
    const Word entered = team_reduce(team, scratch, own);
    if (team.team_rank() == 0) Kokkos::atomic_add(&job.record->entries, entered);
  }
};

template <class Space>
class Survey {
 public:
  /// Counts codes only in a table of `count_from` rows or more.
  Survey(Arena& arena, const Space& space, std::size_t keys, std::size_t most_rows, std::size_t count_from)
      : space_(space),
        most_rows_(most_rows),
        set_bits_(most_rows >= count_from ? lesser(static_cast<int>(std::bit_width(most_rows / 8)), code_set_bits) : 0),
        records_(arena.take<SurveyRecord>(keys)),
        slots_(arena.take<Word>(set_slots())),
        keys_(keys) {}

  void start(const std::uint64_t* rows) const {
    for_each_index(space_, "coset::group_by::survey", keys_, StartSurvey{records_, rows});
  }

  /// The flag that the hash method sets if it finds too many groups.
  [[nodiscard]] Word* overflowed() const { return &records_->overflowed; }

  /// Waits for the instance. `partial_rows` is 0 if there are no partial groups.
  [[nodiscard]] Findings finish(const std::vector<Cells>& keys, const PartialGroups& partial,
                                std::size_t partial_rows) const {
    using Teams = TeamsOn<Space>;
    const bool reads_partial = is_host_space<Space> && partial_rows != 0;
    const Chunks chunks(reads_partial ? partial_rows : most_rows_, Teams::size, 8, survey_chunks);
    for (std::size_t key = 0; key < keys_; ++key) {
      const KeySurveyJob job{keys[key], partial_rows, chunks, records_, records_ + key};
      Teams{space_}.run("coset::group_by::ranges", chunks.count, FindBounds<Teams::size>{job, {partial.codes(key)}});
      if (set_bits_ == 0 || item_bytes(keys[key].type) < 8) continue;
      for_each_index(space_, "coset::group_by::clear", set_slots(), Fill<Word>{slots_, 0});
      Teams{space_}.run("coset::group_by::count_codes", chunks.count,
                        CountCodes<Teams::size>{job, {slots_, set_bits_, &job.record->fullness, most_entries()}});
    }
    return read_findings(partial_rows != 0);
  }

 private:
  [[nodiscard]] std::size_t set_slots() const { return std::size_t{1} << set_bits_; }
  [[nodiscard]] std::size_t most_entries() const { return set_slots() * 2 / 3; }

  [[nodiscard]] Findings read_findings(bool tried_hashing) const {
    std::vector<SurveyRecord> records(keys_);
    copy_to_host(space_, "coset::group_by::read_back", records_, keys_, records.data());
    Findings findings{records[0].rows, tried_hashing && records[0].overflowed == 0};
    for (const SurveyRecord& record : records) {
      findings.ranges.push_back({~record.bounds.inverted_least, record.bounds.greatest});
      const bool is_counted = record.entries != 0 && greater(record.fullness, record.entries) <= most_entries();
      findings.distinct.push_back(is_counted ? record.entries + 1 : 0);
    }
    return findings;
  }

  Space space_;
  std::size_t most_rows_;
  int set_bits_;  ///< 0 if codes are not counted
  SurveyRecord* records_;
  Word* slots_;
  std::size_t keys_;
};

}  // namespace coset::detail::tables
