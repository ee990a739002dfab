// The receiver's side of the export way: it alone sees the whole sum for a key, so it alone truncates.
//
// `Ops` supplies the atomic `add` and `bit_or`.
#pragma once

#include <coset/simulation/distributed/export/export_gate.hpp>
#include <coset/simulation/terms/differential_turn.hpp>
#include <coset/simulation/terms/row_queries.hpp>

#include <cstdint>

namespace coset::detail {

struct AbsorptionCounters {
  Dropped dropped;
  std::uint64_t slope;
  std::uint64_t terms;  ///< the number of terms that this batch made
};

/// What one thread adds to the counters.
struct AbsorptionTally {
  NormTally small;
  NormTally heavy;
  std::uint64_t slope = 0;
  std::uint64_t meetings = 0;
};

/// The arguments of the kernels that absorb a batch.
struct AbsorptionJob {
  ExportTables gate;
  const Word* rows;
  std::uint32_t row_count;
  const Word* block_ends;  ///< for each block of each sender in turn

  /// For each row, a hash of its key, and `ExportTables::blocks * its number + its block`. Both are then sorted by
  /// hash.
  std::uint32_t* hashes;
  std::uint32_t* order;

  Word* terms;
  Word* support;
  AbsorptionCounters* counters;

  COSET_INLINE const Word* row_at(std::uint32_t at) const {
    return rows + std::size_t{order[at] / ExportTables::blocks} * gate.shape.row_words();
  }

  COSET_INLINE bool has_key(std::uint32_t at, const Word* key) const {
    Word differ = 0;
    for (int w = 0; w < gate.shape.key_words(); ++w) differ |= row_at(at)[w] ^ key[w];
    return differ == 0;
  }
};

COSET_INLINE void hash_arrival(const AbsorptionJob& job, std::uint32_t number) {
  const Word* const key = job.rows + std::size_t{number} * job.gate.shape.row_words();
  Word hash = 0;
  for (int w = 0; w < job.gate.shape.key_words(); ++w) hash = mix_bits(hash + key[w]);
  const std::uint32_t block =
      first_above<Word>(job.block_ends, job.gate.key_owners.ranks() * ExportTables::blocks, number);
  job.hashes[number] = static_cast<std::uint32_t>(hash);
  job.order[number] = ExportTables::blocks * number + block % ExportTables::blocks;
}

/// The rows that arrived for one key. Each block has at most one.
template <class Coefficient>
struct Arrivals {
  unsigned blocks = 0;
  Coefficient values[ExportTables::blocks];

  COSET_INLINE bool has(unsigned block) const { return (blocks >> block & 1) != 0; }
};

/// Returns a key's truncated coefficient after a rotation. Block 0 has its own old coefficient, and block 1 its
/// partner's.
template <class Coefficient>
COSET_INLINE Coefficient turned(const ExportTables& gate, const Word* key, const Arrivals<Coefficient>& arrivals,
                                AbsorptionTally& tally) {
  const int words = gate.shape.key_words();
  const Word* const generator = gate.step(1);
  Word x_meets_z = 0;
  for (int w = 0; w < words; ++w) x_meets_z ^= key[w] & generator[w] >> 1;
  const bool mirrors = parity(x_meets_z & x_bits) != (gate.flips_y_parity && has_odd_y(key, words));
  const Coefficient own = arrivals.has(0) ? arrivals.values[0] : Coefficient{};
  const Coefficient partner = arrivals.has(1) ? arrivals.values[1] : Coefficient{};
  tally.meetings += gate.turn.counts(own) ? 1 : 0;
  if constexpr (is_differential<Coefficient>) {
    const TurnedPair pair = turn_pair(gate.rule, gate.turn, mirrors, own, partner, [&] {
      return gate.rule.is_heavy(words, [&](int w) { return key[w] ^ generator[w]; });
    });
    // Both keys see the pair. Of those that had a term, the lower one counts it.
    int w = 0;
    while (generator[w] == 0) ++w;
    if (arrivals.has(0) && (!arrivals.has(1) || key[w] < (key[w] ^ generator[w]))) tally.slope += pair.slope;
    return gate.rule.cut(pair.kept, tally.small);
  } else {
    return gate.rule.cut(gate.turn.mirrored_if(mirrors).kept(own, partner), tally.small);
  }
}

/// Returns a key's truncated coefficient after a matrix. It adds in the order of the sources' local operators, as
/// ChannelTables::mix does, so that unmerged rows give the same bits.
template <class Coefficient>
COSET_INLINE Coefficient summed(const ExportTables& gate, const Word* key, Arrivals<Coefficient>& arrivals,
                                AbsorptionTally& tally) {
  const unsigned local = gate.reading(key) & 15;
  if ((gate.matrix.movers >> local & 1) == 0 && arrivals.has(0)) {
    if (arrivals.blocks == 1) return arrivals.values[0];
    arrivals.values[0] = times(arrivals.values[0], gate.channels.factor(gate.matrix.place, 0));
  }
  Coefficient sum{};
  for (unsigned from = 0; from < gate.matrix.size; ++from) {
    if (arrivals.has(from ^ local)) sum = sum + arrivals.values[from ^ local];
  }
  tally.meetings += counts_as_meeting(local, sum);
  return gate.rule.cut(sum, tally.small);
}

/// If the row at a place in the sorted hashes is the first with its key, makes that key's term.
template <class Ops, class Coefficient>
COSET_INLINE void absorb_key(const AbsorptionJob& job, std::uint32_t at, AbsorptionTally& tally) {
  const ExportTables& gate = job.gate;
  const RowFormat<Coefficient, 0> format(gate.shape.key_words());
  const Word* const key = job.row_at(at);
  for (std::uint32_t later = at; later > 0 && job.hashes[later - 1] == job.hashes[at]; --later) {
    if (job.has_key(later - 1, key)) return;
  }
  Arrivals<Coefficient> arrivals;
  for (std::uint32_t next = at; next < job.row_count && job.hashes[next] == job.hashes[at]; ++next) {
    if (!job.has_key(next, key)) continue;
    arrivals.blocks |= 1U << job.order[next] % ExportTables::blocks;
    arrivals.values[job.order[next] % ExportTables::blocks] = format.coefficient(job.row_at(next));
  }

  const Coefficient kept = gate.is_rotation ? turned(gate, key, arrivals, tally) : summed(gate, key, arrivals, tally);
  if (is_gone(kept)) return;
  const auto key_word = [key](int w) { return key[w]; };
  const bool is_tested = gate.rule.tests_strings() && !arrivals.has(0);
  if (is_tested && gate.rule.drops_string(format.key_words(), key_word, kept, tally.heavy)) return;
  Word* const term = job.terms + Ops::add(&job.counters->terms, std::uint64_t{1}) * format.row_words();
  for (int w = 0; w < format.key_words(); ++w) {
    term[w] = key[w];
    if ((key[w] & ~job.support[w]) != 0) Ops::bit_or(&job.support[w], key[w]);
  }
  format.set_coefficient(term, kept);
}

}  // namespace coset::detail
