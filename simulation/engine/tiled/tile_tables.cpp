#include <coset/simulation/engine/tiled/tile_tables.hpp>

#include <algorithm>

namespace coset::detail {
namespace {

void insert(Word* set, std::size_t member) { set[member / 64] |= Word{1} << member % 64; }

template <class Item>
void copy_into(const std::vector<Item>& from, const Item* table) {
  std::ranges::copy(from, const_cast<Item*>(table));
}

std::size_t noise_block_count(const Window& window) {
  return divide_up<std::size_t>(window.noise.size(), NoiseBlock::size);
}

void fill_noise(TileTables& tables, const Window& window) {
  const auto words = static_cast<std::size_t>(tables.key_words);
  for (std::size_t channel = 0; channel < window.noise.size(); ++channel) {
    const WindowNoise& noise = window.noise[channel];
    write_bits(noise.read_bits, tables.any_noise_read);
    const std::size_t number = channel / NoiseBlock::size;
    const std::uint32_t member = 1U << channel % NoiseBlock::size;
    write_bits(noise.read_bits, tables.noise_read + number * words);
    for (const Bit bit : noise.read_bits) tables.noise_columns[number * 64 * words + bit] |= member;
    if (noise.is_uniform) {
      NoiseBlock& block = tables.noise_blocks[number];
      const Factor factor = tables.uniform_factors[channel] = tables.channels.factor(tables.channels.noise[channel], 1);
      if (block.uniform == 0) block.common_factor = factor;
      block.uniform |= member;
      if (factor.plain == block.common_factor.plain && factor.adjoint == block.common_factor.adjoint)
        block.common |= member;
    }
    if (noise.gates_before < window.gates.size()) ++tables.noise_before[noise.gates_before];
  }
  for (int gate = 1; gate < tables.gate_count; ++gate) tables.noise_before[gate] += tables.noise_before[gate - 1];
}

}  // namespace

TileTables::TileTables(Arena& arena, const Window& window, const ChannelArrays& arrays, RowShape shape)
    : shape(shape),
      key_words(shape.key_words()),
      gate_count(static_cast<int>(window.gates.size())),
      quads(divide_up(gate_count, 128)),
      set_words(std::max(1, divide_up(gate_count, 32))),
      gates(arena.take<Word>((gate_count + arrays.steps.size()) * (generator + key_words))),
      read(arena.take<Word>(key_words)),
      columns(arena.take<GateQuad>(std::size_t{64} * key_words * quads)),
      quotient(arena.take<Word>(std::size_t{64} * key_words)),
      components(arena.take<TileComponent>(gate_count)),
      followers(arena.take<std::uint32_t>(window.gates.size() * set_words)),
      pushes(arena.take<double>(gate_count)),
      has_matrices(!arrays.matrices.empty()),
      noise_count(static_cast<int>(window.noise.size())),
      channels{arena.take<SlotRead>(arrays.reads.size()), arena.take<double>(arrays.values.size()),
               arena.take<ChannelPlace>(arrays.noise.size()), arena.take<MatrixGate>(arrays.matrices.size())},
      matrix_set(arena.take<Word>(most_window_gates / 64)),
      always_active(arena.take<Word>(most_window_gates / 64)),
      identity_movers(arena.take<Word>(most_window_gates / 64)),
      noise_before(arena.take<std::uint16_t>(gate_count)),
      any_noise_read(arena.take<Word>(key_words)),
      noise_blocks(arena.take<NoiseBlock>(noise_block_count(window))),
      noise_read(arena.take<Word>(noise_block_count(window) * key_words)),
      noise_columns(arena.take<std::uint32_t>(noise_block_count(window) * 64 * key_words)),
      uniform_factors(arena.take<Factor>(noise_count)) {}

void TileTables::fill(const Window& window, const ChannelArrays& arrays, std::uint64_t seed) {
  std::ranges::copy(window.quotient_hash(key_words, seed), quotient);
  const GateGraph graph = window.graph();
  largest_component = std::max(1, static_cast<int>(graph.largest_component()));
  const auto write_record = [&](std::size_t number, std::span<const Bit> bits, bool flips_y_parity) {
    Word* const record = gates + number * (generator + key_words);
    write_bits(bits, record + generator);
    record[hash_step] = entry_hash(linear_hash(record + generator, key_words), flips_y_parity);
    return record;
  };

  Word matrices = 0;
  for (std::size_t gate = 0; gate < window.gates.size(); ++gate) {
    const WindowGate& written = window.gates[gate];
    Word* const record = write_record(gate, written.bits, written.flips_y_parity);
    record[cos] = bit_cast<Word>(written.turn.cos);
    record[sin] = bit_cast<Word>(written.turn.sin);
    pushes[gate] = written.turn.push;
    if (written.matrix) {
      record[hash_step] |= ++matrices << 32;
      insert(matrix_set, gate);
      if (written.node().is_always_active) insert(always_active, gate);
      if ((written.matrix->gate.movers & 1) != 0) insert(identity_movers, gate);
    }

    for (const Bit bit : written.bits) {
      insert(read, bit ^ 1);
      GateQuad& quad = columns[std::size_t{bit ^ 1} * quads + gate / 128];
      (gate % 128 < 64 ? quad.low : quad.high) |= Word{1} << gate % 64;
      components[graph.component(gate)].bits[bit / 64 % folded_words] |= Word{1} << bit % 64;
    }
    graph.neighbours(written.node()).for_each([&](std::size_t other) {
      if (other > gate) followers[gate * set_words + other / 32] |= 1U << other % 32;
    });
  }
  for (std::size_t gate = 0; gate < window.gates.size(); ++gate) {
    components[gate] = components[graph.component(gate)];
    components[gate].neighbours = graph.members(graph.component(gate)).words[gate / 64];
  }

  for (std::size_t step = 0; step < arrays.steps.size(); ++step) {
    write_record(gate_count + step, arrays.steps[step], false);
  }
  copy_into(arrays.reads, channels.reads);
  copy_into(arrays.values, channels.values);
  copy_into(arrays.noise, channels.noise);
  copy_into(arrays.matrices, channels.matrices);
  fill_noise(*this, window);
}

}  // namespace coset::detail
