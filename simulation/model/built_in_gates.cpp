// The gates of OpenQASM 2 and Qiskit's library, as Pauli rotations and Cliffords.
//
// Each uses as few rotations as it can, and wide rotations in place of CX ladders, because the sum is truncated after
// every rotation. An axis such as "ZIX" has one letter for each of the gate's qubits.

#include <coset/core/bits.hpp>
#include <coset/simulation/model/built_in_gates.hpp>

#include <array>
#include <cmath>
#include <numbers>
#include <unordered_map>

namespace coset::detail {
namespace {

using Call = const BuiltInCall&;
constexpr double pi = std::numbers::pi;

/// Rotates about the letters of `axis` whose positions are in the set `chosen`.
void rotate(Call g, std::string_view axis, const Angle& angle, unsigned chosen = ~0U) {
  std::array<PauliFactor, 5> factors;
  std::size_t weight = 0;
  for (std::size_t i = 0; i < axis.size(); ++i) {
    if (axis[i] == 'I' || (chosen >> i & 1) == 0) continue;
    factors.at(weight++) = {g.qubits[i], static_cast<Pauli>(std::string_view("IXZY").find(axis[i]))};
  }
  g.out.rotate({factors.data(), weight}, angle);
}

/// Multiplies by exp(i phase) where every letter of `axis` other than I has eigenvalue -1.
void phase_where_all(Call g, std::string_view axis, const Angle& phase) {
  unsigned letters = 0;
  for (std::size_t i = 0; i < axis.size(); ++i) letters |= axis[i] == 'I' ? 0 : 1U << i;
  const Angle angle = phase * std::ldexp(1, 1 - popcount(letters));
  for (unsigned subset = 1; subset <= letters; ++subset) {
    if ((subset & ~letters) == 0) rotate(g, axis, parity(subset) ? angle : -angle, subset);
  }
}

/// Rotates the second qubit where the first is 1. `axis` begins with Z.
void controlled_rotate(Call g, std::string_view axis, const Angle& angle) {
  rotate(g, axis, angle * 0.5, 0b10);
  rotate(g, axis, -angle * 0.5);
}

void cx(Call g, std::size_t control, std::size_t target) { g.out.cx(g.qubits[control], g.qubits[target]); }

void euler(Call g, const Angle& theta, const Angle& phi, const Angle& lambda) {
  if (theta.value == 0) {
    rotate(g, "Z", phi + lambda);
    // These two only carry the derivative by theta, about the axis that the last rotation would have turned Y into.
    rotate(g, "Y", theta * std::cos(phi.value));
    return rotate(g, "X", theta * -std::sin(phi.value));
  }
  rotate(g, "Z", lambda);
  rotate(g, "Y", theta);
  rotate(g, "Z", phi);
}

void u3(Call g) { euler(g, g.angles[0], g.angles[1], g.angles[2]); }

void controlled_u(Call g, const Angle& phase) {
  controlled_rotate(g, "ZZ", g.angles[2]);
  controlled_rotate(g, "ZY", g.angles[0]);
  controlled_rotate(g, "ZZ", g.angles[1]);
  rotate(g, "Z", phase + (g.angles[1] + g.angles[2]) * 0.5);
}

void r(Call g) {
  rotate(g, "Z", -g.angles[1]);
  rotate(g, "X", g.angles[0]);
  rotate(g, "Z", g.angles[1]);
}

void ch(Call g) {
  rotate(g, "IY", pi / 4);
  cx(g, 0, 1);
  rotate(g, "IY", -pi / 4);
}

void swap(Call g) {
  cx(g, 0, 1);
  cx(g, 1, 0);
  cx(g, 0, 1);
}

void iswap(Call g) {
  rotate(g, "XX", -pi / 2);
  rotate(g, "YY", -pi / 2);
}

void dcx(Call g) {
  cx(g, 0, 1);
  cx(g, 1, 0);
}

void ecr(Call g) {
  rotate(g, "ZX", pi / 2);
  rotate(g, "X", pi);
}

void cswap(Call g) {
  cx(g, 2, 1);
  phase_where_all(g, "ZZX", pi);
  cx(g, 2, 1);
}

/// Toffoli up to relative phases: Z on the target where the controls are 1 and 0, and Y where both are 1.
void rccx(Call g) {
  rotate(g, "IIX", pi / 4);
  rotate(g, "IZX", -pi / 4);
  rotate(g, "ZZX", pi / 4);
  rotate(g, "ZIX", -pi / 4);
  phase_where_all(g, "ZIZ", pi);
}

/// Three-control X up to relative phases. Where the first two qubits are 1, it is iZ on the target if the third is 0,
/// and iY if it is 1. That is iZ between two rotations of the target about X, controlled by the third qubit.
void rc3x(Call g) {
  rotate(g, "IIIX", pi / 4);
  rotate(g, "IIZX", -pi / 4);
  rotate(g, "IIIZ", -pi / 4);
  rotate(g, "ZIIZ", pi / 4);
  rotate(g, "IZIZ", pi / 4);
  rotate(g, "ZZIZ", -pi / 4);
  rotate(g, "IIZX", pi / 4);
  rotate(g, "IIIX", -pi / 4);
}

constexpr auto table = std::to_array<BuiltInGate>({
    {"id", {1, 0}, [](Call) {}},
    {"u0", {1, 1}, [](Call) {}},
    {"x", {1, 0}, [](Call g) { rotate(g, "X", pi); }},
    {"y", {1, 0}, [](Call g) { rotate(g, "Y", pi); }},
    {"z", {1, 0}, [](Call g) { rotate(g, "Z", pi); }},
    {"h", {1, 0}, [](Call g) { g.out.hadamard(g.qubits[0]); }},
    {"s", {1, 0}, [](Call g) { rotate(g, "Z", pi / 2); }},
    {"sdg", {1, 0}, [](Call g) { rotate(g, "Z", -pi / 2); }},
    {"t", {1, 0}, [](Call g) { rotate(g, "Z", pi / 4); }},
    {"tdg", {1, 0}, [](Call g) { rotate(g, "Z", -pi / 4); }},
    {"sx", {1, 0}, [](Call g) { rotate(g, "X", pi / 2); }},
    {"sxdg", {1, 0}, [](Call g) { rotate(g, "X", -pi / 2); }},
    {"rx", {1, 1}, [](Call g) { rotate(g, "X", g.angles[0]); }},
    {"ry", {1, 1}, [](Call g) { rotate(g, "Y", g.angles[0]); }},
    {"rz", {1, 1}, [](Call g) { rotate(g, "Z", g.angles[0]); }},
    {"p", {1, 1}, [](Call g) { rotate(g, "Z", g.angles[0]); }},
    {"u1", {1, 1}, [](Call g) { rotate(g, "Z", g.angles[0]); }},
    {"u2", {1, 2}, [](Call g) { euler(g, pi / 2, g.angles[0], g.angles[1]); }},
    {"u3", {1, 3}, u3},
    {"u", {1, 3}, u3},
    {"U", {1, 3}, u3},
    {"r", {1, 2}, r},
    {"cx", {2, 0}, [](Call g) { cx(g, 0, 1); }},
    {"CX", {2, 0}, [](Call g) { cx(g, 0, 1); }},
    {"cy", {2, 0}, [](Call g) { phase_where_all(g, "ZY", pi); }},
    {"cz", {2, 0}, [](Call g) { phase_where_all(g, "ZZ", pi); }},
    {"ch", {2, 0}, ch},
    {"cs", {2, 0}, [](Call g) { phase_where_all(g, "ZZ", pi / 2); }},
    {"csdg", {2, 0}, [](Call g) { phase_where_all(g, "ZZ", -pi / 2); }},
    {"csx", {2, 0}, [](Call g) { phase_where_all(g, "ZX", pi / 2); }},
    {"swap", {2, 0}, swap},
    {"iswap", {2, 0}, iswap},
    {"dcx", {2, 0}, dcx},
    {"ecr", {2, 0}, ecr},
    {"rxx", {2, 1}, [](Call g) { rotate(g, "XX", g.angles[0]); }},
    {"ryy", {2, 1}, [](Call g) { rotate(g, "YY", g.angles[0]); }},
    {"rzz", {2, 1}, [](Call g) { rotate(g, "ZZ", g.angles[0]); }},
    {"rzx", {2, 1}, [](Call g) { rotate(g, "ZX", g.angles[0]); }},
    {"crx", {2, 1}, [](Call g) { controlled_rotate(g, "ZX", g.angles[0]); }},
    {"cry", {2, 1}, [](Call g) { controlled_rotate(g, "ZY", g.angles[0]); }},
    {"crz", {2, 1}, [](Call g) { controlled_rotate(g, "ZZ", g.angles[0]); }},
    {"cp", {2, 1}, [](Call g) { phase_where_all(g, "ZZ", g.angles[0]); }},
    {"cu1", {2, 1}, [](Call g) { phase_where_all(g, "ZZ", g.angles[0]); }},
    {"cu3", {2, 3}, [](Call g) { controlled_u(g, 0); }},
    {"cu", {2, 4}, [](Call g) { controlled_u(g, g.angles[3]); }},
    {"ccx", {3, 0}, [](Call g) { phase_where_all(g, "ZZX", pi); }},
    {"ccz", {3, 0}, [](Call g) { phase_where_all(g, "ZZZ", pi); }},
    {"cswap", {3, 0}, cswap},
    {"rccx", {3, 0}, rccx},
    {"c3x", {4, 0}, [](Call g) { phase_where_all(g, "ZZZX", pi); }},
    {"c3sqrtx", {4, 0}, [](Call g) { phase_where_all(g, "ZZZX", pi / 2); }},
    {"rc3x", {4, 0}, rc3x},
    {"c4x", {5, 0}, [](Call g) { phase_where_all(g, "ZZZZX", pi); }},
});

}  // namespace

std::span<const BuiltInGate> built_in_gates() { return table; }

std::optional<std::size_t> find_built_in_gate(std::string_view name) {
  static const auto positions = [] {
    std::unordered_map<std::string_view, std::size_t> all;
    for (std::size_t i = 0; i < table.size(); ++i) all.emplace(table[i].name, i);
    return all;
  }();
  const auto found = positions.find(name);
  return found == positions.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace coset::detail
