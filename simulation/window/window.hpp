#pragma once

#include <coset/simulation/model/channel_form.hpp>
#include <coset/simulation/terms/channel_arithmetic.hpp>
#include <coset/simulation/window/gate_graph.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace coset::detail {

inline constexpr std::size_t most_window_noise = 2048;

/// Sets some bits in a key.
inline void write_bits(std::span<const Bit> bits, Word* key) {
  for (const Bit bit : bits) key[bit / 64] |= Word{1} << bit % 64;
}

/// A channel that is not diagonal, on stored rows.
struct WindowMatrix {
  SharedPart part;
  std::vector<SlotRead> reads;
  MatrixGate gate;                      ///< without its places in any table
  std::vector<std::vector<Bit>> steps;  ///< the bits of each
  std::vector<unsigned> span;           ///< some steps, of which all that the channel can take are products
};

/// A rotation or a matrix on stored rows (see row.hpp).
///
/// A key k that anticommutes with the generator g of a rotation sees `turn`, mirrored if this is odd: the number of
/// slots where g has a Z bit and k an X bit, plus the number of Y in k if `flips_y_parity`.
struct WindowGate {
  std::vector<Bit> bits;  ///< of the generator, or of all steps, as a key holds them
  Turn turn = {};
  /// Whether partners differ in the parity of their number of Y.
  bool flips_y_parity = false;
  /// Whether the angle of `turn` is the negative of the rotation's.
  bool is_mirrored = false;
  std::size_t varying_angle = 0;  ///< see Operation
  std::shared_ptr<const WindowMatrix> matrix = {};
  std::size_t operation = 0;  ///< its position in its Segment

  GateGraph::Node node() const;
};

/// Pauli noise on stored rows. It changes no key, so it has no part in classes.
struct WindowNoise {
  SharedPart part;
  std::vector<SlotRead> reads;
  std::vector<Bit> read_bits;  ///< a key with none of these is left alone
  std::size_t gates_before;
  bool is_uniform = false;    ///< whether all keys with one of those bits have the factor of the reading 1
  std::size_t operation = 0;  ///< its position in its Segment
};

/// Consecutive operations that one pass over the sum applies: at most `most_window_gates` gates, which can change a
/// key, and at most `most_window_noise` Pauli channels among them.
///
/// A component of its GateGraph is active for a key if the key meets one of its gates. No gate changes which components
/// are active, so the keys fall into classes, the cosets of the span of their active generators and steps, that never
/// meet. Each class can run all its gates alone. A channel that is not unital could take a key out of its reach, so it
/// counts as active for all.
struct Window {
  std::vector<WindowGate> gates;
  std::vector<WindowNoise> noise = {};

  bool empty() const { return gates.empty() && noise.empty(); }

  /// The positions of its first operation and after its last. Both require that it is not empty.
  std::size_t first_operation() const;
  std::size_t end_operation() const;

  /// Gates [begin, end), with the noise before each. The part that ends the window also has the noise after that.
  Window part(std::size_t begin, std::size_t end) const;
  GateGraph graph() const;

  /// For a window that cannot be halved, the most terms that one can turn into. Otherwise 0.
  std::size_t growth_if_indivisible() const;

  /// A seeded GF(2)-linear hash of keys that sends every generator to zero, as its value for each bit of a key.
  /// Most values have only a few bits set.
  std::vector<Word> quotient_hash(int key_words, std::uint64_t seed) const;
};

/// The arrays of ChannelTables for a window, in host memory.
struct ChannelArrays {
  explicit ChannelArrays(const Window& window);

  ChannelTables tables() const { return {reads.data(), values.data(), noise.data(), matrices.data()}; }

  std::vector<SlotRead> reads;
  std::vector<double> values;
  std::vector<ChannelPlace> noise;
  std::vector<MatrixGate> matrices;
  std::vector<std::span<const Bit>> steps;  ///< last as long as the window
};

}  // namespace coset::detail
