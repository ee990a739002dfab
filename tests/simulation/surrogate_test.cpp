// A surrogate against fresh runs, which other tests hold to a dense simulator and to the rule itself.
#include <coset/simulation/surrogate/state.hpp>

#include <doctest/doctest.h>

#include <cmath>
#include <numbers>

#include "support/compare.hpp"
#include "support/engines.hpp"
#include "support/random_circuits.hpp"
#include "support/random_noise.hpp"

namespace coset::test {
namespace {

constexpr std::size_t shared_parameters = 7;

/// A copy in which most angles are formulas of a few parameters.
Circuit with_parameters(Random& random, const Circuit& fixed, const std::vector<GateDefinition>& definitions = {}) {
  Circuit circuit(fixed.qubits());
  circuit.add_bits(fixed.bits());
  for (const GateDefinition& definition : definitions) circuit.define(definition);
  for (std::size_t i = 0; i < shared_parameters; ++i) circuit.add_parameter("p" + std::to_string(i), 0);
  const auto any = [&] { return Expression::parameter(random.below(shared_parameters)); };
  for (std::size_t position = 0; position < fixed.size(); ++position) {
    const GateView gate = fixed[position];
    const std::vector<Qubit> qubits(gate.qubits.begin(), gate.qubits.end());
    std::vector<Expression> angles;
    for (const double angle : gate.angles) {
      const std::array<Expression, 5> forms{angle, any(), angle * any() + 0.3, any() / 3 - any() * std::numbers::sqrt2,
                                            any() * Expression(Expression::Unary::cos, any())};
      angles.push_back(forms[random.below(forms.size())]);
    }
    if (gate.is_copy) {
      circuit.or_if({gate.condition.begin(), gate.condition.end()});
      continue;
    }
    if (gate.channel != nullptr) {
      circuit.apply(*gate.channel, qubits);
    } else if (gate.bit) {
      circuit.measure(qubits[0], *gate.bit);
    } else if (gate.name == "reset") {
      circuit.reset(qubits[0]);
    } else if (gate.name == "rotation") {
      std::vector<PauliFactor> axis(qubits.size());
      for (std::size_t i = 0; i < qubits.size(); ++i) axis[i] = {qubits[i], gate.axis[i]};
      circuit.rotate(PauliString(axis), angles[0]);
    } else {
      circuit.add(gate.name, qubits, angles);
    }
    if (!gate.condition.empty()) circuit.only_if({gate.condition.begin(), gate.condition.end()});
  }
  return circuit;
}

StepReport fresh_run(Circuit circuit, const PauliSum& observable, PropagateOptions options,
                     std::span<const double> values) {
  const std::size_t first = options.prepare ? options.prepare->parameters().size() : 0;
  if (options.prepare) options.prepare->set_parameters(values.first(first));
  circuit.set_parameters(values.subspan(first));
  options.uncertainty = false;
  return public_engines()[0].expectation_values(circuit, {observable}, options)[0].back();
}

/// Five points give the slope to about 1e-9.
std::vector<double> slopes_of(Surrogate& surrogate, std::vector<double> values) {
  std::vector<double> slopes;
  for (double& value : values) {
    const double middle = value;
    const auto across = [&](double step) {
      value = middle + step;
      const double above = surrogate.value(values);
      value = middle - step;
      return above - surrogate.value(values);
    };
    slopes.push_back((8 * across(1e-4) - across(2e-4)) / 12e-4);
    value = middle;
  }
  return slopes;
}

/// Records at all zeros, where every plain angle is a Clifford. Returns whether the value is not 0.
bool check_everywhere(Random& random, const Circuit& circuit, const PauliSum& observable,
                      const PropagateOptions& options) {
  Surrogate surrogate = record(circuit, observable, options);
  const std::vector<double> values = random_angles(random, surrogate.parameters().size(), false);
  const auto [value, gradient] = surrogate.value_and_gradient(values);
  CHECK(std::abs(value - fresh_run(circuit, observable, options, values).value) < 1e-10);
  CHECK(value == surrogate.value(values));
  CHECK(difference(gradient, slopes_of(surrogate, values), 1e-7) == "");
  CHECK(surrogate.recordings() == 1);
  return std::abs(value) > 1e-6;
}

TEST_CASE("without a cutoff, a surrogate equals a fresh run at any angles") {
  int telling = 0;
  for (std::uint64_t seed = 0; seed < 240; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const bool is_wide = seed % 5 == 0;
    const std::size_t width = is_wide ? 70 : 3 + seed % 3;
    const Circuit clean = is_wide         ? scattered_rotations(random, width, 300, 1)
                          : seed % 5 == 1 ? cx_bricks(random, width, 3, 1)
                          : seed % 5 == 2 ? mostly_cliffords(random, width, 15, 1)
                                          : circuit_of_all_kinds(random, width, 20);
    const Circuit fixed = seed % 4 == 0 ? with_noise(random, clean, all_noise, 4, 0.2).circuit : clean;
    PropagateOptions options{.repeat = is_wide ? 1 : 1 + seed % 2};
    if (is_wide || seed % 3 != 0) options.max_weight = 2 + seed % 2;
    if (seed % 7 < 4) options.state = random_state(random, width);
    if (seed % 6 == 1) options.prepare = with_parameters(random, circuit_of_all_kinds(random, width, 6));
    telling += check_everywhere(random, with_parameters(random, fixed), local_observable(random, width, 6), options);
  }
  CHECK(telling > 200);
}

TEST_CASE("a surrogate follows definitions, measurements and conditions") {
  int telling = 0;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const Circuit circuit = with_parameters(random, feed_forward(random, 3, 12).circuit, nested_definitions());
    telling += check_everywhere(random, circuit, full_sum(random, 3), {.state = random_state(random, 3)});
  }
  CHECK(telling == 40);
}

TEST_CASE("a surrogate keeps to the fermionic limits") {
  int telling = 0;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const std::size_t width = seed % 2 == 0 ? 6 : 40;
    PropagateOptions options;
    (seed % 4 < 2 ? options.max_length : options.max_support) = 4;
    const Circuit circuit = with_parameters(random, majorana_rotations(random, width, 4 * width, 4, 1));
    telling += check_everywhere(random, circuit, fermionic_observable(random, width, 20), options);
  }
  CHECK(telling > 15);
}

