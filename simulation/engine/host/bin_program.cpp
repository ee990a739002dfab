#include <coset/simulation/engine/host/bin_program.hpp>

namespace coset::detail {

BinProgram::BinProgram(const Window& window, RowShape shape, const Truncation& truncation, std::size_t room)
    : window(window),
      shape(shape),
      truncation(truncation),
      room(room),
      generators(window.gates.size() * shape.key_words()),
      read_later(generators.size()),
      channels(window),
      steps(channels.steps.size() * shape.key_words()) {
  const int words = shape.key_words();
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
    gates.push_back({gate.turn, gate.flips_y_parity, linear_hash(generator, words), begin, add_reads(0), add_reads(1),
                     gate.matrix ? next_matrix++ : nullptr});
  }
  for (const std::span<const Bit> bits : channels.steps) {
    Word* const step = &steps[step_hashes.size() * words];
    write_bits(bits, step);
    step_hashes.push_back(linear_hash(step, words));
  }
  for (const WindowNoise& noise : window.noise) {
    if (noise.gates_before > 0) write_bits(noise.read_bits, &read_later[(noise.gates_before - 1) * words]);
  }
  for (std::size_t at = generators.size(); at-- > static_cast<std::size_t>(words);) {
    read_later[at - words] |= read_later[at] | (generators[at] & x_bits) << 1 | (generators[at] >> 1 & x_bits);
  }
}

}  // namespace coset::detail
