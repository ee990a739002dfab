#include <coset/io/pauli_sum_text.hpp>

#include <doctest/doctest.h>

#include <string>

#include "error_of.hpp"
#include "scratch_folder.hpp"

namespace coset::test {
namespace {

/// The message without the name "<text>:".
std::string sum_error(const std::string& text, const ReadPauliSumOptions& options = {}) {
  return error_of([&] { parse_pauli_sum(text, options); }).substr(7);
}

TEST_CASE("terms keep their order and are not merged") {
  CHECK(parse_pauli_sum("Z62") == PauliSum{{"Z62", 1}});
  CHECK(parse_pauli_sum("-Z1 + Z0 + 0 X0 + Z1") == PauliSum{{"Z1", -1}, {"Z0", 1}, {"X0", 0}, {"Z1", 1}});
}

TEST_CASE("each spelling gives the same sum") {
  for (const std::string text : {
           "0.5 X0 Y3 - 2 Z1",
           "0.5X0Y3-2Z1",
           "0.5,X0 Y3\n-2; Z1",
           "+.5 * x0 * y3 + -2. z1",
           "5e-1 Y_3 I2 X_0 \u2212 2E0 Z_1",
           "1/2 X(0) @ Y(3) - 2 \u00B7 Z[1]",
           "0.5 X0 \u2297 Y3\n-2 Z1\n",
           "0.5 X0 Y3 -\n  2 Z1",
           "\uFEFF# title\r\n\r\n0.5\tX0\u00A0Y3  # first\r\n- 2 Z01 // second\r\n\r\n",
       }) {
    CAPTURE(text);
    CHECK(parse_pauli_sum(text) == PauliSum{{"X0 Y3", 0.5}, {"Z1", -2}});
  }
}

TEST_CASE("a constant is a multiple of the identity") {
  for (const std::string text : {"0.5 I - Z0", "0.5 - Z0", "0.5-Z0", "0.5 -1 Z0", "0.5 I7\n-Z0", "0.5 i\n-z0"}) {
    CAPTURE(text);
    CHECK(parse_pauli_sum(text) == PauliSum{{"I", 0.5}, {"Z0", -1}});
  }
  CHECK(parse_pauli_sum("Z0 - 0.5") == PauliSum{{"Z0", 1}, {"I", -0.5}});
  CHECK(parse_pauli_sum("I") == PauliSum{{"I", 1}});
}

TEST_CASE("an ambiguous spelling is refused") {
  CHECK(sum_error("Z0 -0.5").starts_with("1:5: this number has no Pauli string"));
  CHECK(sum_error("0.5 -Z0").starts_with("1:1: this number has no Pauli string"));
  CHECK(sum_error("0.5-\tZ0").starts_with("1:1: this number has no Pauli string"));
  CHECK(sum_error("Z1\n#DIV/0!\tZ0") == "2:1: a spreadsheet's error stands in place of a value");
  CHECK(sum_error("Z0\n0.5").starts_with("2:1: this number has no Pauli string"));
  CHECK(sum_error("Z0 0.5").starts_with("1:4: a coefficient goes before its string"));
  CHECK(sum_error("1,234 Z0").starts_with("1:2: a comma in a number is ambiguous"));
  CHECK(sum_error("2 IXZ").starts_with("1:3: the label 'IXZ' does not say which end is qubit 0"));
  CHECK(sum_error("Z") == "1:1: 'Z' needs the number of its qubit right after it, as in 'Z0'");
  CHECK(sum_error("2 i Z0").starts_with("1:3: 'i' needs the number of its qubit"));
  CHECK(sum_error("X1 Y0 Z1").starts_with("1:7: qubit 1 appears twice in one term"));
  CHECK(sum_error("Z0, Z1") == "1:3: expected '+', '-' or the end of the line, but found ','");
  CHECK(sum_error("-\nZ0") == "1:1: no term follows this sign");
}

TEST_CASE("a wrong sum is refused at its place") {
  CHECK(sum_error(" # nothing\n") == " has no terms; expected one like '0.5 X0 Y3'");
  CHECK(sum_error("Z0\n  0.5 Q1") == "2:7: expected a Pauli operator such as X0, Y1 or Z2, but found 'Q'");
  CHECK(sum_error("Z0 *") == "1:5: expected a Pauli operator such as X0, Y1 or Z2, but found the end of the text");
  CHECK(sum_error("Z0 +\n") == "1:4: no term follows this sign");
  CHECK(sum_error("Z(0") == "1:4: expected ')', but found the end of the text");
  CHECK(sum_error("Z0 - NaN Z1") == "1:6: a coefficient must be finite");
  CHECK(sum_error("1/0 Z1") == "1:1: a coefficient must be finite");
  CHECK(sum_error("1e999 Z1") == "1:1: the number '1e999' is too large");
  CHECK(sum_error("0.5j Z1") == "1:4: a coefficient must be real");
  CHECK(sum_error("Z0 + 0.5i") == "1:9: a coefficient must be real");
  CHECK(sum_error("Z4294967296") == "1:1: the qubit number '4294967296' is too large");
  CHECK(sum_error("Z2 Z3", {.qubits = 3}) ==
        "1:4: qubit 3 is outside the circuit, which has 3 qubits, numbered from 0");
}

TEST_CASE("a file is read as its text, and named in errors") {
  const ScratchFolder folder;
  folder.write("sum.txt", "0.25 Z0\n0.75 X1 X2\n");
  CHECK(read_pauli_sum(folder / "sum.txt") == PauliSum{{"Z0", 0.25}, {"X1 X2", 0.75}});
  const std::string message = error_of([&] { read_pauli_sum(folder / "sum.txt", {.qubits = 2}); });
  CHECK(message.starts_with((folder / "sum.txt:2:9: ").string()));
}

}  // namespace
}  // namespace coset::test
