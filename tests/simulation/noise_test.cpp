// Untruncated noisy circuits against the density-matrix simulator.
#include <doctest/doctest.h>

#include <cmath>

#include "oracles/density_matrix.hpp"
#include "oracles/state_vector.hpp"
#include "support/checks.hpp"
#include "support/compare.hpp"
#include "support/engines.hpp"
#include "support/random_circuits.hpp"
#include "support/random_noise.hpp"

namespace coset::test {
namespace {

/// Checks that `written` gives the values and the final sum of `problem`.
void check_exact(const Circuit& written, Problem problem) {
  problem.options.cutoff = 0;
  const PropagateResult result = run_everywhere(written, problem.observable, problem.all_options());
  std::vector<double> values(result.steps.size());
  std::ranges::transform(result.steps, values.begin(), &StepReport::value);
  CHECK(difference(values, exact_values(problem), 1e-11) == "");
  CHECK(result.dropped_l1 == 0);

  // Sums that differ almost surely have different overlaps with a generic operator.
  const std::size_t width = written.qubits();
  Random random(0);
  const DensityMatrix generic(width, full_sum(random, width));
  DensityMatrix probe = generic;
  DensityMatrix sum(width, problem.observable);
  for (std::size_t step = 0; step < problem.options.repeat; ++step) {
    (problem.options.direction == Direction::schrodinger ? sum : probe).apply(problem.noisy);
  }
  const PauliSum final_sum = result.sum.to_pauli_sum();
  CHECK(result.terms == final_sum.size());
  CHECK(std::abs(generic.expectation({width, final_sum}) - probe.expectation(sum)) < 1e-9);
}

void check_exact(const Problem& problem) { check_exact(problem.noisy.circuit, problem); }

/// `noisy` with some observable, state, direction and number of repeats.
Problem random_problem(Random& random, const NoisyCircuit& noisy) {
  const std::size_t width = noisy.circuit.qubits();
  const PauliSum observable = local_observable(random, width, 6).add(PauliString(), 0.25);
  return {noisy,
          observable,
          {.repeat = 1 + random.below(2),
           .state = random_state(random, width),
           .direction = random.below(2) == 0 ? Direction::heisenberg : Direction::schrodinger}};
}

/// Checks what both circuits do to every string, in both directions.
void check_same_channel(const Circuit& written, const NoisyCircuit& spelled) {
  Random random(1);
  const PauliSum sum = full_sum(random, written.qubits());
  for (const Direction direction : {Direction::heisenberg, Direction::schrodinger}) {
    check_exact(written, {spelled, sum, {.state = random_state(random, written.qubits()), .direction = direction}});
  }
}

void check_same_channel(const NoisyCircuit& noisy) { check_same_channel(noisy.circuit, noisy); }

TEST_CASE("the density matrix agrees with the state vector, and with the gate-by-gate oracle") {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const Circuit circuit = circuit_of_all_kinds(random, 3, 12);
    const PauliSum observable = full_sum(random, 3);
    const double pure = StateVector("010").apply(circuit).expectation(observable);
    CHECK(difference(exact_values({circuit, observable, {.state = "010"}}), {pure}, 1e-12) == "");

    Problem problem = random_problem(random, with_noise(random, mostly_cliffords(random, 3, 5, 2), all_noise, 2, 0.4));
    problem.options.cutoff = 0;
    CHECK(std::abs(propagate_gate_by_gate(problem).steps.back().value - exact_values(problem).back()) < 1e-12);
  }
}

TEST_CASE("each kind of channel acts as its Kraus operators") {
  Random random(1);
  for (const Noise kind : channel_noise) {
    for (std::size_t qubits = 1; qubits <= 4; ++qubits) {
      CAPTURE(static_cast<int>(kind));
      CAPTURE(qubits);
      const KnownChannel known = random_channel(random, kind, qubits, 1);
      if (known.channel.qubits() != qubits) continue;
      const std::size_t width = std::max<std::size_t>(3, qubits);
      check_same_channel(NoisyCircuit(Circuit(width)).apply(known, random.qubits(qubits, width)));
    }
  }
}

TEST_CASE("channels at the ends of their ranges") {
  const std::vector<KnownChannel> channels{KnownChannel::depolarizing(0),
                                           KnownChannel::depolarizing(1, 2),
                                           KnownChannel::depolarizing(4.0 / 3),
                                           KnownChannel::dephasing(0.5),
                                           KnownChannel::dephasing(1),
                                           KnownChannel::amplitude_damping(0),
                                           KnownChannel::amplitude_damping(1, 1),
                                           KnownChannel::amplitude_damping(0.3, 0.5),
                                           KnownChannel::pauli(2, {}),
                                           KnownChannel::pauli(2, {{"X0", 0.25}, {"I", 0.25}, {"X0", 0.5}}),
                                           KnownChannel::pauli_lindblad(2, {{"Y1", 0}, {"I", 1}, {"X0 Z1", 40}}),
                                           KnownChannel::unitary(textbook_gates().at("cx").matrix({})),
                                           KnownChannel::unitary(textbook_gates().at("id").matrix({}))};
  for (std::size_t index = 0; index < channels.size(); ++index) {
    CAPTURE(index);
    const bool pair = channels[index].channel.qubits() == 2;
    NoisyCircuit noisy = Circuit(2).add("ry", {1}, {0.4});
    noisy.apply(channels[index], pair ? std::vector<Qubit>{1, 0} : std::vector<Qubit>{1});
    noisy.circuit.add("rzx", {0, 1}, {0.7});
    check_same_channel(noisy);
  }
}

TEST_CASE("random circuits with every kind of gate and noise") {
  for (std::uint64_t seed = 0; seed < 32; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const std::size_t width = 1 + seed % 4;
    const Circuit clean =
        seed % 3 == 0 ? mostly_cliffords(random, width, 4, 2) : circuit_of_all_kinds(random, width, 10);
    check_exact(random_problem(random, with_noise(random, clean, all_noise, 2, 0.4)));
  }
}

TEST_CASE("teleportation moves a state, whatever is measured") {
  Circuit circuit = Circuit(3).add_bits(2).add("h", {1}).add("cx", {1, 2}).add("cx", {0, 1}).add("h", {0});
  circuit.measure(0, 0).measure(1, 1).add("x", {2}).only_if({{1, true}}).add("z", {2}).only_if({{0, true}});
  const ProductState state(std::vector<BlochVector>{{0.1, 0.2, 0.4}, {}, {}});
  const PauliSum observable{{"X2", 1}, {"Y2", 10}, {"Z2", 100}};
  CHECK(run_everywhere(circuit, observable, {.state = state}).value == doctest::Approx(42.1).epsilon(1e-13));
}

TEST_CASE("a condition on each kind of gate") {
  Random random(2);
  NoisyCircuit noisy = Circuit(3).add_bits(3).add("ry", {0}, {1.1}).measure(0, 0).measure(1, 1);
  Circuit& circuit = noisy.circuit;
  std::vector<BitValue> condition{{0, true}, {1, false}};
  SUBCASE("a Pauli") { circuit.add("y", {2}); }
  SUBCASE("a Clifford") { circuit.add("cx", {2, 0}); }
  SUBCASE("a rotation") { circuit.rotate(PauliString("X0 Y2"), 0.7); }
  SUBCASE("a gate of several rotations") { circuit.add("ccx", {2, 0, 1}); }
  SUBCASE("a Pauli channel") { noisy.apply(KnownChannel::depolarizing(0.3, 2), {2, 0}); }
  SUBCASE("a Lindblad channel") { noisy.apply(random_channel(random, Noise::lindblad, 3, 1), {2, 0, 1}); }
  SUBCASE("damping") { noisy.apply(KnownChannel::amplitude_damping(0.3), {2}); }
  SUBCASE("a dense channel") { noisy.apply(random_channel(random, Noise::kraus, 2, 1), {1, 2}); }
  SUBCASE("a reset") { circuit.reset(2); }
  SUBCASE("a measurement") { circuit.measure(2, 2); }
  SUBCASE("a measurement into a bit of its own condition") { circuit.measure(2, 0); }
  SUBCASE("a bit that was never measured is 0") {
    circuit.add("h", {2});
    condition = {{0, true}, {2, false}};
  }
  SUBCASE("and is not 1") {
    circuit.add("h", {2});
    condition = {{2, true}};
  }
  circuit.only_if(condition).add("rx", {1}, {0.9}).only_if({{2, true}}).add("rx", {2}, {0.4}).only_if({{0, false}});
  check_same_channel(noisy);
}

TEST_CASE("bits are 0 again in each repeat, and those of a preparation are its own") {
  const Circuit flip_if_set = Circuit(2).add_bits(1).add("x", {1}).only_if({{0, true}}).measure(0, 0);
  CHECK(run_everywhere(flip_if_set, {{"Z1", 1}}, {.repeat = 2, .state = "10"}).value == 1);
  CHECK(run_everywhere(flip_if_set, {{"Z1", 1}}, {.state = "10", .prepare = flip_if_set}).value == 1);
}

TEST_CASE("random circuits with measurements and conditions") {
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const NoisyCircuit written = feed_forward(random, 1 + seed % 3, 14);
    Problem problem = random_problem(random, spell_out(written, nested_definitions()));
    problem.options.dense_gates = seed % 2 == 0;
    check_exact(written.circuit, problem);
  }
}