TEST_CASE("constants stay in range through a long circuit and for extreme coefficients") {
  for (const double scale : {1e-200, 1.0, 1e200}) {
    Circuit circuit(1);
    const Expression theta = circuit.add_parameter("theta", 0);
    for (int turn = 0; turn < 5000; ++turn) circuit.add("ry", {0}, {0.8}).add("ry", {0}, {theta});
    Surrogate surrogate = record(circuit, {{"Z0", scale}}, {.cutoff = 0});
    const auto [value, gradient] = surrogate.value_and_gradient(std::array{0.7});
    CHECK(std::abs(value / scale - std::cos(7500.0)) < 1e-9);
    CHECK(std::abs(gradient[0] / scale + 5000 * std::sin(7500.0)) < 1e-6);
  }
}

TEST_CASE("a batch has the bits of single replays, on every space, by levels on threads and on a device") {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    Random random(seed);
    const Circuit fixed = with_noise(random, cx_bricks(random, 8, 4, 1), all_noise, 20, 0.1).circuit;
    Surrogate surrogate = record(with_parameters(random, fixed), local_observable(random, 8, 12),
                                 {.max_weight = 4, .state = random_state(random, 8), .memory_budget = 16 << 20});
    const std::vector<double> sets = random_angles(random, (1 + 14 * seed) * shared_parameters, false);
    Replayed expected;
    for (std::size_t first = 0; first < sets.size(); first += shared_parameters) {
      const auto [value, gradient] = surrogate.value_and_gradient(std::span(sets).subspan(first, shared_parameters));
      expected.values.push_back(value);
      expected.gradients.insert(expected.gradients.end(), gradient.begin(), gradient.end());
    }
    for (const detail::ReplaySpace& space : replay_spaces()) {
      const Replayed both = surrogate.state().replay(space, sets, true);
      CHECK(both.values == expected.values);
      CHECK(both.gradients == expected.gradients);
      CHECK(surrogate.state().replay(space, sets, false).values == expected.values);
    }
  }
}

