// The bodies of the built-in gates, with their global phases. The planner leaves those out, but under a control they
// show.
#include <coset/io/qasm/gates.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <stdexcept>
#include <utility>

namespace coset::detail::qasm {
namespace {

using std::numbers::pi;

struct ControlledGate {
  std::string_view name;
  std::string_view target;
  std::size_t controls;
};

constexpr auto controlled_gates = std::to_array<ControlledGate>({
    {"cx", "x", 1},   {"CX", "x", 1},       {"cy", "y", 1},   {"cz", "z", 1},       {"ch", "h", 1},
    {"cs", "s", 1},   {"csdg", "sdg", 1},   {"csx", "sx", 1}, {"crx", "rx", 1},     {"cry", "ry", 1},
    {"crz", "rz", 1}, {"cp", "p", 1},       {"cu1", "p", 1},  {"cu3", "u", 1},      {"cu", "phased u", 1},
    {"ccx", "x", 2},  {"cswap", "swap", 1}, {"ccz", "z", 2},  {"c3sqrtx", "sx", 3}, {"c3x", "x", 3},
    {"c4x", "x", 4},
});

/// Multiplies by exp(i phase) where a Pauli operator is -1.
struct PhaseGate {
  std::string_view name;
  std::string_view axis;
  double phase;
};

constexpr auto phase_gates = std::to_array<PhaseGate>({
    {"x", "X", pi},
    {"y", "Y", pi},
    {"z", "Z", pi},
    {"s", "Z", pi / 2},
    {"sdg", "Z", -pi / 2},
    {"t", "Z", pi / 4},
    {"tdg", "Z", -pi / 4},
    {"sx", "X", pi / 2},
    {"sxdg", "X", -pi / 2},
});

class BodyWriter {
 public:
  explicit BodyWriter(Gate& gate) : gate_(gate) {}

  /// Writes the gate of this name if its powers are those of its rotations, and returns whether it has.
  bool write_commuting(std::string_view name) {
    if (const auto* found = std::ranges::find(phase_gates, name, &PhaseGate::name); found != phase_gates.end()) {
      phase_where(found->axis, found->phase);
      gate_.is_own_inverse = found->phase == pi;
    } else if (name == "p" || name == "u1") {
      phase_where("Z", angle(0));
    } else if (name == "gphase") {
      phase(angle(0));
    } else if (name.size() > 1 && name[0] == 'r' && name.find_first_not_of("xyz", 1) == std::string_view::npos) {
      rotate(name.substr(1), angle(0));
    } else if (name == "r") {
      rotate("X", angle(0));
      turn_frame("Z", angle(1));
    } else if (name == "h") {
      phase_where("Z", pi);
      turn_frame("Y", pi / 4);
      gate_.is_own_inverse = true;
    } else if (name == "swap") {
      swap();
      gate_.is_own_inverse = true;
    } else if (name == "iswap") {
      for (const char* axis : {"XX", "YY"}) rotate(axis, -pi / 2);
    } else {
      return name == "id" || name == "u0" || write_library_gate(name);
    }
    return true;
  }

  /// Does the same for the gates that Circuit does not know.
  bool write_library_gate(std::string_view name) {
    if (name == "gpi") {
      phase_where("X", pi);
      turn_frame("Z", angle(0));
      gate_.is_own_inverse = true;
    } else if (name == "gpi2") {
      rotate("X", pi / 2);
      turn_frame("Z", angle(0));
    } else if (name == "ms") {
      rotate("XX", angle(2));
      turn_frame("ZI", angle(0));
      turn_frame("IZ", angle(1));
    } else if (name == "xy") {
      for (const char* axis : {"XX", "YY"}) rotate(axis, angle(0) * -0.5);
    } else if (name.starts_with("cphaseshift")) {
      const std::vector<bool> values = {name[name.size() - 2] == '1', name.back() == '1'};
      append_controlled({nullptr, rotation_call("", angle(0) * -2)}, values, gate_.body);
    } else if (name == "xx_plus_yy" || name == "xx_minus_yy") {
      const double sign = name == "xx_plus_yy" ? 1 : -1;
      rotate("XX", angle(0) * 0.5);
      rotate("YY", angle(0) * (0.5 * sign));
      turn_frame("Z", angle(1) * -sign);
    } else if (name == "ZZ") {
      rotate("ZZ", pi / 2);
    } else if (name == "Rxxyyzz") {
      for (const char* axis : {"XX", "YY", "ZZ"}) rotate(axis, angle(gate_.body.size()));
    } else {
      return false;
    }
    return true;
  }

  void write_product(std::string_view name) {
    if (name == "u" || name == "U" || name == "u3" || name == "phased u") {
      euler(angle(0), angle(1), angle(2));
      if (name == "phased u") phase(angle(3));
    } else if (name == "u2") {
      euler(pi / 2, angle(0), angle(1));
    } else if (name == "ecr") {
      rotate("ZX", pi / 2);
      phase_where("X", pi);
    } else if (name == "pswap") {
      swap();
      phase_where("ZZ", angle(0));
    } else if (name == "dcx") {
      flip_where_both("ZI", "IX", "ZX");
      flip_where_both("IZ", "XI", "XZ");
    } else if (name == "rccx") {
      eighth_turns({"+IIX", "-IZX", "+ZZX", "-ZIX"});
      flip_where_both("ZII", "IIZ", "ZIZ");
    } else if (name == "rc3x") {
      eighth_turns({"+IIIX", "-IIZX", "-IIIZ", "+ZIIZ", "+IZIZ", "-ZZIZ", "+IIZX", "-IIIX"});
    } else {
      throw std::logic_error(fmt::format("the built-in gate '{}' has no body", name));
    }
  }

