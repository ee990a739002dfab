#include <coset/simulation/store/tiled/tile_shape.hpp>
#include <coset/simulation/store/tiled/tuning.hpp>

#include <algorithm>
#include <utility>

namespace coset::detail {

TileShape::TileShape(const TileTables& tables, std::uint32_t room)
    : room(room),
      slots(divide_up(static_cast<std::uint32_t>(tiled_tuning::slots_per_entry * room), 4U) * 4),
      groups(divide_up(room, tiled_tuning::entries_per_group)),
      largest_group(static_cast<std::uint32_t>(tiled_tuning::largest_group * room)) {
  constexpr std::size_t alignment = alignof(TileTurn);
  const auto take = [this](std::size_t count, std::size_t size) {
    return std::exchange(bytes, static_cast<std::uint32_t>(bytes + divide_up(count * size, alignment) * alignment));
  };
  const auto gates = static_cast<std::size_t>(tables.gate_count);
  take(1, sizeof(TileCounts));
  turns = take(gates, sizeof(TileTurn));
  keys = take(room, sizeof(Word) * tables.key_words);
  coefficients = take(room, sizeof(Word) * (tables.shape.row_words() - tables.key_words));
  nodes = take(room, sizeof(TileNode));
  slopes = take(tables.shape.differentiates() ? gates : 0, sizeof(std::uint64_t));
  steps = take(gates, sizeof(std::uint32_t));
  heads = take(slots, sizeof(std::uint32_t));
  events = take(room, sizeof(std::uint32_t));
  gates_left = take(groups, sizeof(std::uint32_t) * tables.set_words);
  tasks = take(groups, 2 * sizeof(std::uint32_t));
  noise_due = take(tables.noise_count > 0 ? groups : 0, sizeof(std::uint32_t));
  list = take(room, sizeof(std::uint16_t));
  is_reborn = take(room, sizeof(bool));
}

std::uint32_t TileShape::room_in(const TileTables& tables, std::size_t bytes) {
  const auto most =
      static_cast<std::uint32_t>(std::min<std::size_t>(most_room, bytes / sizeof(Word) / tables.key_words));
  std::uint32_t room = 0;
  for (std::uint32_t step = (most_room + 2) / 2; step >= 2; step /= 2) {
    if (room + step <= most && TileShape(tables, room + step).bytes <= bytes) room += step;
  }
  return room;
}

}  // namespace coset::detail