TEST_CASE("many rounds of measurements and conditions, whose bits take over each other's place in the keys") {
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const NoisyCircuit written = feed_forward(random, 2, 300);
    Problem problem = random_problem(random, spell_out(written, nested_definitions()));
    problem.options.repeat = 1;
    check_exact(written.circuit, problem);
  }
}

TEST_CASE("bits that are spent take no memory") {
  const auto rounds = [](std::size_t count) {
    Circuit circuit = Circuit(7).add_bits(count);
    for (std::size_t bit = 0; bit < count; ++bit) {
      for (Qubit qubit = 0; qubit < 6; ++qubit) circuit.add("ry", {qubit}, {0.3}).add("rzz", {qubit, qubit + 1}, {0.2});
      circuit.add("rx", {6}, {0.1}).measure(6, bit).add("rx", {2}, {0.2}).only_if({{bit, true}});
    }
    return circuit;
  };
  const auto peak = [&](std::size_t count) {
    return public_engines().front()(rounds(count), {{"Z0", 1}}, {.uncertainty = false}).peak_bytes;
  };
  CHECK(peak(400) <= 2 * peak(40));
}

TEST_CASE("a preparation is applied once, and leaves the sum alone") {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    Problem problem = random_problem(random, with_noise(random, mostly_cliffords(random, 3, 3, 2), all_noise, 4, 0.3));
    problem.options.repeat = 3;
    problem.prepare = spell_out(feed_forward(random, 3, 8), nested_definitions());
    check_exact(problem);
  }
}

