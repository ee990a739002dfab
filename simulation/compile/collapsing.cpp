// Replaces the lowered body of a defined gate by one rotation or one matrix, so that the sum is truncated once for it.

#include <coset/simulation/compile/clifford_frame.hpp>
#include <coset/simulation/compile/lowering.hpp>
#include <coset/simulation/terms/row.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <optional>
#include <vector>

namespace coset::detail {
namespace {

constexpr std::size_t most_dense_qubits = 4;

struct SingleRotation {
  std::vector<PauliFactor> axis;
  double angle;
};

/// A copy of the gates from `first` on, with each qubit replaced by its position in `qubits`.
GateList localized(const GateList& gates, std::size_t first, std::span<const Qubit> qubits) {
  GateList local;
  std::vector<PauliFactor> factors;
  for (std::size_t gate = first; gate < gates.size(); ++gate) {
    factors.clear();
    for (const auto [qubit, pauli] : gates.factors(gates[gate])) {
      factors.push_back({static_cast<Qubit>(std::find(qubits.begin(), qubits.end(), qubit) - qubits.begin()), pauli});
    }
    switch (gates[gate].kind) {
      case LoweredGate::Kind::hadamard:
        local.hadamard(factors[0].qubit);
        break;
      case LoweredGate::Kind::cx:
        local.cx(factors[0].qubit, factors[1].qubit);
        break;
      default:
        local.rotate(factors, gates[gate].angle);
    }
  }
  return local;
}

/// Finds the single rotation if the Cliffords around it cancel. Requires that exactly one gate is not a Clifford.
std::optional<SingleRotation> by_folding(const GateList& gates) {
  CliffordFrame frame;
  SingleRotation found{};
  for (std::size_t gate = gates.size(); gate-- > 0;) {
    if (gates[gate].is_clifford()) {
      frame.precede_with(gates, gate, CliffordFrame::Conjugation::schrodinger);
    } else {
      const PackedPauli axis = frame.image(gates.factors(gates[gate]));
      found = {axis.factors(), axis.is_negated() ? -gates[gate].angle : gates[gate].angle};
    }
  }
  return frame.is_identity() ? std::optional(found) : std::nullopt;
}

/// A unitary on a few qubits, as the coefficient of X^x Z^z for each key.
class DenseUnitary {
 public:
  explicit DenseUnitary(std::size_t qubits) : terms_(std::size_t{1} << 2 * qubits), next_(terms_.size()) {
    terms_[0] = 1;
  }

  void follow_with(const GateList& gates, const LoweredGate& gate) {
    as_rotations(gates, gate, [this](std::span<const PauliFactor> axis, double angle) { rotate(axis, angle); });
  }

  std::optional<SingleRotation> as_rotation() const {
    constexpr double rounding = 1e-14;
    Word axis = 0;
    for (Word key = 1; key < terms_.size(); ++key) {
      if (std::abs(terms_[key]) <= rounding) continue;
      if (axis != 0) return std::nullopt;
      axis = key;
    }
    if (axis == 0) return SingleRotation{{}, 0};
    // The two terms are cos(angle / 2) and sin(angle / 2), times one phase.
    const Complex cos = terms_[0];
    const Complex sin = terms_[axis] * power_of_i(1 - popcount(y_slots(axis)));
    const Complex phase = std::polar(1.0, -std::arg(std::abs(cos) > std::abs(sin) ? cos : sin));
    return SingleRotation{PackedPauli{{{0, axis}}}.factors(),
                          2 * std::atan2((sin * phase).real(), (cos * phase).real())};
  }

 private:
  using Complex = std::complex<double>;

  static Complex power_of_i(int power) { return std::array<Complex, 4>{{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}}[power & 3]; }

  void rotate(std::span<const PauliFactor> factors, double angle) {
    Word axis = 0;
    for (const auto [qubit, pauli] : factors) axis |= static_cast<Word>(pauli) << 2 * qubit;
    const double cos = std::cos(angle / 2);
    const Complex sin = std::sin(angle / 2) * power_of_i(popcount(y_slots(axis)) - 1);
    for (Word key = 0; key < terms_.size(); ++key) {
      next_[key ^ axis] = cos * terms_[key ^ axis] + (parity(axis >> 1 & key & x_bits) ? -sin : sin) * terms_[key];
    }
    terms_.swap(next_);
  }

  std::vector<Complex> terms_;
  std::vector<Complex> next_;
};

std::optional<SingleRotation> by_multiplying(const GateList& gates, std::size_t qubits) {
  DenseUnitary product(qubits);
  for (std::size_t gate = 0; gate < gates.size(); ++gate) product.follow_with(gates, gates[gate]);
  return product.as_rotation();
}

/// An operator on up to two qubits, as the coefficient of the Hermitian string with each key.
class LocalOperator {
 public:
  LocalOperator(std::span<const Qubit> qubits, Word key) : qubits_(qubits) { terms_.at(key) = 1; }

  double operator[](Word key) const { return terms_[key]; }

  void push_through(const GateList& gates, const LoweredGate& gate) {
    if (gate.kind == LoweredGate::Kind::channel) return apply(*gates.part(gate), gates.factors(gate));
    std::vector<std::pair<Word, double>> rotations;
    as_rotations(gates, gate,
                 [&](std::span<const PauliFactor> axis, double angle) { rotations.emplace_back(key_of(axis), angle); });
    for (auto last = rotations.rbegin(); last != rotations.rend(); ++last) rotate(last->first, last->second);
  }

