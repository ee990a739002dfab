#pragma once

#include <coset/simulation/compile/packed_pauli.hpp>
#include <coset/simulation/model/gate_list.hpp>

#include <cstddef>
#include <span>
#include <vector>

namespace coset::detail {

/// What a Clifford does to X or Z on one qubit.
struct BitImage {
  Bit bit;
  PackedPauli image;
};

/// A Clifford, as the images of the bits that it changes.
using CliffordMap = MeteredVector<BitImage>;

/// A Clifford conjugation T that is built up gate by gate, starting from the identity. Its cost depends on the qubits
/// that gates have touched and not on how many there are.
class CliffordFrame {
 public:
  enum class Conjugation : std::uint8_t {
    schrodinger,  ///< by a gate U, P becomes U P U^-1
    heisenberg,   ///< P becomes U^-1 P U
  };

  /// Becomes the map that first conjugates by the Clifford `gates[gate]` and then does what this one did.
  void precede_with(const GateList& gates, std::size_t gate, Conjugation conjugation);

  /// Becomes the map that first does `inner` and then what this one did.
  void precede_with(const CliffordFrame& inner);

  /// Applies T to the Hermitian string with these factors.
  PackedPauli image(std::span<const PauliFactor> factors) const;
  PackedPauli image(const PackedPauli& pauli) const;

  bool is_identity() const;
  CliffordMap to_map() const;

  /// The number of words in all images, which measures its memory.
  std::size_t words() const { return words_; }

  /// Becomes the identity.
  void reset();

 private:
  PackedPauli& row(Bit bit);
  void multiply_by_row(PackedPauli& product, Bit bit) const;
  void set_row_to_product(Bit bit, const PackedPauli& left, const PackedPauli& right);
  void precede_with_turns(std::span<const PauliFactor> axis, int turns);

  MeteredVector<PackedPauli> rows_;  // by bit; one with no pieces stands for the bit itself
  std::vector<Bit> touched_;
  std::vector<Word> touched_qubits_;  // a key with both bits of each qubit that has one in `touched_`
  std::size_t words_ = 0;
  mutable PackedPauli scratch_;
};

}  // namespace coset::detail
