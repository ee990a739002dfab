#pragma once

#include <coset/simulation/engine/arithmetic.hpp>
#include <coset/simulation/plan/gate_graph.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace coset::detail {

/// A rotation on stored rows (see row.hpp).
///
/// A key k that anticommutes with the generator g sees `turn`, with the sine negated if this is odd: the number of
/// slots where g has a Z bit and k an X bit, plus the number of Y in k if `flips_y_parity`.
struct WindowGate {
  std::vector<Bit> bits;  ///< of the generator, as a key holds them
  Turn turn;
  /// Whether partners differ in the parity of their number of Y.
  bool flips_y_parity;

  /// Sets the generator's bits in a key that is zero.
  void write_key(Word* key) const {
    for (const Bit bit : bits) key[bit / 64] |= Word{1} << bit % 64;
  }
};

/// Consecutive rotations that one pass over the sum applies, at most `most_window_gates` of them.
///
/// A component of its GateGraph is active for a key if the key anticommutes with one of its generators. No gate changes
/// which components are active, so the keys fall into classes, the cosets of the span of their active generators, that
/// never meet. Each class can run all its gates alone.
struct Window {
  std::vector<WindowGate> gates;

  Window part(std::size_t begin, std::size_t end) const;
  GateGraph graph() const;

  /// A seeded GF(2)-linear hash of keys that sends every generator to zero, as its value for each bit of a key.
  /// Most values have only a few bits set.
  std::vector<Word> quotient_hash(int key_words, std::uint64_t seed) const;
};

}  // namespace coset::detail