TEST_CASE("noise rules put their channels where they say") {
  Random random(3);
  const KnownChannel one = random_channel(random, Noise::kraus, 1, 1);
  const KnownChannel two = random_channel(random, Noise::kraus, 2, 1);
  Circuit written = Circuit(3).add_bits(1);
  written.define({"pair", {2, 0}, {{"h", {0}}, {"cx", {0, 1}}}});
  written.define({"triple", {3, 0}, {{"h", {2}}, {"pair", {1, 0}}}});
  NoisyCircuit spelled = Circuit(3).add_bits(1);
  Circuit& gates = spelled.circuit;

  SUBCASE("a channel on one qubit follows each qubit of each gate, added before the rule or after it") {
    written.add("cx", {2, 0}).add_noise({one.channel}).rotate(PauliString("Y1"), 0.3).reset(2).measure(0, 0);
    gates.add("cx", {2, 0});
    spelled.apply(one, {2}).apply(one, {0}).circuit.add("ry", {1}, {0.3});
    spelled.apply(one, {1}).circuit.reset(2).measure(0, 0);
  }
  SUBCASE("a channel on two follows the gates on two, in the order of their qubits") {
    written.add_noise({two.channel}).add("h", {0}).add("cx", {2, 1}).add("ccx", {0, 1, 2});
    gates.add("h", {0}).add("cx", {2, 1});
    spelled.apply(two, {2, 1}).circuit.add("ccx", {0, 1, 2});
  }
  SUBCASE("a rule may be for some qubits, and act on others") {
    written.add_noise({.channel = one.channel, .gates = {"cx"}, .on = {0, 1}, .targets = {2}});
    written.add("cx", {1, 0}).add("cx", {0, 1}).add("cz", {0, 1});
    gates.add("cx", {1, 0}).add("cx", {0, 1});
    spelled.apply(one, {2}).circuit.add("cz", {0, 1});
  }
  SUBCASE("a readout error comes before the measurement, and noise shares a condition") {
    written.add_noise({.channel = one.channel, .gates = {"measure"}, .before = true}).add_noise({one.channel, {"x"}});
    written.measure(0, 0).add("x", {1}).only_if({{0, true}});
    spelled.apply(one, {0}).circuit.measure(0, 0).add("x", {1}).only_if({{0, true}});
    spelled.apply(one, {1}).circuit.only_if({{0, true}});
  }
  SUBCASE("a defined gate on two qubits takes noise as a whole, and one on three through its body") {
    written.add_noise({one.channel}).add("triple", {0, 1, 2});
    gates.add("h", {2});
    spelled.apply(one, {2}).circuit.add("h", {1}).add("cx", {1, 0});
    spelled.apply(one, {1}).apply(one, {0});
  }
  SUBCASE("a rule that names a gate of the body reaches it") {
    written.add_noise({one.channel, {"h"}}).add("pair", {2, 0});
    gates.add("h", {2});
    spelled.apply(one, {2}).circuit.add("cx", {2, 0});
  }
  SUBCASE("unless another names the whole") {
    written.add_noise({one.channel, {"h"}}).add_noise({two.channel, {"pair"}}).add("pair", {2, 0});
    gates.add("h", {2}).add("cx", {2, 0});
    spelled.apply(two, {2, 0});
  }
  check_same_channel(written, spelled);
}

