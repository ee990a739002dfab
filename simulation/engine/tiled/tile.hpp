// Takes the groups that begin in one tile through a window, in a team's fast memory. In round r, each group applies the
// r-th gate that it can meet, so a round is busy even though a gate meets few groups.
//
// `Ops` supplies what differs between a Kokkos team and a CUDA block: atomic `add`, `bit_or`, `max` and `exchange_if`,
// and `any(team, scratch, flag)`, a barrier that tells whether a thread passed true.
#pragma once

#include <coset/algorithms/team_reduce.hpp>
#include <coset/algorithms/team_scan.hpp>
#include <coset/simulation/engine/tiled/atomic_reports.hpp>
#include <coset/simulation/engine/tiled/tile_gates.hpp>

namespace coset::detail {

/// Without `HasChannels`, it runs only windows of rotations.
template <class Team, class Ops, class Format, bool HasChannels>
class TileRunner {
 public:
  /// The level-0 scratch that the team needs besides its TileMemory.
  static COSET_INLINE constexpr std::size_t scratch_bytes(int team_size) {
    return team_reduce_scratch_bytes<Team, NormSums>(team_size);
  }

  COSET_INLINE TileRunner(const Team& team, void* scratch, void* memory, const TilePass& pass)
      : team_(team), scratch_(scratch), pass_(pass), tile_(memory, pass, has_noise()) {}

  COSET_INLINE void run(std::uint32_t tile) {
    rows_ = choose_rows(tile);
    if (rows_.begin >= rows_.end) return;
    load();
    if (!apply_gates()) {
      hand_back(rows_);
      if (is_leader()) Ops::add(&pass_.report.counters->overflowed, std::uint64_t{rows_.size()});
    } else if (!write()) {
      hand_back(rows_);
    }
  }

 private:
  using Coefficient = typename Format::Coefficient;
  using Index = std::uint32_t;

  static constexpr Index none = TileEntries<Ops, Format>::none;

  COSET_INLINE bool is_leader() const { return team_.team_rank() == 0; }
  COSET_INLINE bool has_noise() const { return HasChannels && pass_.tables.noise_count > 0; }
  COSET_INLINE int words() const { return tile_.words(); }
  COSET_INLINE Word& key(Index entry, int w) const { return tile_.key(entry, w); }
  COSET_INLINE Index& gates_left(Index group, int w) const { return tile_.gates_left[w * pass_.shape.rows + group]; }
  COSET_INLINE Index slope_count() const { return is_differential<Coefficient> ? pass_.tables.gate_count : 0; }
  COSET_INLINE Word* row(Index index) const {
    return pass_.table.row(pass_.first_row + index, tile_.format.row_words());
  }

  template <class Body>
  COSET_INLINE void share_out(Index begin, Index end, Body&& body) const {
    COSET_NO_UNROLL
    for (Index i = begin + team_.team_rank(); i < end; i += team_.team_size()) body(i);
  }

  /// The rows to run. Hands back this tile's share of the groups that are too large.
  COSET_INLINE Extent choose_rows(Index tile) const {
    const Extent own{pass_.tile_start(tile), pass_.tile_start(tile + 1)};
    const Extent before = pass_.crossing[tile];
    const Extent after = pass_.crossing[tile + 1];
    if (pass_.hashes[own.begin] == pass_.idle_hash) return {};
    if (before.size() > pass_.shape.largest_group) hand_back({own.begin, before.end < own.end ? before.end : own.end});
    if (before.end >= own.end) return {};
    if (after.size() <= pass_.shape.largest_group) return {before.end, after.end};
    if (pass_.hashes[own.end] != pass_.idle_hash) hand_back({after.begin, own.end});
    return {before.end, after.begin};
  }

  COSET_INLINE void hand_back(Extent rows) const {
    share_out(rows.begin, rows.end, [&](Index at) { pass_.states[pass_.order[at]] = RowState::handed_back; });
    if (!is_leader()) return;
    Ops::add(&pass_.report.counters->handed_back, std::uint64_t{rows.size()});
    count_meetings<Ops>(pass_, tile_.format, pass_.order[rows.end - 1]);
  }

