// The sender's side of the export way: what one source row emits, alone or merged with the others of its class.
//
// A merged row takes the place of the first of the rows that it sums: it has that row's key, and lies in its block. So
// no block is longer at any position than it would be unmerged, and the receiver cannot tell the difference.
//
// `Ops` supplies the atomic `add`.
#pragma once

#include <coset/simulation/distributed/export/export_gate.hpp>

#include <cstdint>

namespace coset::detail {

struct EmissionCounters {
  std::uint64_t rows_premerged;
  std::uint32_t rows;
  std::uint32_t fallbacks;
};

/// The arguments of the kernels that emit a batch.
struct EmissionJob {
  ExportTables gate;
  const Word* sources;
  std::uint32_t source_count;
  /// Only premerge needs these: the sorted positions of the sources, and the source that has each.
  const std::uint32_t* positions;
  const std::uint32_t* order;

  /// Rows are written in no order. Each has the label `ExportTables::blocks * receiver + block`, and its own number.
  Word* rows;
  std::uint32_t* labels;
  std::uint32_t* numbers;
  EmissionCounters* counters;

  COSET_INLINE const Word* source(std::uint32_t number) const {
    return sources + std::size_t{number} * gate.shape.row_words();
  }

  COSET_INLINE std::uint32_t receiver(std::uint32_t cell, unsigned step) const {
    return gate.key_owners.owner_of_cell(cell ^ gate.step_cells[step]);
  }

  /// Writes a row whose key is `step` times `key`, which is in `cell`.
  template <class Coefficient>
  COSET_INLINE void write(std::uint32_t at, const Word* key, std::uint32_t cell, unsigned step, unsigned block,
                          const Coefficient& coefficient) const {
    const RowFormat<Coefficient, 0> format(gate.shape.key_words());
    Word* const row = rows + std::size_t{at} * format.row_words();
    for (int w = 0; w < format.key_words(); ++w) row[w] = key[w] ^ gate.step(step)[w];
    format.set_coefficient(row, coefficient);
    labels[at] = ExportTables::blocks * receiver(cell, step) + block;
    numbers[at] = at;
  }
};

/// Some source rows of one class of a channel. The first of them is the leader.
struct SourceGroup {
  const Word* leader;
  std::uint32_t cell;
  unsigned local;
  unsigned negated_steps;
  unsigned present;  ///< the local operators that there are sources for

  COSET_INLINE static SourceGroup of(const ExportTables& gate, const Word* row) {
    const int words = gate.shape.key_words();
    const unsigned reading = gate.reading(row);
    return {row, gate.key_owners.cell(row, words), reading & 15,
            gate.matrix.negated_steps(reading, has_odd_y(row, words)), 1U << (reading & 15)};
  }

  COSET_INLINE bool moves(const ExportTables& gate) const { return (gate.matrix.movers >> local & 1) != 0; }

  /// The local operator of `row` if that is merged with the leader, or else -1.
  COSET_INLINE int member_of(const ExportTables& gate, const Word* row) const {
    const unsigned other = gate.reading(row) & 15;
    Word differ = 0;
    for (int w = 0; w < gate.shape.key_words(); ++w) differ |= row[w] ^ leader[w] ^ gate.step(other ^ local)[w];
    const unsigned members = gate.matrix.blocks[local] & gate.matrix.movers;
    return differ == 0 && (members >> other & 1) != 0 ? static_cast<int>(other) : -1;
  }