KnownRule random_rule(Random& random) {
  const bool pair = random.below(3) == 0;
  const KnownChannel known = random_channel(random, random.one_of(channel_noise), pair ? 2 : 1, 0.2);
  NoiseRule rule{.channel = known.channel, .before = random.below(3) == 0};
  const std::vector<std::string> on_two{"cx", "rzz", "two"};
  const std::vector<std::string> others{"ry", "h", "one", "three", "rotation", "measure", "reset"};
  if (random.below(3) != 0) rule.gates.push_back(random.one_of(pair || random.below(3) == 0 ? on_two : others));
  if (rule.gates.empty() && random.below(2) == 0) rule.gate_qubits = pair ? 2 : 1 + random.below(3);
  if (rule.gates.empty() && rule.gate_qubits == 0 && random.below(2) == 0) rule.on = random.qubits(pair ? 2 : 1, 3);
  if (random.below(4) == 0) rule.targets = random.qubits(known.channel.qubits(), 3);
  return {known, rule};
}

TEST_CASE("random noise rules") {
  for (std::uint64_t seed = 0; seed < 18; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const NoisyCircuit clean = feed_forward(random, 3, 10, /*overwrites_conditions=*/false);
    const std::vector rules{random_rule(random), random_rule(random), random_rule(random)};
    Circuit written = clean.circuit;
    for (const KnownRule& known : rules) written.add_noise(known.rule);
    Problem problem = random_problem(random, spell_out(clean, nested_definitions(), rules));
    problem.options.dense_gates = seed % 3 == 0;
    check_exact(written, problem);
  }
}

}  // namespace
}  // namespace coset::test
