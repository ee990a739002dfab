// One gate, as the kernels of the export way see it.
#pragma once

#include <coset/simulation/store/row_port.hpp>
#include <coset/simulation/terms/channel_arithmetic.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace coset::detail {

struct WindowGate;

struct PremergeSettings {
  bool is_on = true;
  /// Premerge sorts sources by a hash of their class, which is called their position. It has this many bits, and fewer
  /// put more classes at one position.
  int position_bits = 32;
  /// Whether each batch is also emitted unmerged, to check that merging made no block longer. A debug build does that.
#ifdef NDEBUG
  bool checks = false;
#else
  bool checks = true;
#endif
};

/// One gate, in the memory of the kernels. A step is a string that the gate multiplies keys by. A rotation counts as a
/// gate with two steps, the identity and its generator.
struct ExportTables {
  static constexpr unsigned blocks = 16;
  /// The sources of a position are merged only if there are no more than this.
  static constexpr std::uint32_t most_merged_sources = 64;

  RowShape shape{1};
  Rule rule = {};
  KeyOwners key_owners{};
  std::uint32_t own_rank = 0;
  int position_bits = 32;

  const Word* steps = nullptr;            ///< one key for each step
  std::uint32_t step_cells[blocks] = {};  ///< what each adds to a key's cell

  bool is_rotation = true;
  Turn turn = {};
  bool flips_y_parity = false;

  MatrixGate matrix = {};
  ChannelTables channels = {};
  std::uint16_t targets[blocks] = {};  ///< for each local operator, those that it is sent to

  COSET_INLINE const Word* step(unsigned number) const { return steps + number * shape.key_words(); }

  COSET_INLINE unsigned reading(const Word* key) const {
    return channels.read(matrix.place, [key](std::uint32_t w) { return key[w]; });
  }

  /// A hash that the steps of a channel do not change.
  COSET_INLINE std::uint32_t position(const Word* key) const {
    const Word* const to_identity = step(reading(key) & 15);
    Word hash = 0;
    for (int w = 0; w < shape.key_words(); ++w) hash = mix_bits(hash + (key[w] ^ to_identity[w]));
    return static_cast<std::uint32_t>(hash >> 32 >> (32 - position_bits));
  }
};

/// ExportTables, with their arrays in host memory.
class ExportGate {
 public:
  ExportGate(const WindowGate& gate, RowShape shape, const Rule& rule, KeyOwners key_owners, int own_rank,
             PremergeSettings premerge = {});
  ExportGate(const ExportGate&) = delete;
  ExportGate& operator=(const ExportGate&) = delete;

  const ExportTables& tables() const { return tables_; }

  /// All arrays lie in one. `tables_at` gives the tables that point into a copy of it.
  std::span<const Word> arrays() const { return arrays_; }
  ExportTables tables_at(const Word* arrays) const;

  /// Whether it can make a key for another rank.
  bool crosses_ranks() const { return crossing_share_ > 0; }

  /// The most rows that one source becomes, and about how many of them leave its rank unless they are merged.
  unsigned most_rows_per_source() const { return most_rows_; }
  double rows_sent_per_source() const { return crossing_share_; }

  /// Whether premerge is on, and two steps that leave a rank can make the same key.
  bool merges() const { return merges_; }
  bool checks() const { return checks_; }

  /// Throws std::logic_error if some block of `merged` has more rows at some position than it has in `unmerged`. Both
  /// are what an Exporter emitted, in host memory.
  void check_within_unmerged(const Word* merged, std::span<const std::uint64_t> merged_blocks, const Word* unmerged,
                             std::span<const std::uint64_t> unmerged_blocks) const;

 private:
  void add_matrix(const WindowGate& gate);
  double share_that_leaves(unsigned step) const;

  ExportTables tables_;
  std::vector<Word> arrays_;  // the steps, the values and the reads
  std::size_t first_value_ = 0;
  std::size_t first_read_ = 0;
  unsigned most_rows_ = 2;
  double crossing_share_ = 0;
  bool merges_ = false;
  bool checks_;
};

}  // namespace coset::detail
