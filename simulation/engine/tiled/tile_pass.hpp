#pragma once

#include <coset/simulation/engine/tiled/tile_tables.hpp>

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

/// A group is a run of rows with one class hash: a class, or by chance a few. The sorted rows are cut into tiles, and
/// a team takes the groups that begin in its tile.
struct TileShape {
  static constexpr std::uint32_t most_room = 8191;

  std::uint32_t rows;           ///< in a tile
  std::uint32_t largest_group;  ///< a larger one that crosses the end of a tile is handed back untried
  std::uint32_t room;           ///< for entries, which are the rows and all that they give birth to
};

/// The two sizes of team that a specialization may run tiles in.
enum class TileSize : std::uint8_t { small, large };

/// All that the kernels of one pass are told.
struct TilePass {
  TileTables tables;
  Report report;
  Truncation truncation;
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

  TileShape shape = {};
  Extent* crossing = nullptr;  ///< for the start of each tile and the end of the last, the group that crosses it

  COSET_INLINE std::uint32_t tiles() const { return divide_up(rows, shape.rows); }

  COSET_INLINE std::uint32_t tile_start(std::uint32_t tile) const { return tile < tiles() ? tile * shape.rows : rows; }
};

}  // namespace coset::detail
