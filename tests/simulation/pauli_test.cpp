#include <doctest/doctest.h>

#include <coset/simulation/pauli_string.hpp>
#include <coset/simulation/pauli_sum.hpp>

#include <limits>
#include <stdexcept>

namespace coset {
namespace {

using Factors = std::vector<PauliFactor>;

TEST_CASE("a string reads and writes the indexed spelling, in order of qubit") {
  const PauliString string("Z4999 X0  Y3");
  CHECK(to_string(string) == "X0 Y3 Z4999");
  CHECK(string.weight() == 3);
  CHECK(string[0] == Pauli::X);
  CHECK(string[3] == Pauli::Y);
  CHECK(string[4999] == Pauli::Z);
  CHECK(string[1] == Pauli::I);
  CHECK(string[5000] == Pauli::I);
  CHECK(string == PauliString(Factors{{3, Pauli::Y}, {4999, Pauli::Z}, {7, Pauli::I}, {0, Pauli::X}}));
  CHECK(string != PauliString("X0 Y3"));
}

TEST_CASE("the identity has no factors") {
  CHECK(PauliString("I") == PauliString());
  CHECK(PauliString("") == PauliString());
  CHECK(PauliString().weight() == 0);
  CHECK(to_string(PauliString()) == "I");
}

TEST_CASE("malformed strings are refused") {
  for (const std::string text :
       {"X", "3", "A0", "X-1", "X0 Y", "X1.5", "XYZ", "X0 Z0", "X0 X0", "X4294967296", "2 X0"}) {
    CAPTURE(text);
    CHECK_THROWS_AS(PauliString{text}, std::invalid_argument);
  }
  CHECK_THROWS_AS(PauliString(Factors{{2, Pauli::X}, {2, Pauli::Z}}), std::invalid_argument);
}

TEST_CASE("a sum keeps its terms as they were added") {
  PauliSum sum{{"X0 Y3", 0.5}, {"I", -2}};
  sum.add(PauliString("Y3 X0"));
  REQUIRE(sum.size() == 3);
  CHECK(to_string(sum.string(0)) == "X0 Y3");
  CHECK(sum.string(1).empty());
  CHECK(to_string(sum.string(2)) == "X0 Y3");
  CHECK(sum.coefficient(1) == -2);
  CHECK(sum.coefficient(2) == 1);
  CHECK(sum.qubits() == 4);
  CHECK(PauliSum{{"I", 1}}.qubits() == 0);
  CHECK(PauliSum{{"X0", 1}, {"Z0", 1}} != PauliSum{{"Z0", 1}, {"X0", 1}});
  CHECK_THROWS_AS(sum.string(3), std::out_of_range);
  CHECK_THROWS_AS(sum.coefficient(3), std::out_of_range);
}

TEST_CASE("a sum can be given a view of one of its own strings") {
  PauliSum sum{{"X0 Y3 Z9", 1}};
  for (std::size_t term = 0; term < 100; ++term) sum.add(sum.string(term));
  CHECK(sum.simplified() == PauliSum{{"X0 Y3 Z9", 101}});
}

TEST_CASE("simplifying merges equal strings in order, removes zeros, and sorts") {
  const PauliSum sum{{"Z1", 1}, {"X7", 2}, {"X0", 0.25}, {"X7", -2}, {"I", 3}, {"X0", 0.5}};
  CHECK(sum.simplified() == PauliSum{{"I", 3}, {"X0", 0.75}, {"Z1", 1}});
  CHECK(PauliSum{{"Z0", 1e20}, {"Z0", -1e20}, {"Z0", 1}}.simplified() == PauliSum{{"Z0", 1}});
  CHECK(PauliSum{{"Z0", 1}, {"Z0", 1e20}, {"Z0", -1e20}}.simplified().empty());
}

TEST_CASE("a sum refuses a bad term and stays as it was") {
  PauliSum sum{{"Z0", 1}};
  const PauliString string("X5");
  CHECK_THROWS_AS(sum.add(string, std::numeric_limits<double>::infinity()), std::invalid_argument);
  CHECK_THROWS_AS(sum.add(string, std::numeric_limits<double>::quiet_NaN()), std::invalid_argument);
  for (const Factors& factors :
       {Factors{{2, Pauli::X}, {1, Pauli::X}}, Factors{{2, Pauli::X}, {2, Pauli::Z}}, Factors{{2, Pauli::I}}}) {
    CHECK_THROWS_AS(sum.add(PauliStringView(factors)), std::invalid_argument);
  }
  CHECK(sum == PauliSum{{"Z0", 1}});
}

}  // namespace
}  // namespace coset
