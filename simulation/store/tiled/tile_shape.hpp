#pragma once

#include <coset/simulation/store/tiled/tile_tables.hpp>

#include <cstddef>
#include <cstdint>

namespace coset::detail {

/// A term in a tile's hash table. It is one word, so that one load reads it.
class TileNode {
 public:
  COSET_INLINE TileNode(std::uint32_t hash, std::uint32_t group, std::uint32_t next = 0)
      : bits_(Word{group << 16 | next} << 32 | hash) {}

  /// The entry_hash, plus an even number that depends on the group.
  COSET_INLINE std::uint32_t hash() const { return static_cast<std::uint32_t>(bits_); }
  COSET_INLINE std::uint32_t group() const { return static_cast<std::uint32_t>(bits_ >> 32) >> 16; }
  /// The next entry in the chain of its slot.
  COSET_INLINE std::uint32_t next() const { return static_cast<std::uint32_t>(bits_ >> 32) & 0xffff; }

 private:
  Word bits_;
};

struct alignas(16) TileTurn {
  double cos;
  double sin;
};

/// What the threads of a team tell each other.
struct TileCounts {
  std::uint32_t events;  ///< in all rounds so far
  std::uint32_t listed;
  std::uint32_t swept[3];     ///< entries that a sweep found done, at work and dead
  std::uint32_t unconfirmed;  ///< not zero if a hash has misled a thread
  std::uint32_t vacated;      ///< rows whose term has died
  std::uint32_t newcomers;    ///< terms that were born and have lived
  std::uint32_t broadcast;
};

/// How a team's fast memory is laid out. A group is a run of rows with one class hash: a class, or by chance a few. A
/// tile is some whole groups, and its entries are their rows and what those give birth to.
struct TileShape {
  static constexpr std::uint32_t most_room = 8190;

  TileShape() = default;
  /// Requires `room >= 2`.
  TileShape(const TileTables& tables, std::uint32_t room);

  /// The most room that takes no more than `bytes`.
  static std::uint32_t room_in(const TileTables& tables, std::size_t bytes);

  std::uint32_t room = 0;           ///< for entries
  std::uint32_t slots = 0;          ///< of the hash table
  std::uint32_t groups = 0;         ///< the most in a tile
  std::uint32_t largest_group = 0;  ///< that is tried

  // Where the arrays of a TermTile begin.
  std::uint32_t turns = 0, keys = 0, coefficients = 0, nodes = 0, slopes = 0, steps = 0, heads = 0, events = 0;
  std::uint32_t gates_left = 0, tasks = 0, noise_due = 0, list = 0, is_reborn = 0;
  std::uint32_t bytes = 0;
};

}  // namespace coset::detail
