#include <coset/simulation/distributed/export/export_gate.hpp>
#include <coset/simulation/window/window.hpp>

#include <algorithm>
#include <cstring>
#include <map>
#include <stdexcept>
#include <string>

namespace coset::detail {

ExportGate::ExportGate(const WindowGate& gate, RowShape shape, const Rule& rule, KeyOwners key_owners, int own_rank,
                       PremergeSettings premerge)
    : tables_{shape, rule, key_owners, static_cast<std::uint32_t>(own_rank), premerge.position_bits},
      checks_(premerge.checks) {
  const std::vector<std::vector<Bit>> of_rotation{{}, gate.bits};
  const std::vector<std::vector<Bit>>& steps = gate.matrix ? gate.matrix->steps : of_rotation;
  arrays_.resize(steps.size() * shape.key_words());
  for (std::size_t step = 0; step < steps.size(); ++step) {
    write_bits(steps[step], &arrays_[step * shape.key_words()]);
    tables_.step_cells[step] = key_owners.cell(&arrays_[step * shape.key_words()], shape.key_words());
  }
  tables_.turn = gate.turn;
  tables_.flips_y_parity = gate.flips_y_parity;
  crossing_share_ = share_that_leaves(1);
  if (gate.matrix) add_matrix(gate);
  merges_ = merges_ && premerge.is_on;
  tables_ = tables_at(arrays_.data());
}

void ExportGate::add_matrix(const WindowGate& gate) {
  const ChannelArrays channel(Window{{gate}});
  const MatrixGate& matrix = tables_.matrix = channel.matrices[0];
  tables_.is_rotation = false;
  first_value_ = arrays_.size();
  first_read_ = first_value_ + channel.values.size();
  static_assert(sizeof(SlotRead) == sizeof(Word));
  arrays_.resize(first_read_ + channel.reads.size());
  std::memcpy(arrays_.data() + first_value_, channel.values.data(), channel.values.size() * sizeof(double));
  std::memcpy(arrays_.data() + first_read_, channel.reads.data(), channel.reads.size() * sizeof(SlotRead));

  crossing_share_ = 0;
  most_rows_ = 1;
  unsigned reached_from_afar = 0;
  for (unsigned from = 0; from < matrix.size; ++from) {
    const bool moves = (matrix.movers >> from & 1) != 0;
    for_each_bit(matrix.blocks[from], [&](unsigned to) {
      const Factor factor = channel.tables().factor(matrix.place, from * matrix.size + to);
      // An identity that does not move is truncated only if it meets a term that does (see absorb_key).
      const bool is_awaited = to == 0 && (matrix.movers & 1) == 0 && (!moves || tables_.shape.differentiates());
      if (factor.plain == 0 && factor.adjoint == 0 && !is_awaited) return;
      tables_.targets[from] |= 1U << to;
      crossing_share_ += share_that_leaves(from ^ to) / popcount(matrix.movers);
      if (!moves || tables_.step_cells[from ^ to] == 0) return;
      merges_ = merges_ || (reached_from_afar >> to & 1) != 0;
      reached_from_afar |= 1U << to;
    });
    most_rows_ = std::max<unsigned>(most_rows_, popcount(tables_.targets[from]));
  }
}

/// The share of the rows that a step sends to another rank. A step within one rank's range of cells seldom leaves it,
/// but is counted as any other.
double ExportGate::share_that_leaves(unsigned step) const {
  if (tables_.step_cells[step] == 0) return 0;
  const std::uint32_t ranks = tables_.key_owners.ranks();
  return std::has_single_bit(ranks) ? 1 : 1 - 1.0 / ranks;
}

ExportTables ExportGate::tables_at(const Word* arrays) const {
  ExportTables tables = tables_;
  tables.steps = arrays;
  tables.channels.values = reinterpret_cast<const double*>(arrays + first_value_);
  tables.channels.reads = reinterpret_cast<const SlotRead*>(arrays + first_read_);
  return tables;
}

void ExportGate::check_within_unmerged(const Word* merged, std::span<const std::uint64_t> merged_blocks,
                                       const Word* unmerged, std::span<const std::uint64_t> unmerged_blocks) const {
  const int words = tables_.shape.row_words();
  for (std::size_t block = 0; block < merged_blocks.size(); ++block) {
    std::map<std::uint32_t, std::uint64_t> room;
    for (std::uint64_t row = 0; row < unmerged_blocks[block]; ++row, unmerged += words) {
      ++room[tables_.position(unmerged)];
    }
    for (std::uint64_t row = 0; row < merged_blocks[block]; ++row, merged += words) {
      if (room[tables_.position(merged)]-- != 0) continue;
      throw std::logic_error("premerge overfills block " + std::to_string(block % ExportTables::blocks) + " for rank " +
                             std::to_string(block / ExportTables::blocks) + " at position " +
                             std::to_string(tables_.position(merged)));
    }
  }
}

}  // namespace coset::detail
