#include <coset/simulation/compile/mirror.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <iterator>
#include <map>
#include <numbers>
#include <ranges>
#include <utility>
#include <vector>

namespace coset::detail {
namespace {

constexpr double half_turn = std::numbers::pi;
/// Two rotations undo each other if their angles add up to less than this. Files often have ten digits or so.
constexpr double angle_tolerance = 1e-9;

/// exp(-i angle generator / 2), where the generator has no minus sign.
struct Rotation {
  PackedPauli generator;
  double angle;

  static Rotation about(PackedPauli axis, double angle) {
    if (!axis.is_negated()) return {std::move(axis), angle};
    axis.multiply_by_i(2);
    return {std::move(axis), -angle};
  }

  /// The engine takes P to R^H P R for a rotation R, so a `sign` of -1 takes it to R P R^H.
  Operation operation(double sign) const {
    return {.generator = generator, .cos = std::cos(angle), .sin = sign * std::sin(angle)};
  }
};

using Rotations = std::vector<Rotation>;

/// Finds the rotation about this generator, if there is one that commutes with all that follow it.
Rotations::iterator find_at_end(Rotations::iterator first, Rotations::iterator end, const PackedPauli& generator) {
  for (auto at = end; at != first && !anticommute(std::prev(at)->generator, generator); --at) {
    if (std::prev(at)->generator.pieces == generator.pieces) return std::prev(at);
  }
  return end;
}

/// A circuit as some rotations and then one Clifford.
struct FoldedCircuit {
  Rotations rotations;
  CliffordFrame clifford;  ///< takes P to R^H P R

  explicit FoldedCircuit(const GateList& gates) {
    for (std::size_t gate = 0; gate < gates.size(); ++gate) {
      if (gates[gate].is_clifford()) {
        clifford.precede_with(gates, gate, CliffordFrame::Conjugation::heisenberg);
      } else if (gates[gate].weight > 0) {
        rotate(gates.factors(gates[gate]), gates[gate].angle);
      }
    }
  }

  /// Half turns go into the Clifford, since a transpiler may write an inverse with angles that differ by pi.
  void rotate(std::span<const PauliFactor> axis, double angle) {
    const double half_turns = std::round(angle / half_turn);
    append(Rotation::about(clifford.image(axis), angle - half_turns * half_turn));
    GateList pauli;
    pauli.rotate(axis, std::fmod(half_turns, 2) * half_turn);
    if (pauli.size() > 0) clifford.precede_with(pauli, 0, CliffordFrame::Conjugation::heisenberg);
  }

  void append(Rotation rotation) {
    const auto same = find_at_end(rotations.begin(), rotations.end(), rotation.generator);
    if (same == rotations.end()) return rotations.push_back(std::move(rotation));
    same->angle = std::remainder(same->angle + rotation.angle, 2 * half_turn);
    if (std::abs(same->angle) < angle_tolerance) rotations.erase(same);
  }
};

/// Takes the inverse of a rotation off the end of the circuit, of which the rotations from `first` on are left. Where
/// that inverse has merged with a smaller rotation of the kick, the kick's share stays. Returns whether it was there.
bool take_inverse(FoldedCircuit& circuit, std::size_t first, const Rotation& rotation) {
  Rotations& all = circuit.rotations;
  const Rotation before_clifford = Rotation::about(circuit.clifford.image(rotation.generator), rotation.angle);
  const auto found =
      find_at_end(all.begin() + static_cast<std::ptrdiff_t>(first), all.end(), before_clifford.generator);
  if (found == all.end()) return false;
  const double rest = std::remainder(found->angle + before_clifford.angle, 2 * half_turn);
  if (std::abs(rest) >= std::max(std::abs(found->angle), std::abs(rotation.angle))) return false;
  found->angle = rest;
  if (std::abs(rest) < angle_tolerance) all.erase(found);
  return true;
}

/// Takes each rotation out that can move to the start of the circuit, if its inverse can move to the end. Returns
/// those of the start.
Rotations peel(FoldedCircuit& circuit) {
  Rotations peeled;
  Rotations left;
  for (std::size_t at = 0; at < circuit.rotations.size(); ++at) {
    Rotation rotation = std::move(circuit.rotations[at]);
    const auto blocks = [&](const Rotation& earlier) { return anticommute(earlier.generator, rotation.generator); };
    const bool is_mirrored =
        std::ranges::none_of(left | std::views::reverse, blocks) && take_inverse(circuit, at + 1, rotation);
    (is_mirrored ? peeled : left).push_back(std::move(rotation));
  }
  circuit.rotations = std::move(left);
  return peeled;
}

/// All products of some strings, up to their phases.
class StringSpan {
 public:
  void add(PackedPauli string) {
    while (!string.pieces.empty()) {
      const PackedPauli::Piece last = string.pieces.back();
      const auto [entry, is_new] = by_last_bit_.try_emplace(64 * last.word + std::bit_width(last.bits), string);
      if (is_new) return;
      string.assign_product(PackedPauli(string), entry->second);
    }
  }

  bool commutes_with(const PackedPauli& string) const {
    return std::ranges::none_of(by_last_bit_, [&](const auto& entry) { return anticommute(entry.second, string); });
  }

 private:
  std::map<Bit, PackedPauli> by_last_bit_;
};

}  // namespace

Mirror find_mirror(const GateList& gates, std::span<const PackedPauli> observable) {
  FoldedCircuit circuit(gates);
  StringSpan reached;
  for (const PackedPauli& string : observable) reached.add(string);

  Mirror mirror;
  for (const Rotation& rotation : peel(circuit)) {
    if (reached.commutes_with(rotation.generator)) continue;
    reached.add(rotation.generator);
    mirror.half.push_back(rotation.operation(-1));
  }
  mirror.kick_clifford = circuit.clifford.to_map();
  for (const Rotation& rotation : circuit.rotations | std::views::reverse) mirror.kick.push_back(rotation.operation(1));
  return mirror;
}

}  // namespace coset::detail
