#include <coset/simulation/engine/tiled/tile_tables.hpp>

#include <algorithm>

namespace coset::detail {

TileTables::TileTables(Arena& arena, std::size_t gate_count, int key_words)
    : key_words(key_words),
      quads(static_cast<int>(divide_up<std::size_t>(gate_count, 128))),
      set_words(static_cast<int>(divide_up<std::size_t>(gate_count, 32))),
      gates(arena.take<Word>(gate_count * (generator + key_words))),
      read(arena.take<Word>(key_words)),
      columns(arena.take<GateQuad>(std::size_t{64} * key_words * quads)),
      quotient(arena.take<Word>(std::size_t{64} * key_words)),
      components(arena.take<TileComponent>(gate_count)),
      followers(arena.take<std::uint32_t>(gate_count * set_words)) {}

void TileTables::fill(const Window& window, std::uint64_t seed) {
  std::ranges::copy(window.quotient_hash(key_words, seed), quotient);
  const GateGraph graph = window.graph();
  largest_component = static_cast<int>(graph.largest_component());
  for (std::size_t gate = 0; gate < window.gates.size(); ++gate) {
    const WindowGate& written = window.gates[gate];
    Word* const record = gates + gate * (generator + key_words);
    written.write_key(record + generator);
    record[cos] = bit_cast<Word>(written.turn.cos);
    record[sin] = bit_cast<Word>(written.turn.sin);
    record[hash_step] = entry_hash(linear_hash(record + generator, key_words), written.flips_y_parity);

    for (const Bit bit : written.bits) {
      read[bit / 64] |= Word{1} << (bit ^ 1) % 64;
      GateQuad& quad = columns[std::size_t{bit ^ 1} * quads + gate / 128];
      (gate % 128 < 64 ? quad.low : quad.high) |= Word{1} << gate % 64;
      components[graph.component(gate)].bits[bit / 64 % folded_words] |= Word{1} << bit % 64;
    }
    graph.anticommuting(written.bits).for_each([&](std::size_t other) {
      if (other > gate) followers[gate * set_words + other / 32] |= 1U << other % 32;
    });
  }
  for (std::size_t gate = 0; gate < window.gates.size(); ++gate) {
    components[gate] = components[graph.component(gate)];
    components[gate].neighbours = graph.members(graph.component(gate)).words[gate / 64];
  }
}

}  // namespace coset::detail
