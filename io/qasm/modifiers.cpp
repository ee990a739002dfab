#include <coset/io/qasm/modifiers.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <numeric>

namespace coset::detail::qasm {
namespace {

/// `step` with another gate in it.
Step with_gate(Step step, const Gate& gate) {
  step.gate = &gate;
  step.call.name = gate.name;
  return step;
}

/// `gate` on the qubits and angles of the gate whose body it is in.
Step passing_on(const Gate& gate) {
  Step step{&gate, {gate.name, std::vector<Qubit>(gate.signature.qubits)}};
  std::iota(step.call.qubits.begin(), step.call.qubits.end(), 0);
  for (std::size_t i = 0; i < gate.signature.angles; ++i) step.call.angles.push_back(Expression::parameter(i));
  return step;
}

std::string text_of(double exponent) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), exponent).ptr};
}

}  // namespace

template <class Write>
const Gate& Modifiers::modified(const Gate& gate, const std::string& modifier, const Token& place, const Write& write) {
  if (gate.kind != Gate::Kind::known) place.fail("gate " + in_quotes(gate.name) + " has no definition to modify");
  if (gate.has_reset) place.fail("gate " + in_quotes(gate.name) + " resets a qubit, so it takes no modifier");
  const Gate*& made = made_[{&gate, modifier}];
  if (made != nullptr) return *made;
  budget_.spend(1 + gate.body.size() + (gate.name.size() / 16), place);
  Gate result{modifier + gate.name, gate.signature};
  result.powers = gate.powers;
  result.is_own_inverse = gate.is_own_inverse;
  write(result);
  made = &gates_.add_unnamed(std::move(result), place);
  return *made;
}

const Gate& Modifiers::controlled(const Gate& gate, const std::vector<bool>& controls, const Token& place) {
  if (controls.empty()) return gate;  // NOLINT(bugprone-return-const-ref-*): Gates owns it
  std::string modifier;
  for (const bool value : controls) modifier += value ? "ctrl @ " : "negctrl @ ";
  return modified(gate, modifier, place, [&](Gate& result) {
    result.signature.qubits += controls.size();
    result.target = &gate;
    for (const Step& step : gate.body) {
      if (step.gate == nullptr) {
        budget_.spend(std::uint64_t{1} << std::min<std::size_t>(controls.size(), 63), place);
        append_controlled(step, controls, result.body);
        continue;
      }
      std::vector<Qubit>& qubits =
          result.body.emplace_back(with_gate(step, controlled(*step.gate, controls, place))).call.qubits;
      for (Qubit& qubit : qubits) qubit += static_cast<Qubit>(controls.size());
      qubits.insert(qubits.begin(), controls.size(), 0);
      std::iota(qubits.begin(), qubits.begin() + std::ssize(controls), 0);
    }
  });
}

const Gate& Modifiers::inverse(const Gate& gate, const Token& place) {
  return modified(gate, "inv @ ", place, [&](Gate& result) {
    result.body = gate.body;
    result.target = gate.target;
    if (gate.is_own_inverse) return;  // to negate its phase of pi would give it other roots
    std::ranges::reverse(result.body);
    for (Step& step : result.body) {
      if (step.gate != nullptr) {
        step = with_gate(step, inverse(*step.gate, place));
      } else {
        step.call.angles[0] = -step.call.angles[0];
      }
    }
  });
}

const Gate& Modifiers::power(const Gate& gate, double exponent, const Token& place) {
  if (exponent == 1) return gate;  // NOLINT(bugprone-return-const-ref-*): Gates owns it
  if (exponent == -1) return inverse(gate, place);
  return modified(gate, "pow(" + text_of(exponent) + ") @ ", place,
                  [&](Gate& result) { write_power(gate, exponent, place, result); });
}

void Modifiers::write_power(const Gate& gate, double exponent, const Token& place, Gate& result) {
  const bool is_whole = exponent == std::trunc(exponent);
  result.is_own_inverse = false;
  if (gate.powers == Gate::Powers::all || (gate.powers == Gate::Powers::whole && is_whole)) {
    if (std::abs(exponent) > 1) result.powers = Gate::Powers::whole;
    result.body = gate.body;
    for (Step& step : result.body) {
      if (!step.is_frame) step.call.angles[0] = step.call.angles[0] * exponent;
    }
  } else if (is_whole) {
    if (std::abs(exponent) > Circuit::max_expanded_gates) budget_.spend(budget_.limit() + 1, place);
    const Gate& base = exponent < 0 ? inverse(gate, place) : gate;
    const double count = std::abs(exponent);
    if (count >= 2) result.body.assign(2, passing_on(power(base, std::floor(count / 2), place)));
    if (std::fmod(count, 2) == 1) result.body.push_back(passing_on(base));
  } else if (gate.body.size() == 1 && gate.body[0].gate != nullptr) {
    result.body = {with_gate(gate.body[0], power(*gate.body[0].gate, exponent, place))};
  } else {
    place.fail("a power of gate " + in_quotes(gate.name) + " that is not a whole number is not supported");
  }
}

}  // namespace coset::detail::qasm