  /// The sources that emit a row for a local operator.
  COSET_INLINE unsigned senders_to(const ExportTables& gate, unsigned target) const {
    unsigned senders = 0;
    for_each_bit(present, [&](int from) { senders |= (gate.targets[from] >> target & 1U) << from; });
    return senders;
  }
};

/// Whether a sum need not be sent because it is exactly zero. In a gradient, a zero for an identity that the channel
/// does not move is still sent, since it tells the receiver to truncate that term.
template <class Coefficient>
COSET_INLINE bool is_left_out(const ExportTables& gate, unsigned target, const Coefficient& sum) {
  return is_gone(sum) && !(is_differential<Coefficient> && target == 0 && (gate.matrix.movers & 1) == 0);
}

/// Emits one row for each key that the sources in `block` reach.
template <class Ops, class Coefficient>
COSET_INLINE void emit_group(const EmissionJob& job, const SourceGroup& group,
                             const ChannelTables::Block<Coefficient>& block) {
  const ExportTables& gate = job.gate;
  Coefficient sums[ExportTables::blocks];
  unsigned senders[ExportTables::blocks];
  unsigned written = 0;
  std::uint64_t spared = 0;
  gate.channels.mix(gate.matrix, block, [&](unsigned target, const Coefficient& sum) {
    // An identity that the channel does not move is sent as it is.
    sums[target] = target == 0 && !group.moves(gate) ? block.inputs[0] : sum;
    senders[target] = group.senders_to(gate, target);
    const bool is_written = senders[target] != 0 && !is_left_out(gate, target, sums[target]);
    written |= (is_written ? 1U : 0U) << target;
    if (popcount(senders[target]) > 1 && job.receiver(group.cell, target ^ group.local) != gate.own_rank) {
      spared += popcount(senders[target]) - (is_written ? 1 : 0);
    }
  });
  if (spared != 0) Ops::add(&job.counters->rows_premerged, spared);
  std::uint32_t at = Ops::add(&job.counters->rows, static_cast<std::uint32_t>(popcount(written)));
  for_each_bit(written, [&](unsigned target) {
    job.write(at++, group.leader, group.cell, target ^ group.local, target ^ lowest_bit(senders[target]), sums[target]);
  });
}

/// Emits what one source makes, unmerged. For a rotation that is its own coefficient twice, since only the receiver can
/// round the turn as one rank would.
template <class Ops, class Coefficient>
COSET_INLINE void emit_alone(const EmissionJob& job, const Word* row) {
  const int words = job.gate.shape.key_words();
  const Coefficient coefficient = RowFormat<Coefficient, 0>(words).coefficient(row);
  if (job.gate.is_rotation) {
    const std::uint32_t cell = job.gate.key_owners.cell(row, words);
    const std::uint32_t at = Ops::add(&job.counters->rows, 2U);
    for (unsigned step = 0; step < 2; ++step) job.write(at + step, row, cell, step, step, coefficient);
    return;
  }
  const SourceGroup group = SourceGroup::of(job.gate, row);
  ChannelTables::Block<Coefficient> block;
  block.local = group.local;
  block.negated_steps = group.negated_steps;
  block.present = group.present;
  block.inputs[group.local] = coefficient;
  emit_group<Ops>(job, group, block);
}

/// What the source at some place in the sorted positions has to do.
enum class MergeRole : std::uint8_t { follows, leads, is_alone };

/// Finds the role of the source at a place. `group` must hold that source alone. A position with too many sources to
/// merge is counted as a fallback.
template <class Ops>
COSET_INLINE MergeRole merge_role(const EmissionJob& job, std::uint32_t at, const SourceGroup& group) {
  constexpr std::uint32_t cap = ExportTables::most_merged_sources;
  const std::uint32_t position = job.positions[at];
  std::uint32_t first = at;
  while (first > 0 && at - first < cap && job.positions[first - 1] == position) --first;
  if (first + cap < job.source_count && job.positions[first + cap] == position) {
    if (first == at) Ops::add(&job.counters->fallbacks, 1U);
    return MergeRole::is_alone;
  }
  if (!group.moves(job.gate)) return MergeRole::is_alone;
  while (at-- > first) {
    if (group.member_of(job.gate, job.source(job.order[at])) >= 0) return MergeRole::follows;
  }
  return MergeRole::leads;
}

/// The portable premerge: the first source of each class emits for all of them.
template <class Ops, class Coefficient>
COSET_INLINE void emit_merged(const EmissionJob& job, std::uint32_t at) {
  SourceGroup group = SourceGroup::of(job.gate, job.source(job.order[at]));
  const MergeRole role = merge_role<Ops>(job, at, group);
  if (role == MergeRole::is_alone) emit_alone<Ops, Coefficient>(job, group.leader);
  if (role != MergeRole::leads) return;

  const RowFormat<Coefficient, 0> format(job.gate.shape.key_words());
  ChannelTables::Block<Coefficient> block;
  for (std::uint32_t next = at; next < job.source_count && job.positions[next] == job.positions[at]; ++next) {
    const Word* const row = job.source(job.order[next]);
    const int member = group.member_of(job.gate, row);
    if (member < 0) continue;
    block.inputs[member] = format.coefficient(row);
    group.present |= 1U << member;
  }
  block.local = group.local;
  block.negated_steps = group.negated_steps;
  block.present = group.present;
  emit_group<Ops>(job, group, block);
}

}  // namespace coset::detail