struct UnderCutoff {
  UnderCutoff() {
    for (int layer = 0; layer < 4; ++layer) {
      for (Qubit qubit = 0; qubit < width; ++qubit) circuit.add("ry", {qubit}, {next()}).add("rx", {qubit}, {next()});
      for (Qubit qubit = 0; qubit + 1 < width; ++qubit) circuit.add("rzz", {qubit, qubit + 1}, {next()});
    }
  }
  Expression next() { return circuit.add_parameter(std::to_string(circuit.parameters().size()), 0); }
  double exact(std::span<const double> values) const { return fresh_run(circuit, observable, {}, values).value; }

  static constexpr Qubit width = 8;
  Circuit circuit{width};
  PauliSum observable{{"X3", 1}, {"Z3 Z4", -0.5}};
};

TEST_CASE_FIXTURE(UnderCutoff, "under a cutoff, a surrogate is about as good as fresh runs within its radius") {
  for (const double size : {0.0, 0.3, 1.5}) {
    CAPTURE(size);
    Random random(3);
    std::vector<double> centre(circuit.parameters().size());
    for (double& value : centre) value = random.between(-size, size);
    Surrogate surrogate = record(circuit.set_parameters(centre), observable, {.cutoff = 1e-3});
    double own_error = 0;
    double fresh_error = 0;
    for (int draw = 0; draw < 20; ++draw) {
      std::vector<double> values = centre;
      for (double& value : values) value += random.between(-0.1, 0.1);
      own_error += std::abs(surrogate.value(values) - exact(values));
      fresh_error += std::abs(fresh_run(circuit, observable, {.cutoff = 1e-3}, values).value - exact(values));
    }
    CHECK(own_error < 1.5 * fresh_error);
    CHECK(surrogate.recordings() == 1);
    CHECK(difference(surrogate.value_and_gradient(centre).gradient, slopes_of(surrogate, centre), 1e-7) == "");
  }
}

TEST_CASE_FIXTURE(UnderCutoff, "a surrogate that has drifted says so, and records again") {
  std::vector<double> drifts;
  Surrogate surrogate = record(circuit, observable, {.cutoff = 1e-4},
                               {.radius = 0.05, .on_drift = [&](double drift) { drifts.push_back(drift); }});
  const std::size_t count = circuit.parameters().size();
  CHECK(surrogate.drift(std::vector(count, 2 * std::numbers::pi + 0.01)) == doctest::Approx(0.2));
  const std::vector<double> far(count, 0.6);
  CHECK(std::abs(surrogate.value(far) - exact(far)) < 5e-3);
  CHECK(difference(drifts, {12}, 1e-9) == "");
  CHECK(surrogate.parameters()[5].value == 0.6);

  std::vector<double> sets;
  for (const double value : {0.2, 0.61, 1.0, 0.22, 0.59}) sets.resize(sets.size() + count, value);
  const Replayed batch = surrogate.state().replay(replay_spaces()[0], sets, false);
  CHECK(surrogate.recordings() == 4);
  for (std::size_t set = 0; set < 5; ++set)
    CHECK(std::abs(batch.values[set] - exact(std::span(sets).subspan(set * count, count))) < 5e-3);
}

TEST_CASE_FIXTURE(UnderCutoff, "a surrogate refuses what it cannot do, and is whole afterwards") {
  CHECK_THROWS_WITH(record(circuit, observable, {.max_terms = 5}), "a surrogate cannot be combined with max_terms");
  CHECK_THROWS_WITH(record(circuit, observable, {}, {.radius = 0}), "the radius must be over 0 and at most 1");
  CHECK_THROWS_AS(record(circuit, observable, {.repeat = 20, .memory_budget = 1 << 20}), MemoryBudgetExceeded);

  Circuit root(1);
  root.add("ry", {0}, {Expression(Expression::Unary::sqrt, root.add_parameter("a", 1))});
  Surrogate surrogate = record(root, {{"Z0", 1}});
  CHECK_THROWS_WITH(surrogate.value({}), "the surrogate has 1 parameter, but got 0 values");
  CHECK_THROWS_WITH(surrogate.value(std::array{std::nan("")}), "the parameter 'a' must be a finite number");
  for (const detail::ReplaySpace& space : replay_spaces()) {
    CHECK_THROWS_WITH(surrogate.state().replay(space, std::array{1.0, -2.0, -3.0}, true),
                      "in set 1, counted from 0, an angle is not finite at 'a' = -2");
  }
  CHECK(surrogate.value(std::array{4.0}) == doctest::Approx(std::cos(2)));
}

}  // namespace
}  // namespace coset::test