  void write_disputed_phase(std::string_view name) {
    if (name == "U") {
      phase(angle(0) * 0.5);
    } else if (name == "u2" || name == "u3") {
      phase((angle(gate_.signature.angles - 2) + angle(gate_.signature.angles - 1)) * -0.5);
    } else {
      return;
    }
    gate_.body.back().is_disputed = gate_.has_disputed_phase = true;
  }

 private:
  static Expression angle(std::size_t position) { return Expression::parameter(position); }

  /// `axis` has a letter for each of the gate's first qubits.
  Step& rotate(std::string_view axis, const Expression& by) {
    return gate_.body.emplace_back(Step{nullptr, rotation_call(axis, by)});
  }

  /// Turns the axes of all that has been written.
  void turn_frame(std::string_view axis, const Expression& by) {
    rotate(axis, -by).is_frame = true;
    std::rotate(gate_.body.begin(), gate_.body.end() - 1, gate_.body.end());
    rotate(axis, by).is_frame = true;
  }

  void swap() {
    for (const char* axis : {"XX", "YY", "ZZ"}) rotate(axis, pi / 2);
    phase(pi / 4);
  }

  void phase(const Expression& by) { rotate("", by * -2); }

  void phase_where(std::string_view axis, const Expression& by) {
    rotate(axis, by);
    rotate("", -by);
  }

  /// Changes the sign where two commuting operators are both -1.
  void flip_where_both(std::string_view first, std::string_view second, std::string_view product) {
    rotate(first, pi / 2);
    rotate(second, pi / 2);
    rotate(product, -pi / 2);
    phase(pi / 4);
  }

  void euler(const Expression& theta, const Expression& phi, const Expression& lambda) {
    rotate("Z", lambda);
    rotate("Y", theta);
    rotate("Z", phi);
    rotate("", -(phi + lambda));
  }

  void eighth_turns(std::initializer_list<std::string_view> signed_axes) {
    for (const std::string_view axis : signed_axes) rotate(axis.substr(1), axis[0] == '+' ? pi / 4 : -pi / 4);
  }

  Gate& gate_;
};

}  // namespace

void add_built_in_body(Gate& gate) {
  const auto* controlled = std::ranges::find(controlled_gates, gate.name, &ControlledGate::name);
  const std::string_view target =
      controlled == controlled_gates.end() ? std::string_view(gate.name) : controlled->target;
  BodyWriter writer(gate);
  if (writer.write_commuting(target)) {
    gate.powers = Gate::Powers::all;
  } else {
    writer.write_product(target);
  }
  if (controlled == controlled_gates.end()) return;
  for (const Step& rotation : std::exchange(gate.body, {})) {
    append_controlled(rotation, std::vector<bool>(controlled->controls, true), gate.body);
  }
}

void add_disputed_phase(Gate& gate) { BodyWriter(gate).write_disputed_phase(gate.name); }

double disputed_phase(const Gate& gate, std::span<const double> angles) {
  constexpr double rounding = 1e-12;
  if (!gate.has_disputed_phase) return 0;
  if (gate.target != nullptr) {
    const bool cancels = std::abs(std::remainder(disputed_phase(*gate.target, angles), 2 * pi)) < rounding;
    return cancels ? 0 : std::numeric_limits<double>::quiet_NaN();
  }
  double sum = 0;
  for (const Step& step : gate.body) {
    std::vector<double> inner;
    inner.reserve(step.call.angles.size());
    for (const Expression& angle : step.call.angles) inner.push_back(angle.evaluate(angles));
    if (step.gate != nullptr) sum += disputed_phase(*step.gate, inner);
    if (step.is_disputed) sum -= inner[0] / 2;
  }
  return sum;
}

// The projector on the controls' values is the mean of the products of their signed Z operators.
void append_controlled(const Step& rotation, const std::vector<bool>& controls, std::vector<Step>& body) {
  const auto count = static_cast<Qubit>(controls.size());
  const std::size_t subsets = rotation.is_frame ? 1 : std::size_t{1} << count;
  for (std::size_t subset = 0; subset < subsets; ++subset) {
    Step& step = body.emplace_back(rotation);
    for (Qubit& qubit : step.call.qubits) qubit += count;
    double share = 1 / static_cast<double>(subsets);
    for (Qubit control = 0; control < count; ++control) {
      if ((subset >> control & 1U) == 0) continue;
      step.call.qubits.push_back(control);
      step.call.axis.push_back(Pauli::Z);
      if (controls[control]) share = -share;
    }
    step.call.angles[0] = std::move(step.call.angles[0]) * share;
  }
}

}  // namespace coset::detail::qasm
