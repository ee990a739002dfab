#include <coset/simulation/store/host/bin_program.hpp>

#include <algorithm>

namespace coset::detail {

BinProgram::BinProgram(const Window& window, RowShape shape, const Rule& rule, std::size_t room, double growth,
                       InstructionSet instructions)
    : window(window),
      shape(shape),
      rule(rule),
      room(room),
      growth(growth),
      instructions(instructions),
      loops(BinLoops::of(instructions)),
      generators(window.gates.size() * shape.key_words()),
      reads_from(generators.size() + shape.key_words()),
      channels(window),
      steps(channels.steps.size() * shape.key_words()) {
  const int words = shape.key_words();
  const auto linear_part = [&](const Word* key) {
    std::uint32_t hash = 0;
    loops.hash(key, words, 1, &hash);
    return hash & ~1U;
  };
  const MatrixGate* next_matrix = channels.matrices.data();
  for (const WindowGate& gate : window.gates) {
    Word* const generator = &generators[gates.size() * words];
    write_bits(gate.bits, generator);
    const auto add_reads = [&](Bit part) {
      for (const Bit bit : gate.bits) {
        if (bit % 2 != part) reads.push_back(bit ^ 1);
      }
      return static_cast<std::uint32_t>(reads.size());
    };
    const auto begin = static_cast<std::uint32_t>(reads.size());
    const std::uint32_t hash = linear_part(generator) | (gate.flips_y_parity ? 1 : 0);
    reads_odd_y = reads_odd_y || gate.flips_y_parity;
    gates.push_back({gate.turn, gate.flips_y_parity, hash, begin, add_reads(0), add_reads(1),
                     gate.matrix ? next_matrix++ : nullptr});
  }
  for (const std::span<const Bit> bits : channels.steps) {
    Word* const step = &steps[step_hashes.size() * words];
    write_bits(bits, step);
    step_hashes.push_back(linear_part(step));
  }
  const std::span<const Guide> guides = window.guides ? window.guides->of_slots : std::span<const Guide>();
  for (std::size_t first = 0; first < guides.size(); first += 16) {
    byte_guides.resize(byte_guides.size() + 256);
    Guide* const table = &byte_guides[byte_guides.size() - 256];
    for (std::size_t slot = first, done = 1; slot < std::min(first + 16, guides.size()); slot += 4, done *= 4) {
      for (std::size_t pauli = 1; pauli < 4; ++pauli) {
        for (std::size_t low = 0; low < done; ++low) table[pauli * done + low] = table[low] + guides[slot + pauli];
      }
    }
  }
  for (const WindowNoise& noise : window.noise) write_bits(noise.read_bits, &reads_from[noise.gates_before * words]);
  for (std::size_t at = generators.size(); at-- > 0;) {
    reads_from[at] |= reads_from[at + words] | (generators[at] & x_bits) << 1 | (generators[at] >> 1 & x_bits);
  }
}

}  // namespace coset::detail