  COSET_INLINE void load() {
    entries_ = rows_.size();
    share_out(0, entries_, [&](Index entry) { load_row(entry); });
    share_out(0, tile_.slot_count(), [&](Index slot) { tile_.slots[slot] = none; });
    share_out(0, 2 * slope_count(), [&](Index half) { tile_.slopes[half] = 0; });
    number_groups();
    share_out(0, groups_, [&](Index group) {
      for (int w = 0; w < pass_.tables.set_words; ++w) gates_left(group, w) = 0;
      tile_.gates[group] = 0;
      if (has_noise()) tile_.noise_due[group] = 0;
    });
    if (is_leader()) *tile_.counts = {entries_, 0, 0, 0};
    team_.team_barrier();
    share_out(0, entries_, [&](Index entry) {
      tile_.insert(entry);
      add_gates_met(entry);
    });
    team_.team_barrier();
  }

  COSET_INLINE void load_row(Index entry) const {
    const Word* const from = row(pass_.order[rows_.begin + entry]);
    tile_.coefficients[entry] = tile_.format.coefficient(from);
    Word linear = 0;
    Word y = 0;
    for (int w = 0; w < words(); ++w) {
      const Word word = from[w];
      key(entry, w) = word;
      linear = extend_linear_hash(linear, word);
      y ^= y_slots(word);
    }
    tile_.hashes[entry] = entry_hash(linear, parity(y));
  }

  COSET_INLINE void number_groups() {
    const Index* const hashes = pass_.hashes + rows_.begin;
    groups_ = 0;
    for (Index first = 0; first < entries_; first += team_.team_size()) {
      const Index entry = first + team_.team_rank();
      Index begun[1] = {entry < entries_ && (entry == 0 || hashes[entry] != hashes[entry - 1]) ? 1U : 0U};
      const Index total = team_inclusive_scan(team_, scratch_, begun);
      if (entry < entries_) tile_.groups[entry] = static_cast<std::uint16_t>(groups_ + begun[0] - 1);
      groups_ += total;
    }
  }

  /// Adds to a group's gates those that an entry meets. The entry before it has added its own, so the difference of the
  /// two keys, which is small, does as well as the key.
  COSET_INLINE void add_gates_met(Index entry) const {
    const Index group = tile_.groups[entry];
    const bool is_first = entry == 0 || tile_.groups[entry - 1] != group;
    MetGates<HasChannels> met;
    for (int w = 0; w < words(); ++w) met.add_word(pass_.tables, w, key(entry, w) ^ (is_first ? 0 : key(entry - 1, w)));
    if (is_first) met.add_matrices(pass_.tables.identity_movers);
    COSET_UNROLL
    for (int w = 0; w < 4 * most_gate_quads; ++w) {
      const auto gates = static_cast<Index>(met.words[w / 2] >> 32 * (w % 2));
      if (gates != 0) Ops::bit_or(&gates_left(group, w), gates);
    }
  }

  /// Returns false if the entries outgrow the room.
  COSET_INLINE bool apply_gates() {
    while (Ops::any(team_, scratch_, choose_next_gates())) {
      if (has_noise()) {
        share_out(0, entries_, [&](Index entry) {
          const Index due = tile_.noise_due[tile_.groups[entry]];
          meet_noise(tile_, entry, due >> 16, due & 0xffff);
        });
        team_.team_barrier();
      }
      share_out(0, entries_, [&](Index entry) { meet_gate(entry); });
      team_.team_barrier();
      const Index entries = tile_.counts->entries;
      if (entries > pass_.shape.room) return false;
      share_out(entries_, entries, [&](Index entry) { tile_.complete_birth(entry); });
      entries_ = entries;
    }
    return true;
  }

  /// Returns whether one of this thread's groups has anything left to do. The last threads do this while the first see
  /// to births.
  COSET_INLINE bool choose_next_gates() const {
    const int set_words = pass_.tables.set_words;
    bool any = false;
    for (Index group = team_.team_size() - 1 - team_.team_rank(); group < groups_; group += team_.team_size()) {
      if (tile_.gates[group] < 0) {
        if (has_noise()) schedule_noise(group, -1);
        continue;
      }
      int w = tile_.gates[group] / 32;
      Index left = gates_left(group, w);
      while (left == 0 && ++w < set_words) left = gates_left(group, w);
      const int gate = left == 0 ? -1 : 32 * w + lowest_bit(left);
      tile_.gates[group] = static_cast<std::int16_t>(gate);
      if (has_noise() && schedule_noise(group, gate)) any = true;
      if (gate < 0) continue;
      any = true;
      gates_left(group, w) = left & (left - 1);
      // What this gate gives birth to may meet gates that no entry met so far.
      if (pass_.tables.all_commute()) continue;
      COSET_NO_UNROLL
      for (; w < set_words; ++w) gates_left(group, w) |= pass_.tables.followers[gate * set_words + w];
    }
    return any;
  }

