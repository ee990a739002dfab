#include <doctest/doctest.h>

#include <coset/simulation/circuit.hpp>

#include <algorithm>
#include <limits>
#include <stdexcept>

namespace coset {
namespace {

using doctest::Contains;
using std::invalid_argument;

template <class T>
bool holds(std::span<const T> actual, const std::vector<T>& expected) {
  return std::ranges::equal(actual, expected);
}

std::string level(std::size_t depth) { return "level" + std::to_string(depth); }

TEST_CASE("a circuit keeps its gates as they were written") {
  Circuit circuit(2);
  circuit.add_qubits(3).define({"pair", {2, 1}, {{"h", {0}}, {"crz", {0, 1}, {Expression::parameter(0)}}}});
  circuit.add("u3", {4}, {0.1, 0.2, 0.3}).rotate(PauliString("Y3 X1"), 0.4).add("pair", {2, 0}, {0.5});
  CHECK(circuit.qubits() == 5);
  REQUIRE(circuit.size() == 3);

  CHECK(circuit[0].name == "u3");
  CHECK(holds(circuit[0].qubits, {4}));
  CHECK(holds(circuit[0].angles, {0.1, 0.2, 0.3}));
  CHECK(circuit[0].axis.empty());

  CHECK(circuit[1].name == "rotation");
  CHECK(holds(circuit[1].qubits, {1, 3}));
  CHECK(holds(circuit[1].axis, {Pauli::X, Pauli::Y}));
  CHECK(holds(circuit[1].angles, {0.4}));

  CHECK(circuit[2].name == "pair");
  CHECK(holds(circuit[2].qubits, {2, 0}));
  CHECK(holds(circuit[2].angles, {0.5}));
  CHECK_THROWS_AS(circuit[3], std::out_of_range);
}

TEST_CASE("a bad gate is refused by name, and leaves the circuit as it was") {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  Circuit circuit(3);
  circuit.define({"inverse", {1, 1}, {{"rx", {0}, {1 / Expression::parameter(0)}}}}).add("h", {0});
  CHECK_THROWS_WITH_AS(circuit.add("toffoli", {0, 1, 2}), Contains("toffoli"), invalid_argument);
  CHECK_THROWS_WITH_AS(circuit.add("cx", {0}), Contains("cx"), invalid_argument);
  CHECK_THROWS_WITH_AS(circuit.add("cx", {1, 1}), Contains("cx"), invalid_argument);
  CHECK_THROWS_WITH_AS(circuit.add("cx", {0, 3}), Contains("cx"), invalid_argument);
  CHECK_THROWS_WITH_AS(circuit.add("rz", {0}), Contains("rz"), invalid_argument);
  CHECK_THROWS_WITH_AS(circuit.add("sx", {0}, {1}), Contains("sx"), invalid_argument);
  CHECK_THROWS_WITH_AS(circuit.add("rz", {0}, {infinity}), Contains("rz"), invalid_argument);
  CHECK_THROWS_WITH_AS(circuit.add("inverse", {0}, {0}), Contains("inverse"), invalid_argument);
  CHECK_THROWS_AS(circuit.rotate(PauliString("X3"), 1), invalid_argument);
  CHECK_THROWS_AS(circuit.rotate(PauliString("X0"), std::numeric_limits<double>::quiet_NaN()), invalid_argument);

  circuit.rotate(PauliString("Z2"), 0.5);
  REQUIRE(circuit.size() == 2);
  CHECK(holds(circuit[1].qubits, {2}));
  CHECK(holds(circuit[1].axis, {Pauli::Z}));
  CHECK(holds(circuit[1].angles, {0.5}));
}

TEST_CASE("a definition may hide a built-in gate, but not another definition") {
  Circuit circuit(3);
  CHECK(circuit.find_gate("rzz") == GateSignature{2, 1});
  CHECK(!circuit.find_gate("mine"));
  circuit.define({"rzz", {3, 0}, {}});
  CHECK(circuit.find_gate("rzz") == GateSignature{3, 0});
  CHECK_THROWS_WITH_AS(circuit.define({"rzz", {2, 1}, {}}), Contains("rzz"), invalid_argument);
  CHECK(circuit.find_gate("rzz") == GateSignature{3, 0});
}

TEST_CASE("a definition with a bad body is refused") {
  const std::vector<GateCall> bad_calls{{"unknown", {0}},
                                        {"mine", {0, 1}, {0.5}},
                                        {"h", {2}},
                                        {"cx", {0, 0}},
                                        {"cx", {0}},
                                        {"rx", {0}},
                                        {"rx", {0}, {Expression::parameter(1)}}};
  for (const GateCall& call : bad_calls) {
    CAPTURE(call.name);
    Circuit circuit(5);
    CHECK_THROWS_AS(circuit.define({"mine", {2, 1}, {call}}), invalid_argument);
    CHECK(!circuit.find_gate("mine"));
  }
}

TEST_CASE("definitions nest up to the limit and no further") {
  Circuit circuit(1);
  circuit.define({level(1), {1, 0}, {{"h", {0}}}});
  const auto nest = [&](std::size_t depth) { circuit.define({level(depth), {1, 0}, {{level(depth - 1), {0}}}}); };
  for (std::size_t depth = 2; depth <= Circuit::max_nesting; ++depth) nest(depth);
  CHECK(circuit.add(level(Circuit::max_nesting), {0}).size() == 1);
  CHECK_THROWS_AS(nest(Circuit::max_nesting + 1), invalid_argument);
}

TEST_CASE("a gate that doubles at each level is refused without being expanded") {
  for (const std::vector<GateCall>& innermost : {std::vector<GateCall>{{"t", {0}}}, std::vector<GateCall>{}}) {
    Circuit circuit(1);
    circuit.define({level(0), {1, 0}, innermost});
    for (std::size_t depth = 1; depth <= 80; ++depth) {
      circuit.define({level(depth), {1, 0}, {{level(depth - 1), {0}}, {level(depth - 1), {0}}}});
    }
    CHECK_THROWS_AS(circuit.add(level(80), {0}), invalid_argument);
    CHECK(circuit.add(level(10), {0}).size() == 1);
  }
}

}  // namespace
}  // namespace coset
