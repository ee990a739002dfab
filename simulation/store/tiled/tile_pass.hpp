#pragma once

#include <coset/simulation/store/tiled/tile_shape.hpp>

#include <cstddef>
#include <cstdint>

namespace coset::detail {

/// Finds rows by their number, in pages of 2^shift.
struct RowTable {
  Word* const* pages;
  int shift;

  COSET_INLINE Word* row(std::uint32_t number, int row_words) const {
    return pages[number >> shift] + static_cast<std::size_t>(number & ((1U << shift) - 1)) * row_words;
  }
};

/// What a kernel did with a row. Rows are updated where they lie, and the marked ones are moved aside afterwards.
enum class RowState : std::uint8_t { kept, gone, handed_back };

/// Positions in the sorted order of a pass.
struct Extent {
  std::uint32_t begin;
  std::uint32_t end;

  COSET_INLINE std::uint32_t size() const { return end - begin; }
};

/// A size of team that runs tiles.
struct Tier {
  std::size_t tile_bytes;  ///< of fast memory
  int team_size;
  std::uint32_t teams;  ///< that run at once
};

/// All that the kernels of one pass are told.
struct TilePass {
  TileTables tables;
  Report report;
  Rule rule;
  std::uint64_t seed;

  RowTable table;
  std::uint32_t first_row;  ///< the pass acts on this row and all after it
  std::uint32_t rows;
  std::uint32_t stride = 1;     ///< more if `rows` counts a sample, of one row in so many
  std::uint32_t free_rows = 0;  ///< after the last

  std::uint32_t idle_hash = 0;      ///< of rows that the window leaves alone; all other hashes are less
  std::uint32_t* hashes = nullptr;  ///< of classes; sorted before the tiles run
  std::uint32_t* order = nullptr;   ///< the row of each hash, counting from `first_row`
  RowState* states = nullptr;       ///< by row, counting from `first_row`

  /// The sorted rows are cut into chunks, and a team of the first tier takes the groups that begin in one.
  std::uint32_t chunk_rows = 1;
  Extent* crossing = nullptr;       ///< for the start of each chunk and the end of the last, the group that crosses it
  std::uint32_t largest_group = 0;  ///< that any tier tries

  /// Each tier has more fast memory for a team than the one before, and takes the groups that were too much for that.
  int tier = 0;
  TileShape shape = {};
  const Extent* taken_over = nullptr;
  Extent* passed_on = nullptr;  ///< null for the last tier
  std::uint32_t most_passed_on = 0;

  COSET_INLINE std::uint32_t chunks() const { return divide_up(rows, chunk_rows); }
  COSET_INLINE std::uint32_t chunk_start(std::uint32_t chunk) const {
    return chunk < chunks() ? chunk * chunk_rows : rows;
  }
};

}  // namespace coset::detail
