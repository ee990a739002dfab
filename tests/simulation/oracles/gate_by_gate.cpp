#include "gate_by_gate.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <optional>
#include <stdexcept>

#include "gate_matrices.hpp"

namespace coset::test {
namespace {

/// One of I, X, Y and Z for each qubit.
using Label = std::string;
using Terms = std::map<Label, double>;

constexpr std::string_view letters = "IXZY";  // by the value of a Pauli

char letter_of(Pauli pauli) { return letters[static_cast<std::size_t>(pauli)]; }
Pauli pauli_of(char letter) { return static_cast<Pauli>(letters.find(letter)); }

struct Rotation {
  Label axis;  // on the gate's qubits
  double angle;
};

std::optional<Rotation> as_rotation(const GateView& gate) {
  static const std::map<std::string_view, Label> axes{{"rx", "X"},   {"ry", "Y"},   {"rz", "Z"},
                                                      {"p", "Z"},    {"u1", "Z"},   {"rxx", "XX"},
                                                      {"ryy", "YY"}, {"rzz", "ZZ"}, {"rzx", "ZX"}};
  if (axes.contains(gate.name)) return Rotation{axes.at(gate.name), gate.angles[0]};
  if (gate.name == "t") return Rotation{"Z", std::numbers::pi / 4};
  if (gate.name == "tdg") return Rotation{"Z", -std::numbers::pi / 4};
  if (gate.name != "rotation") return std::nullopt;
  Label axis;
  for (const Pauli pauli : gate.axis) axis += letter_of(pauli);
  return Rotation{axis, gate.angles[0]};
}

bool is_clifford_angle(double angle) { return std::abs(std::remainder(angle, std::numbers::pi / 2)) <= 1e-12; }

/// Replaces `label` by the string of axis * label, and returns the power of i in front of it.
int multiply(const Label& axis, std::span<const Qubit> qubits, Label& label) {
  int power = 0;
  for (std::size_t factor = 0; factor < axis.size(); ++factor) {
    const char left = axis[factor];
    char& right = label[qubits[factor]];
    if (right == 'I' || right == left) {
      right = right == 'I' ? left : 'I';
      continue;
    }
    power += (right - left + 3) % 3 == 1 ? 1 : 3;  // XY = iZ, YZ = iX, ZX = iY
    right = static_cast<char>('X' + 'Y' + 'Z' - left - right);
  }
  return power % 4;
}

Terms rotated(const Terms& terms, const Rotation& rotation, std::span<const Qubit> qubits) {
  const bool clifford = is_clifford_angle(rotation.angle);
  const double cosine = clifford ? std::round(std::cos(rotation.angle)) : std::cos(rotation.angle);
  const double sine = clifford ? std::round(std::sin(rotation.angle)) : std::sin(rotation.angle);
  Terms result;
  for (const auto& [label, coefficient] : terms) {
    Label partner = label;
    const int power = multiply(rotation.axis, qubits, partner);
    if (power % 2 == 0) {
      result.emplace_hint(result.end(), label, coefficient);
      continue;
    }
    if (cosine != 0) result[label] += cosine * coefficient;
    if (sine != 0) result[partner] += (power == 3 ? sine : -sine) * coefficient;  // i * i^power
  }
  return result;
}

/// For each string P on a gate's qubits, the string and sign of U^dagger P U.
using CliffordTable = std::map<Label, std::pair<Label, double>>;

CliffordTable tabulate(const std::string& name) {
  const TextbookGate& gate = textbook_gates().at(name);
  if (gate.angles != 0 || gate.qubits > 2) throw std::logic_error("the gate-by-gate oracle cannot apply " + name);
  std::map<Label, Matrix> strings;
  for (std::size_t code = 0; code < std::size_t{1} << 2 * gate.qubits; ++code) {
    Label label{letters[code % 4], letters[code / 4]};
    label.resize(gate.qubits);
    std::vector<Pauli> paulis(label.size());
    std::ranges::transform(label, paulis.begin(), pauli_of);
    strings[label] = pauli_matrix(paulis);
  }
  const Matrix unitary = gate.matrix({});
  CliffordTable table;
  for (const auto& [label, matrix] : strings) {
    const Matrix image = product(adjoint(unitary), product(matrix, unitary));
    for (const auto& [candidate, candidate_matrix] : strings) {
      // This is plus or minus the identity for the right candidate.
      const Matrix quotient = product(image, candidate_matrix);
      double mean = 0;
      for (std::size_t row = 0; row < quotient.size(); ++row) mean += quotient[row][row].real();
      mean /= static_cast<double>(quotient.size());
      if (std::abs(mean) > 1 - 1e-9) table[label] = {candidate, std::round(mean)};
    }
  }
  if (table.size() != strings.size()) throw std::logic_error(name + " is not a Clifford gate");
  return table;
}

Terms conjugated(const Terms& terms, const GateView& gate) {
  static std::map<std::string, CliffordTable> tables;
  const std::string name(gate.name);
  if (!tables.contains(name)) tables[name] = tabulate(name);
  const CliffordTable& table = tables[name];
  Terms result;
  for (const auto& [label, coefficient] : terms) {
    Label local;
    for (const Qubit qubit : gate.qubits) local += label[qubit];
    const auto& [image, sign] = table.at(local);
    Label moved = label;
    for (std::size_t factor = 0; factor < image.size(); ++factor) moved[gate.qubits[factor]] = image[factor];
    result.emplace_hint(result.end(), std::move(moved), sign * coefficient);
  }
  return result;
}

class Run {
 public:
  Run(const Circuit& circuit, const PauliSum& observable, const PropagateOptions& options)
      : circuit_(circuit), options_(options) {
    for (std::size_t term = 0; term < observable.size(); ++term) {
      Label label(circuit.qubits(), 'I');
      for (const PauliFactor& factor : observable.string(term)) label.at(factor.qubit) = letter_of(factor.pauli);
      terms_[label] += observable.coefficient(term);
    }
    truncate();
  }