 private:
  using Terms = std::array<double, 16>;

  Word key_of(std::span<const PauliFactor> factors) const {
    Word key = 0;
    for (const auto [qubit, pauli] : factors) key |= static_cast<Word>(pauli) << (qubit == qubits_[0] ? 0 : 2);
    return key;
  }

  void rotate(Word axis, double angle) {
    Terms next = terms_;
    for (Word key = 0; key < next.size(); ++key) {
      const int phase = product_phase(axis, key);
      if (phase % 2 == 0) continue;
      next[key ^ axis] = std::cos(angle) * terms_[key ^ axis] + (phase == 1 ? -1 : 1) * std::sin(angle) * terms_[key];
    }
    terms_ = next;
  }

  void apply(const ChannelPart& part, std::span<const PauliFactor> factors) {
    std::vector<Word> probes;
    for (const PauliString& probe : part.probes) {
      probes.push_back(key_of(factors.first(probe.weight())));
      factors = factors.subspan(probe.weight());
    }
    Terms next{};
    for (Word key = 0; key < next.size(); ++key) {
      std::size_t index = 0;
      for (std::size_t i = 0; i < probes.size(); ++i) {
        if (product_phase(probes[i], key) % 2 != 0) index |= std::size_t{1} << (part.is_diagonal ? i : i ^ 1);
      }
      if (part.is_diagonal) next[key] = part.values[index] * terms_[key];
      for (std::size_t to = 0; to < part.size() && !part.is_diagonal; ++to) {
        Word image = key;
        for_each_bit(index ^ to, [&](int i) { image ^= probes[i]; });
        next[image] += part.values[index * part.size() + to] * terms_[key];
      }
    }
    terms_ = next;
  }

  std::span<const Qubit> qubits_;
  Terms terms_{};
};

}  // namespace

void collapse_to_single_rotation(GateList& gates, std::size_t first, std::span<const Qubit> qubits) {
  const bool few_qubits = qubits.size() <= most_dense_qubits;
  std::size_t rotations = 0;
  for (std::size_t gate = first; gate < gates.size() && (rotations < 2 || few_qubits); ++gate) {
    if (gates[gate].kind == LoweredGate::Kind::channel) return;
    rotations += gates[gate].is_clifford() ? 0 : 1;
  }
  if (rotations == 0 || gates.size() - first == 1 || (rotations > 1 && !few_qubits)) return;

  const GateList local = localized(gates, first, qubits);
  std::optional<SingleRotation> found = rotations == 1 ? by_folding(local) : std::nullopt;
  if (!found && few_qubits) found = by_multiplying(local, qubits.size());
  if (!found) return;
  for (PauliFactor& factor : found->axis) factor.qubit = qubits[factor.qubit];
  gates.shrink_to(first);
  gates.rotate(found->axis, found->angle);
}

void collapse_keeping_derivative(GateList& gates, std::size_t first, std::span<const Qubit> qubits) {
  std::optional<LoweredGate> only;
  for (std::size_t gate = first; gate < gates.size(); ++gate) {
    if (gates[gate].is_clifford()) continue;
    if (only || gates[gate].kind == LoweredGate::Kind::channel || gates[gate].angle == 0) return;
    only = gates[gate];
  }
  if (!only || gates.size() - first == 1) return;
  std::optional<SingleRotation> found = by_folding(localized(gates, first, qubits));
  if (!found) return;
  for (PauliFactor& factor : found->axis) factor.qubit = qubits[factor.qubit];
  const VaryingAngle varying =
      only->detail != 0 ? gates.varying_angles()[only->detail - 1] : VaryingAngle{only->angle, 0};
  gates.shrink_to(first);
  gates.set_first_entry(varying.first_entry);
  gates.rotate(found->axis, found->angle == only->angle ? varying.angle : -varying.angle);
}

void collapse_to_single_matrix(GateList& gates, std::size_t first, std::span<const Qubit> qubits) {
  bool is_clifford = true;
  for (std::size_t gate = first; gate < gates.size(); ++gate) {
    is_clifford = is_clifford && gates[gate].is_clifford();
    // Noise may be aimed at other qubits.
    for (const PauliFactor factor : gates.factors(gates[gate])) {
      if (std::ranges::find(qubits, factor.qubit) == qubits.end()) return;
    }
  }
  if (is_clifford || gates.size() - first == 1) return;

  const Word size = Word{1} << 2 * qubits.size();
  std::vector<double> values;
  for (Word from = 0; from < size; ++from) {
    LocalOperator image(qubits, from);
    for (std::size_t gate = gates.size(); gate-- > first;) image.push_through(gates, gates[gate]);
    for (Word to = 0; to < size; ++to) values.push_back(image[to]);
  }
  std::vector<PauliFactor> probes;
  for (const Qubit qubit : qubits) probes.insert(probes.end(), {{qubit, Pauli::X}, {qubit, Pauli::Z}});
  gates.shrink_to(first);
  gates.channel(std::make_shared<const ChannelPart>(ChannelPart::of_matrix(qubits.size(), std::move(values))), probes);
}

}  // namespace coset::detail
