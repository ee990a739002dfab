// Uncertainties against the true errors, which dense simulators give.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <string>
#include <utility>
#include <vector>

#include "oracles/density_matrix.hpp"
#include "oracles/state_vector.hpp"
#include "support/checks.hpp"
#include "support/compare.hpp"
#include "support/engines.hpp"
#include "support/random_circuits.hpp"
#include "support/random_noise.hpp"

namespace coset::test {
namespace {

/// Gathers the ratios of estimates to true errors, where there is an error.
class Coverage {
 public:
  template <class Number>
  void add(const Number& number, double exact) {
    const double error = std::abs(number.value - exact);
    if (number.uncertainty_kind != UncertaintyKind::estimate) {
      CHECK(error <= number.uncertainty + 1e-12);
    } else if (error > 1e-12) {
      ratios_.push_back(number.uncertainty / error);
    }
  }

  void check(std::size_t least_estimates, double most_median) {
    REQUIRE(ratios_.size() >= least_estimates);
    std::ranges::sort(ratios_);
    CHECK(ratios_[0] >= 1.0 / 3);
    CHECK(ratios_[ratios_.size() / 20] >= 1);
    CHECK(ratios_[ratios_.size() / 2] <= most_median);
  }

 private:
  std::vector<double> ratios_;
};

Circuit heisenberg_step(std::size_t sites, double angle) {
  Circuit step(sites);
  for (const Qubit first : {0, 1}) {
    for (Qubit left = first; left + 1 < sites; left += 2) {
      for (const char* gate : {"rxx", "ryy", "rzz"}) step.add(gate, {left, left + 1}, {angle});
    }
  }
  return step;
}

TEST_CASE("uncertainty: it covers the error of each step, under every kind of truncation") {
  Coverage coverage;
  constexpr std::size_t width = 10;
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const Circuit step = seed % 4 == 0   ? scattered_rotations(random, width, 40, 0.5)
                         : seed % 4 == 1 ? ising_step(2, 5, random.between(0.2, 0.6), random.between(0.2, 0.8))
                         : seed % 4 == 2 ? heisenberg_step(width, random.between(0.1, 0.3))
                                         : cx_bricks(random, width, 1, 0.3);
    const PauliSum observable = seed % 3 == 0 ? local_observable(random, width, 6) : PauliSum{{"Z4", 1}};
    const std::string state = random.basis_state(width);
    std::vector<double> exact;
    for (StateVector vector(state); exact.size() < 8;) exact.push_back(vector.apply(step).expectation(observable));

    for (PropagateOptions options :
         std::array<PropagateOptions, 6>{{{.cutoff = 2e-2},
                                          {.cutoff = 3e-3},
                                          {.cutoff = 5e-4},
                                          {.cutoff = 1e-5, .max_weight = 4},
                                          {.max_terms = 1000},
                                          {.cutoff = 2e-4, .rule = TruncationRule::guided}}}) {
      options.repeat = exact.size();
      options.state = state;
      const std::vector<StepReport> steps = public_engines().front()(step, observable, options).steps;
      for (std::size_t back = 1; back <= steps.size(); ++back)
        coverage.add(*(steps.end() - back), *(exact.end() - back));
    }
  }
  coverage.check(500, 20);
}

TEST_CASE("uncertainty: it covers the error under noise, in any product state") {
  Coverage coverage;
  constexpr std::size_t width = 6;
  for (std::uint64_t seed = 0; seed < 16; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const Circuit clean = scattered_rotations(random, width, 24, 0.6);
    Problem problem{with_noise(random, clean, channel_noise, 4, 0.05),
                    local_observable(random, width, 1 + seed % 4),
                    {.repeat = 5, .state = random_state(random, width)}};
    const std::vector<double> exact = exact_values(problem);
    for (const double cutoff : {1e-2, 1e-3}) {
      problem.options.cutoff = cutoff;
      const auto steps = public_engines().front()(problem.noisy.circuit, problem.observable, problem.options).steps;
      for (std::size_t step = 0; step < exact.size(); ++step) coverage.add(steps[step], exact[step]);
    }
  }
  coverage.check(100, 30);
}

TEST_CASE("uncertainty: it covers the error of each overlap") {
  Coverage coverage;
  const PauliSum strings{{"Z1", 1}, {"Z3", -2}, {"Z4", 1}, {"X3 Y4", 0.5}, {"Z7", 1}};
  for (const Circuit& step : {heisenberg_step(8, 0.25), ising_step(2, 4, 0.4, 0.5)}) {
    PropagateOptions options{.repeat = 10, .cutoff = 0, .overlap_strings = strings};
    const auto exact = public_engines().front()(step, {{"Z3", 3}}, options).steps;
    for (const double cutoff : {3e-2, 1e-2, 2e-3}) {
      options.cutoff = cutoff;
      const auto steps = public_engines().front()(step, {{"Z3", 3}}, options).steps;
      for (std::size_t at = 0; at < steps.size() * strings.size(); ++at) {
        const auto overlap = [&](const auto& reports) {
          return reports[at / strings.size()].overlaps[at % strings.size()];
        };
        coverage.add(overlap(steps), overlap(exact).value);
      }
    }
  }
  coverage.check(150, 60);
}

TEST_CASE("uncertainty: a value that stands still under many small steps is not taken for settled") {
  constexpr std::size_t sites = 10;
  for (const std::size_t steps : {100, 400, 4000}) {
    CAPTURE(steps);
    const Circuit step = heisenberg_step(sites, 0.5 / static_cast<double>(steps));
    StateVector vector("0101010101");
    for (std::size_t done = 0; done < steps; ++done) vector.apply(step);
    const double exact = vector.expectation({{"Z4", 1}});
    for (const TruncationRule rule : {TruncationRule::plain, TruncationRule::guided}) {
      for (const double cutoff : {1e-2, 1e-3, 3e-4, 1e-4, 3e-5, 1e-5}) {
        CAPTURE(cutoff);
        const PropagateResult result = public_engines().front()(
            step, {{"Z4", 1}}, {.repeat = steps, .cutoff = cutoff, .rule = rule, .state = "0101010101"});
        CHECK(std::abs(result.value - exact) <= result.uncertainty);
      }
    }
  }
}

TEST_CASE("uncertainty: many tiny terms that add up in phase are not taken for none") {
  // A round of Grover's search for all zeros. Each reflection is the product of a rotation about every string of Z.
  constexpr std::size_t width = 6;
  Circuit circuit(width);
  for (int layer = 0; layer < 3; ++layer) {
    for (Qubit qubit = 0; qubit < width; ++qubit) circuit.add("h", {qubit});
    for (unsigned subset = 1; subset < 1U << width && layer < 2; ++subset) {
      std::vector<PauliFactor> factors;
      for (Qubit qubit = 0; qubit < width; ++qubit) {
        if ((subset >> qubit & 1) != 0) factors.push_back({qubit, Pauli::Z});
      }
      circuit.rotate(PauliString(factors), 2 * std::numbers::pi / (1U << width));
    }
  }
  const double exact = StateVector(std::string(width, '0')).apply(circuit).expectation({{"Z0", 1}});
  REQUIRE(exact > 0.1);
  for (const double cutoff : {3e-2, 1e-2, 3e-3, 1e-3, 3e-4, 1e-4}) {
    CAPTURE(cutoff);
    const PropagateResult result = public_engines().front()(circuit, {{"Z0", 1}}, {.cutoff = cutoff});
    CHECK(std::abs(result.value - exact) <= 3 * result.uncertainty);
  }
}

TEST_CASE("uncertainty: it covers a guided value that creeps towards that of a long parity") {
  constexpr std::size_t width = 30;
  Circuit circuit(width);
  std::vector<PauliFactor> parity(width);
  for (Qubit qubit = 0; qubit < width; ++qubit) parity[qubit] = {qubit, Pauli::Z};
  for (const auto& [gate, angle] : {std::pair{"ry", -0.4}, std::pair{"rz", 0.01}, std::pair{"ry", 0.5}}) {
    for (Qubit qubit = 0; qubit < width; ++qubit) circuit.add(gate, {qubit}, {angle});
  }
  const double exact = std::pow(std::cos(0.4) * std::cos(0.5) + std::sin(0.4) * std::sin(0.5) * std::cos(0.01), width);
  for (const double cutoff : {1e-4, 3e-5, 1e-5, 1e-6}) {
    CAPTURE(cutoff);
    const PropagateResult result = public_engines().front()(circuit, PauliSum().add(PauliString(parity)),
                                                            {.cutoff = cutoff, .rule = TruncationRule::guided});
    CHECK(std::abs(result.value - exact) <= 3 * result.uncertainty);
  }
}

TEST_CASE("uncertainty: it covers a guided value whose guide scales down every term, as in a cat state") {
  constexpr Qubit width = 14;
  std::vector<PauliFactor> parity(width);
  for (Qubit qubit = 0; qubit < width; ++qubit) parity[qubit] = {qubit, Pauli::X};
  const PauliSum observable = PauliSum().add(PauliString(parity));
  Random random(3);
  for (int draw = 0; draw < 6; ++draw) {
    Circuit circuit(width);
    circuit.add("h", {0});
    for (Qubit qubit = 1; qubit < width; ++qubit) circuit.add("cx", {qubit - 1, qubit});
    for (int layer = 0; layer < 4; ++layer) {
      for (Qubit qubit = 0; qubit < width; ++qubit) {
        for (const char* gate : {"ry", "rz"}) circuit.add(gate, {qubit}, {random.between(-0.2, 0.2)});
      }
      for (Qubit qubit = 0; qubit < width; ++qubit) circuit.add("rzz", {qubit, (qubit + 1) % width}, {0.15});
    }
    const double exact = StateVector(std::string(width, '0')).apply(circuit).expectation(observable);
    for (const double cutoff : {1e-6, 3e-7, 1e-7}) {
      CAPTURE(draw);
      CAPTURE(cutoff);
      const PropagateResult result =
          public_engines().front()(circuit, observable, {.cutoff = cutoff, .rule = TruncationRule::guided});
      CHECK(std::abs(result.value - exact) <= 3 * result.uncertainty);
    }
  }
}

TEST_CASE("uncertainty: it is the bound, the range or nothing where it should be") {
  const Engine engine = public_engines().back();
  const Circuit step = ising_step(3, 3, 0.7, 0.6);
  SUBCASE("a run that drops nothing has the bound, 0") {
    const PropagateResult result = engine(step, {{"Z4", 1}}, {.cutoff = 0});
    CHECK(result.uncertainty == 0);
    CHECK(result.uncertainty_kind == UncertaintyKind::bound);
  }
  SUBCASE("a run that drops every term has the range") {
    const PropagateResult result = engine(step, {{"Z4", 2}, {"I", 5}}, {.repeat = 6, .cutoff = 0.9});
    CHECK(result.value == 5);
    CHECK(result.uncertainty == 2);
    CHECK(result.uncertainty_kind == UncertaintyKind::range);
  }
  SUBCASE("turning it off changes nothing else") {
    const PropagateResult with = engine(step, {{"Z4", 1}}, {.repeat = 4, .cutoff = 1e-3});
    PropagateResult without = engine(step, {{"Z4", 1}}, {.repeat = 4, .cutoff = 1e-3, .uncertainty = false});
    CHECK(with.uncertainty_kind == UncertaintyKind::estimate);
    CHECK(without.uncertainty_kind == UncertaintyKind::none);
    CHECK(std::isnan(without.uncertainty));
    without.uncertainty = with.uncertainty;
    CHECK(bitwise_difference(without, with) == "");
  }
  SUBCASE("a run that goes on from a truncated sum answers for what that had lost") {
    PauliSum truncated{{"Z4", 1}};
    truncated.set_dropped(0.25, 0.1);
    CHECK(engine(step, truncated, {.repeat = 3, .cutoff = 1e-4}).uncertainty >= 0.25);
  }
  SUBCASE("the value of a gradient has one too") {
    const GradientResult result = engine.differentiate(step, {{"Z4", 1}}, {.repeat = 4, .cutoff = 1e-3});
    CHECK(result.uncertainty_kind == UncertaintyKind::estimate);
    CHECK(std::abs(result.value - engine(step, {{"Z4", 1}}, {.repeat = 4}).value) <= result.uncertainty);
  }
  SUBCASE("the steps of a run that outgrows its memory have those of a run of that length") {
    const Circuit wide = ising_step(5, 5, 0.5, 0.5);
    bool has_estimate = false;
    for (const Engine& each : public_engines()) {
      CAPTURE(each.name);
      try {
        each(wide, {{"Z12", 1}}, {.repeat = 20, .cutoff = 1e-6, .memory_budget = 8 << 20});
        FAIL("the run fitted");
      } catch (const MemoryBudgetExceeded& stop) {
        REQUIRE(!stop.steps().empty());
        const PropagateResult shorter = each(wide, {{"Z12", 1}}, {.repeat = stop.steps().size(), .cutoff = 1e-6});
        CHECK(bitwise_difference(stop.steps(), shorter.steps) == "");
        has_estimate = has_estimate || shorter.uncertainty_kind == UncertaintyKind::estimate;
      }
    }
    CHECK(has_estimate);
  }
}

TEST_CASE("uncertainty: every engine gives the same") {
  const PropagateResult result = run_everywhere(ising_step(3, 4, 0.4, 0.5), {{"Z5", 1}}, {.repeat = 4, .cutoff = 1e-3});
  CHECK(result.uncertainty_kind == UncertaintyKind::estimate);
}

}  // namespace
}  // namespace coset::test