  StepReport step() {
    for (std::size_t index = circuit_.size(); index-- > 0;) {
      const GateView gate = circuit_[index];
      const std::optional<Rotation> rotation = as_rotation(gate);
      const bool clifford = !rotation || is_clifford_angle(rotation->angle);
      if (!clifford) truncate();  // a run of Cliffords may have ended here
      terms_ = rotation ? rotated(terms_, *rotation, gate.qubits) : conjugated(terms_, gate);
      if (!clifford) truncate();
    }
    truncate();
    return {.value = value(), .terms = terms_.size(), .dropped_l1 = dropped_, .dropped_l2 = std::sqrt(squares_)};
  }

  PauliSum sum() const {
    PauliSum result;
    for (const auto& [label, coefficient] : terms_) {
      std::vector<PauliFactor> factors;
      for (Qubit qubit = 0; qubit < label.size(); ++qubit) {
        if (label[qubit] != 'I') factors.push_back({qubit, pauli_of(label[qubit])});
      }
      result.add(PauliString(factors), coefficient);
    }
    return result;
  }

 private:
  bool too_heavy(const Label& label) const {
    if (!options_.max_weight) return false;
    return label.size() - static_cast<std::size_t>(std::ranges::count(label, 'I')) > *options_.max_weight;
  }

  void truncate() {
    std::erase_if(terms_, [&](const auto& term) {
      if (std::abs(term.second) > options_.cutoff && !too_heavy(term.first)) return false;
      dropped_ += std::abs(term.second);
      squares_ += term.second * term.second;
      return true;
    });
  }

  double value() const {
    double total = 0;
    for (auto [label, coefficient] : terms_) {
      if (label.find_first_of("XY") != Label::npos) continue;
      for (std::size_t qubit = 0; qubit < options_.state.size(); ++qubit) {
        if (label[qubit] == 'Z' && options_.state[qubit] == '1') coefficient = -coefficient;
      }
      total += coefficient;
    }
    return total;
  }

  const Circuit& circuit_;
  const PropagateOptions& options_;
  Terms terms_;
  double dropped_ = 0;
  double squares_ = 0;
};

}  // namespace

GateByGateResult propagate_gate_by_gate(const Circuit& circuit, const PauliSum& observable,
                                        const PropagateOptions& options) {
  Run run(circuit, observable, options);
  GateByGateResult result;
  for (std::size_t step = 0; step < options.repeat; ++step) result.steps.push_back(run.step());
  result.sum = run.sum();
  return result;
}

}  // namespace coset::test
