#include <coset/simulation/engine/row.hpp>
#include <coset/simulation/plan/single_matrix.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace coset::detail {
namespace {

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
