// What one team does in a pass: it takes chunks of the sorted rows until none is left, and cuts each into tiles that
// are as full as its own experience allows.
#pragma once

#include <coset/algorithms/team_reduce.hpp>
#include <coset/simulation/store/tiled/grouping.hpp>
#include <coset/simulation/store/tiled/tile_rounds.hpp>
#include <coset/simulation/store/tiled/tile_rows.hpp>

namespace coset::detail {

/// The level-0 scratch that a team needs besides its tile.
template <class Team>
COSET_INLINE constexpr std::size_t tile_scratch_bytes(int team_size) {
  return greater(team_reduce_scratch_bytes<Team, NormSums>(team_size),
                 team_scan_scratch_bytes<Team, std::uint32_t>(team_size));
}

template <class Team, class Ops, class Format, TileKind Kind>
class TileRunner {
 public:
  using Index = std::uint32_t;

  COSET_INLINE TileRunner(const Team& team, void* scratch, void* memory, const TilePass& pass)
      : tile_(team, memory, pass), scratch_(scratch), pass_(pass), wanted_rows_(pass.shape.room / 2) {}

  COSET_INLINE void run(Index team, Index teams) {
    PassCounters& counters = *pass_.report.counters;
    const Index pieces =
        pass_.tier == 0 ? pass_.chunks() : lesser(counters.passed_on[pass_.tier - 1], pass_.most_passed_on);
    if (team >= pieces) return;
    tile_.share_out(0, pass_.tables.gate_count, [&](Index gate) {
      tile_.turn(gate) = {pass_.tables.turns[gate].cos, pass_.tables.turns[gate].sin};
      tile_.step(gate) = pass_.tables.steps[gate];
    });
    for (Index piece = team; piece < pieces; piece = tile_.counts().broadcast) {
      Index next = 0;
      if (tile_.is_leader()) next = teams + Ops::add(&counters.taken[pass_.tier], 1U);
      run_groups(pass_.tier == 0 ? groups_of_chunk(piece) : pass_.taken_over[piece]);
      tile_.team.team_barrier();
      if (tile_.is_leader()) tile_.counts().broadcast = next;
      tile_.team.team_barrier();
    }
    report_dropped(dropped_.small, counters.dropped.small);
    if (tile_.tests_strings()) report_dropped(dropped_.heavy, counters.dropped.heavy);
    report_counts(counters.dropped);
  }

 private:
  using OwnTile = TermTile<Team, Ops, Format, Kind>;

  /// Returns the groups that begin in a chunk. It hands back the chunk's share of those that are too large for any
  /// team.
  COSET_INLINE Extent groups_of_chunk(Index chunk) const {
    const Extent own{pass_.chunk_start(chunk), pass_.chunk_start(chunk + 1)};
    const Extent before = pass_.crossing[chunk];
    const Extent after = pass_.crossing[chunk + 1];
    if (pass_.hashes[own.begin] == pass_.idle_hash) return {};
    if (before.size() > pass_.largest_group) hand_back({own.begin, lesser(before.end, own.end)});
    if (before.end >= own.end) return {};
    if (after.size() <= pass_.largest_group) return {before.end, after.end};
    if (pass_.hashes[own.end] != pass_.idle_hash) hand_back({after.begin, own.end});
    return {before.end, after.begin};
  }

