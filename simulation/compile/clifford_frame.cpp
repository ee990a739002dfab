#include <coset/simulation/compile/clifford_frame.hpp>

#include <algorithm>
#include <utility>

namespace coset::detail {
namespace {

Bit x_bit(PauliFactor factor) { return 2 * factor.qubit; }
Bit z_bit(PauliFactor factor) { return 2 * factor.qubit + 1; }

}  // namespace

void CliffordFrame::precede_with(const GateList& gates, std::size_t gate, Conjugation conjugation) {
  const std::span<const PauliFactor> factors = gates.factors(gates[gate]);
  // Growing moves the rows, so it comes before any reference to one is taken.
  for (const PauliFactor factor : factors) rows_.resize(std::max<std::size_t>(rows_.size(), z_bit(factor) + 1));

  if (gates[gate].kind == LoweredGate::Kind::hadamard) {
    std::swap(row(x_bit(factors[0])), row(z_bit(factors[0])));
  } else if (gates[gate].kind == LoweredGate::Kind::cx) {
    const PauliFactor control = factors[0];
    const PauliFactor target = factors[1];
    set_row_to_product(x_bit(control), row(x_bit(control)), row(x_bit(target)));
    set_row_to_product(z_bit(target), row(z_bit(control)), row(z_bit(target)));
  } else {
    precede_with_turns(factors, conjugation == Conjugation::schrodinger ? gates[gate].turns : 4 - gates[gate].turns);
  }
}

// A string P that anticommutes with the axis G becomes (cos - i sin G) P.
void CliffordFrame::precede_with_turns(std::span<const PauliFactor> axis, int turns) {
  const PackedPauli generator = turns == 2 ? PackedPauli{} : image(axis);
  const auto turn = [&](Bit bit) {
    if (turns != 2) set_row_to_product(bit, generator, row(bit));
    row(bit).multiply_by_i(4 - turns);
  };
  for (const PauliFactor factor : axis) {
    if (factor.pauli != Pauli::X) turn(x_bit(factor));
    if (factor.pauli != Pauli::Z) turn(z_bit(factor));
  }
}

void CliffordFrame::precede_with(const CliffordFrame& inner) {
  CliffordMap composed = inner.to_map();
  for (BitImage& changed : composed) changed.image = image(changed.image);
  rows_.resize(std::max(rows_.size(), inner.rows_.size()));
  for (const BitImage& changed : composed) set_row_to_product(changed.bit, changed.image, {});
}

PackedPauli CliffordFrame::image(std::span<const PauliFactor> factors) const {
  PackedPauli product;
  for (const PauliFactor factor : factors) {
    if (factor.pauli != Pauli::Z) multiply_by_row(product, x_bit(factor));
    if (factor.pauli != Pauli::X) multiply_by_row(product, z_bit(factor));
    if (factor.pauli == Pauli::Y) product.multiply_by_i(1);
  }
  return product;
}

// The images of different qubits commute. So the qubits that no gate has touched can come first, a word at a time.
PackedPauli CliffordFrame::image(const PackedPauli& pauli) const {
  const auto touched_in = [this](std::uint32_t word) {
    return word < touched_qubits_.size() ? touched_qubits_[word] : 0;
  };
  PackedPauli product{{}, pauli.phase};
  for (const auto [word, bits] : pauli.pieces) {
    if (const Word untouched = bits & ~touched_in(word); untouched != 0) product.pieces.push_back({word, untouched});
  }
  for (const PackedPauli::Piece piece : pauli.pieces) {
    for_each_bit(piece.bits & touched_in(piece.word),
                 [&](int bit) { multiply_by_row(product, 64 * piece.word + bit); });
  }
  return product;
}

bool CliffordFrame::is_identity() const {
  return std::all_of(touched_.begin(), touched_.end(), [this](Bit bit) { return rows_[bit].is_bit(bit); });
}

CliffordMap CliffordFrame::to_map() const {
  CliffordMap map;
  for (const Bit bit : touched_) {
    if (!rows_[bit].is_bit(bit)) map.push_back({bit, rows_[bit]});
  }
  return map;
}

void CliffordFrame::reset() {
  for (const Bit bit : touched_) {
    rows_[bit] = {};
    touched_qubits_[bit / 64] = 0;
  }
  touched_.clear();
  words_ = 0;
}

PackedPauli& CliffordFrame::row(Bit bit) {
  if (rows_[bit].pieces.empty()) {
    rows_[bit] = PackedPauli::of_bit(bit);
    touched_.push_back(bit);
    touched_qubits_.resize(std::max<std::size_t>(touched_qubits_.size(), bit / 64 + 1));
    touched_qubits_[bit / 64] |= Word{3} << (bit & 62);
    ++words_;
  }
  return rows_[bit];
}

void CliffordFrame::multiply_by_row(PackedPauli& product, Bit bit) const {
  if (bit < rows_.size() && !rows_[bit].pieces.empty()) {
    scratch_.assign_product(product, rows_[bit]);
  } else {
    scratch_.assign_product(product, PackedPauli::of_bit(bit));
  }
  std::swap(product, scratch_);
}

void CliffordFrame::set_row_to_product(Bit bit, const PackedPauli& left, const PackedPauli& right) {
  scratch_.assign_product(left, right);
  PackedPauli& changed = row(bit);
  words_ += scratch_.pieces.size();
  words_ -= changed.pieces.size();
  std::swap(changed, scratch_);
}

}  // namespace coset::detail
