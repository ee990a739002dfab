// `coset sum` and `coset groups`.
#include <doctest/doctest.h>

#include <coset/io/pauli_sum_file.hpp>

#include <nlohmann/json.hpp>

#include <string>
#include <vector>

#include "command.hpp"

namespace coset::test {
namespace {

using Json = nlohmann::json;
using Words = std::vector<std::string>;

std::string output_of(const Words& words, const ScratchFolder& folder = {}) {
  const Outcome outcome = run_coset(folder, words);
  CHECK(outcome.err == "");  // NOLINT(readability-container-size-empty): a failure shows the message
  CHECK(outcome.status == 0);
  return outcome.out;
}

TEST_CASE("coset sum prints each result as text") {
  CHECK(output_of({"sum", "add", "X0 + 2 Z1", "0.5 Z1 - X0 + 3"}) == "2.5 Z1\n3 I\n");
  CHECK(output_of({"sum", "subtract", "X0", "X0"}) == "0 I\n");
  CHECK(output_of({"sum", "scale", "-X0 + Y2", "-0.5"}) == "0.5 X0\n-0.5 Y2\n");
  CHECK(output_of({"sum", "multiply", "X0 + I", "2 Z0 + 3 Y0"}) == "(3-2j) Y0\n(2+3j) Z0\n");
  CHECK(output_of({"sum", "multiply", "X0 + I", "2 Z0 + 3 Y0", "--part", "real"}) == "3 Y0\n2 Z0\n");
  CHECK(output_of({"sum", "commutator", "X0 + Z1", "Y0"}) == "(0+2j) Z0\n");
  CHECK(output_of({"sum", "commutator", "Y0", "X0", "--part", "imag", "--backend", "serial"}) == "-2 Z0\n");
  CHECK(output_of({"sum", "overlap", "2 X0 + Z1", "0.25 X0 + Y1", "--threads", "2"}) == "0.5\n");
  CHECK(output_of({"sum", "norms", "3 X0 - 4 Z1"}) == "L1 7\nL2 5\n");
}

TEST_CASE("coset sum prints each result as JSON") {
  const auto json = [](Words words) {
    words.insert(words.begin(), {"sum", "--json"});
    return Json::parse(output_of(words));
  };
  CHECK(json({"multiply", "X0", "Y0 + 2 X0"}) == R"({"strings": ["Z0", "I"], "real": [0, 2], "imag": [1, 0]})"_json);
  CHECK(json({"commutator", "X0", "X0"}) == R"({"strings": [], "real": [], "imag": []})"_json);
  CHECK(json({"overlap", "0.1 X0", "3 X0"}) == Json{{"overlap", 0.1 * 3}});
  CHECK(json({"norms", "3 X0 - 4 Z1"}) == R"({"l1": 7, "l2": 5})"_json);
  CHECK(json({"matrix", "Y0"}) ==
        R"({"size": 2, "row_starts": [0, 1, 2], "columns": [1, 0], "real": [0, 0], "imag": [-1, 1]})"_json);
}

TEST_CASE("a printed real sum reads back exactly") {
  const std::string text =
      "1/3 X0 Y999999\n-5e-324 Z1\n1.7976931348623157e308 I\n-0.1 Y0\n123456789012345678901 X7\n1e-7 Z2 Z3\n";
  const ScratchFolder folder;
  folder.write("a.txt", text);
  const std::string printed = output_of({"sum", "scale", "a.txt", "1"}, folder);
  CHECK(parse_pauli_sum(printed) == parse_pauli_sum(text));
  folder.write("b.txt", printed);
  CHECK(parse_pauli_sum(output_of({"sum", "subtract", "a.txt", "b.txt"}, folder)).simplified().empty());
}

TEST_CASE("a matrix is written in Matrix Market form, real if it can be") {
  const std::string comment = "% Qubit 0 is the most significant bit of an index, once 1 is subtracted.\n";
  CHECK(output_of({"sum", "matrix", "Z0 + 0.5", "--qubits", "2"}) ==
        "%%MatrixMarket matrix coordinate real general\n" + comment + "4 4 4\n1 1 1.5\n2 2 1.5\n3 3 -0.5\n4 4 -0.5\n");
  CHECK(output_of({"sum", "matrix", "2 X0 + Y0"}) ==
        "%%MatrixMarket matrix coordinate complex general\n" + comment + "2 2 2\n1 2 2 -1\n2 1 2 1\n");
}

TEST_CASE("coset groups prints the Hamiltonian in groups") {
  const std::string hamiltonian = "X0 X1 - 2 Z0 Z1 + 0.5 Z0";
  const std::string text = output_of({"groups", hamiltonian});
  CHECK(text == "# group 1 of 2: 2 terms\n1 X0 X1\n-2 Z0 Z1\n\n# group 2 of 2: 1 term\n0.5 Z0\n");
  CHECK(parse_pauli_sum(text) == parse_pauli_sum(hamiltonian));
  CHECK(Json::parse(output_of({"groups", hamiltonian, "--qubit-wise", "--json", "--backend", "serial"})) ==
        R"({"groups": [{"strings": ["X0 X1"], "real": [1], "imag": [0]},
                       {"strings": ["Z0 Z1", "Z0"], "real": [-2, 0.5], "imag": [0, 0]}]})"_json);
}

TEST_CASE("coset sum and coset groups say what is wrong, and print nothing else") {
  struct Mistake {
    Words words;
    int status;
    std::string message;
  };
  const std::vector<Mistake> mistakes = {
      {{"sum", "divide", "X0", "X0"}, 2, "the operation must be one of add, subtract,"},
      {{"sum", "add", "X0"}, 2, "'add' takes two sums"},
      {{"sum", "norms", "X0", "Z1"}, 2, "'norms' takes one sum"},
      {{"sum", "scale", "2 I", "X0"}, 2, "the factor after the sum must be a finite number"},
      {{"sum", "norms", "X0", "--part", "real"}, 2, "--part is for 'multiply' and 'commutator'"},
      {{"sum", "multiply", "X0", "X0", "--part", "both"}, 2, "--part must be real or imag"},
      {{"sum", "norms", "X0", "--qubits", "3"}, 2, "--qubits is for 'matrix'"},
      {{"sum", "add", "X0", "missing.txt"}, 2, "the second sum 'missing.txt' is neither a file nor a Pauli sum"},
      {{"sum", "matrix", "Z5", "--qubits", "5"}, 1, "the sum acts on qubit 5, but the number of qubits is 5"},
      {{"sum", "matrix", "Z40"}, 1, "at most 30 qubits, not 41"},
      {{"sum", "multiply", "1e200 X0", "1e200 X0"}, 1, "too large for a double"},
      {{"groups", "wrong.txt"}, 1, "wrong.txt:2:"},
  };
  const ScratchFolder folder;
  folder.write("wrong.txt", "X0\n(0+2j) Z0\n");
  for (const Mistake& mistake : mistakes) {
    const Outcome outcome = run_coset(folder, mistake.words);
    CAPTURE(outcome.err);
    CHECK(outcome.status == mistake.status);
    CHECK(outcome.err.find(mistake.message) != std::string::npos);
    CHECK(outcome.out.empty());
  }
}

}  // namespace
}  // namespace coset::test