  /// Runs some groups a tile at a time. A tile that overflows is tried again without its greedy group, or with half its
  /// rows. One that a hash has misled is tried again with its keys compared.
  COSET_INLINE void run_groups(Extent left) {
    Index most_rows = pass_.tier == 0 ? wanted_rows_ : left.size();
    bool compares_keys = false;
    Index greedy_group = OwnTile::none;
    while (left.begin < left.end && pass_.hashes[left.begin] != pass_.idle_hash) {
      // A first group that is longer than a tile should be gets one to itself.
      Index rows = lesser(most_rows, left.size());
      if (rows < left.size() && pass_.hashes[left.begin + rows] == pass_.hashes[left.begin]) {
        rows = end_of_group(pass_, left.begin + rows, 256) - left.begin;
      }
      if (rows > pass_.shape.largest_group) {
        pass_on({left.begin, left.begin + rows});
      } else {
        tile_.team.team_barrier();
        const TileRows<OwnTile> held(tile_, scratch_, left.begin, rows);
        if (greedy_group != OwnTile::none) {
          rows = held.move_to_front(greedy_group);
          greedy_group = OwnTile::none;
          pass_on({left.begin, left.begin + rows});
          left.begin += rows;
          most_rows = wanted_rows_;
          continue;
        }
        rows = held.rows();
        held.load();
        TileRounds<OwnTile> rounds(tile_, rows, held.groups(), compares_keys);
        const TileOutcome outcome = rounds.run(scratch_);
        const Extent taken{left.begin, left.begin + rows};
        compares_keys = outcome == TileOutcome::misled;
        const bool is_written = outcome == TileOutcome::done && held.write(rounds.used());
        keep_tallies(is_written, held.groups());
        if (compares_keys) continue;
        if (outcome == TileOutcome::overflowed && held.groups() > 1) {
          greedy_group = rounds.greedy_group();
          if (greedy_group != OwnTile::none) {
            wanted_rows_ -= wanted_rows_ / tiled_tuning::fill_fall_for_greed;
            has_overflowed_ = true;
            most_rows = rows;
            continue;
          }
          wanted_rows_ -= wanted_rows_ / tiled_tuning::fill_fall;
          has_overflowed_ = true;
          most_rows = rows / 2;
          continue;
        }
        if (outcome == TileOutcome::overflowed) pass_on(taken);
        if (outcome == TileOutcome::done && !is_written) hand_back(taken);
        if (is_written && most_rows == wanted_rows_) want_more_rows(rows, rounds.used());
      }
      left.begin += rows;
      most_rows = wanted_rows_;
    }
  }

  COSET_INLINE void want_more_rows(Index rows, Index used) {
    // The step is large if a tile of the size wanted would surely have left much room.
    const bool is_roomy = !has_overflowed_ && 4 * used * wanted_rows_ < 3 * rows * tile_.room();
    wanted_rows_ =
        lesser(wanted_rows_ + 1 + wanted_rows_ / (is_roomy ? 6 : tiled_tuning::fill_rise), pass_.shape.largest_group);
  }

  COSET_INLINE void keep_tallies(bool is_written, Index groups) {
    if (is_written) {
      dropped_ +=
          {tile_.small.sums(), tile_.tests_strings() ? tile_.heavy.sums() : NormSums{}, tile_.mended, tile_.meetings};
    }
    if (is_written && tile_.is_leader()) Ops::add(&pass_.report.counters->groups, std::uint64_t{groups});
    tile_.small = tile_.heavy = {};
    tile_.mended = tile_.meetings = 0;
  }

  /// Leaves a group to the next tier, or hands it back.
  COSET_INLINE void pass_on(Extent group) const {
    if (pass_.passed_on != nullptr && group.size() <= pass_.largest_group) {
      tile_.team.team_barrier();
      if (tile_.is_leader()) {
        const Index at = Ops::add(&pass_.report.counters->passed_on[pass_.tier], 1U);
        if (at < pass_.most_passed_on) pass_.passed_on[at] = group;
        tile_.counts().broadcast = at;
      }
      tile_.team.team_barrier();
      if (tile_.counts().broadcast < pass_.most_passed_on) return;
    }
    hand_back(group);
  }

  COSET_INLINE void hand_back(Extent rows) const {
    tile_.share_out(rows.begin, rows.end, [&](Index at) { pass_.states[pass_.order[at]] = RowState::handed_back; });
    if (!tile_.is_leader()) return;
    Ops::add(&pass_.report.counters->handed_back, std::uint64_t{rows.size()});
    count_meetings<Ops>(pass_, tile_.format, pass_.order[rows.end - 1]);
  }

  COSET_INLINE NormSums team_total(const NormSums& own) const {
    const NormSums items[1] = {own};
    return team_reduce(tile_.team, scratch_, items, [](NormSums a, const NormSums& b) { return a += b; });
  }

  COSET_INLINE void report_dropped(const NormSums& own, NormSums& total) const {
    const NormSums all = team_total(own);
    if (tile_.is_leader()) add_atomically<Ops>(total, all);
  }

  /// The scratch is sized for NormSums, so the two counts travel as the low words of one.
  COSET_INLINE void report_counts(Dropped& total) const {
    const NormSums all = team_total({{dropped_.meetings, 0}, {dropped_.mended, 0}});
    if (!tile_.is_leader()) return;
    Ops::add(&total.meetings, all.magnitudes.low);
    if (tile_.is_guided()) Ops::add(&total.mended, all.squares.low);
  }

  OwnTile tile_;
  void* scratch_;
  const TilePass& pass_;
  Index wanted_rows_;
  bool has_overflowed_ = false;
  Dropped dropped_;
};

}  // namespace coset::detail