  /// Makes a group's Pauli channels up to its next gate due, and returns whether there are any.
  COSET_INLINE bool schedule_noise(Index group, int gate) const {
    const Index begin = tile_.noise_due[group] & 0xffff;
    const Index end = gate < 0 ? pass_.tables.noise_count : pass_.tables.noise_before[gate];
    tile_.noise_due[group] = begin << 16 | end;
    return begin != end;
  }

  COSET_INLINE void meet_gate(Index entry) {
    const int gate = tile_.gates[tile_.groups[entry]];
    if (gate < 0) return;
    if constexpr (HasChannels) {
      const Word matrix = tile_.record(gate)[TileTables::hash_step] >> 32;
      if (matrix != 0) return meet_matrix(tile_, entry, pass_.tables.channels.matrices[matrix - 1]);
    }
    meet_rotation(tile_, entry, gate);
  }

  /// Updates the rows where they lie. Newcomers take the rows of the dead, and then free ones. Returns false, having
  /// written nothing, if too few are free.
  COSET_INLINE bool write() const {
    Index* const vacated = tile_.slots;
    Index* const newcomers = tile_.slots + pass_.shape.room;
    const Index* const order = pass_.order + rows_.begin;
    share_out(0, entries_, [&](Index entry) {
      const bool lives = !is_gone(tile_.coefficients[entry]);
      if (entry < rows_.size() && !lives) vacated[Ops::add(&tile_.counts->vacated, 1U)] = order[entry];
      if (entry >= rows_.size() && lives) newcomers[Ops::add(&tile_.counts->newcomers, 1U)] = entry;
    });
    team_.team_barrier();
    const Index deaths = tile_.counts->vacated;
    const Index births = tile_.counts->newcomers;
    const Index appended = births > deaths ? append_rows(births - deaths) : 0;
    if (appended == none) return false;

    share_out(0, rows_.size(), [&](Index entry) {
      if (!is_gone(tile_.coefficients[entry]))
        tile_.format.set_coefficient(row(order[entry]), tile_.coefficients[entry]);
    });
    share_out(0, births,
              [&](Index i) { write_row(newcomers[i], row(i < deaths ? vacated[i] : appended + (i - deaths))); });
    share_out(births, deaths, [&](Index i) { pass_.states[vacated[i]] = RowState::gone; });
    if (is_leader() && deaths > births) Ops::add(&pass_.report.counters->gone, std::uint64_t{deaths - births});
    share_out(0, slope_count(), [&](Index gate) {
      const std::uint64_t slope = std::uint64_t{tile_.slopes[2 * gate + 1]} << 32 | tile_.slopes[2 * gate];
      if (slope != 0) Ops::add(&pass_.report.slopes[gate], slope);
    });
    report_dropped(tile_.small, pass_.report.counters->dropped.small);
    if (pass_.truncation.limits_weight()) report_dropped(tile_.heavy, pass_.report.counters->dropped.heavy);
    return true;
  }

  /// The first of `count` free rows, or `none`. Once one team is refused, all later ones are.
  COSET_INLINE Index append_rows(Index count) const {
    if (is_leader()) {
      const std::uint64_t first = Ops::add(&pass_.report.counters->appended, std::uint64_t{count});
      const bool fits = first + count <= pass_.free_rows;
      if (!fits) Ops::max(&pass_.report.counters->refused_at, ~first);
      tile_.counts->first_appended = fits ? pass_.rows + static_cast<Index>(first) : none;
    }
    team_.team_barrier();
    return tile_.counts->first_appended;
  }

  COSET_INLINE void write_row(Index entry, Word* to) const {
    for (int w = 0; w < words(); ++w) {
      to[w] = key(entry, w);
      add_to_support<Ops>(pass_.report.support, w, key(entry, w));
    }
    tile_.format.set_coefficient(to, tile_.coefficients[entry]);
  }

  COSET_INLINE void report_dropped(const NormTally& tally, NormSums& total) const {
    const NormSums own[1] = {tally.sums()};
    const NormSums all = team_reduce(team_, scratch_, own, [](NormSums a, const NormSums& b) { return a += b; });
    if (is_leader()) add_atomically<Ops>(total, all);
  }

  const Team& team_;
  void* scratch_;
  const TilePass& pass_;
  TileEntries<Ops, Format> tile_;
  Extent rows_{};
  Index entries_ = 0;
  Index groups_ = 0;
};

}  // namespace coset::detail
