#include <coset/io/circuit_file.hpp>

#include <doctest/doctest.h>

#include <string>

#include "circuit_listing.hpp"
#include "error_of.hpp"
#include "scratch_folder.hpp"

namespace coset::test {
namespace {

/// `lines` start on line 2, after one result.
std::string stim_fault(const std::string& lines, const ReadCircuitOptions& options = {}) {
  return error_of([&] { parse_circuit("M 0\n" + lines, options); }).substr(7);
}

TEST_CASE("a Stim circuit is known by its first instruction, however it was saved") {
  CHECK(gates_of("H 0 2\nCNOT 0 1\nM 1") == "h 0; h 2; cx 0 1; measure 1 to 0; ");
  CHECK(gates_of("\uFEFF# a; b\r\n\r\nqubit_coords(\u22121, 2) 0\r\n\th[my#tag]\t0 # c\r\nTICK\r\n") == "h 0; ");
  CHECK(gates_of("REPEAT 2 { X 0\nREPEAT 2 {\nZ 1\n}\n}") == "x 0; z 1; z 1; x 0; z 1; z 1; ");
  CHECK(parse_circuit("QUBIT_COORDS(0) 9\nH 0").qubits() == 10);

  const ScratchFolder folder;
  folder.write("my c\u00F6de.stim", "HADAMARD 0");
  CHECK(error_of([&] {
          read_circuit(folder / "my c\u00F6de.stim");
        }).ends_with(":1:1: 'HADAMARD' is not an instruction of Stim"));
}

TEST_CASE("a tag that stands for a gate is that gate, or is refused") {
  CHECK(gates_of("S[T] 0\nS_DAG[T:mine] 1\nS[Time] 0\nH[T] 0\nI[wait(100ns)] 0\nI_ERROR 0") ==
        "t 0; tdg 1; s 0; h 0; id 0; ");
  for (const std::string line :
       {"I[R_Z(0.3)] 0", "I[R_Z(theta=0.3)] 0", "I[T] 0", "I[rx:0.3] 0", "S_DAG[T_DAG] 0", "SPP[R_X(theta=1*pi)] X0",
        "II[ISWAP] 0 1", "I_ERROR[LOSS](0.1) 0", "II_ERROR[R_ZZ(theta=1*pi)] 0 1"}) {
    CAPTURE(line);
    CHECK(stim_fault(line).starts_with("2:1: the tag '"));
  }
}

TEST_CASE("each wanted detector gets one of the last qubits") {
  CHECK(
      listing(parse_circuit("M 0 !1\nDETECTOR rec[-1]\nOBSERVABLE_INCLUDE(4) rec[-2]", {.detectors = {"L4", "d0"}})) ==
      "reset 2; reset 3; measure 0 to 0; x 2 if 0; measure 1 to 1; x 3 unless 1; ");
  CHECK(stim_fault("DETECTOR", {.detectors = {"D1"}}) == " has no 'D1': it has 1 detector, numbered from 0");
  CHECK(stim_fault("DETECTOR", {.detectors = {"L0"}}) == " has no logical observable 'L0'");
  CHECK(stim_fault("", {.detectors = {"Z0"}}).starts_with(" 'Z0' names no detector"));
  CHECK(stim_fault("OBSERVABLE_INCLUDE(0) X0", {.detectors = {"L0"}}) ==
        "2:1: a logical observable with Pauli targets is not supported");
  CHECK(error_of([] {
          parse_circuit("qubit q;", {.detectors = {"D0"}});
        }).starts_with("<text>: has no 'D0': only a Stim circuit"));
}

TEST_CASE("a wrong Stim circuit is refused at its place") {
  CHECK(stim_fault("T 0") == "2:1: 'T' is not an instruction of Stim");
  CHECK(stim_fault("CX 0 1 2") == "2:1: 'CX' takes qubits in pairs, but was given 3");
  CHECK(stim_fault("CX 0 1 2 2") == "2:10: qubit 2 is given twice in one pair");
  CHECK(stim_fault("CX 1 rec[-1]") == "2:6: 'CX' cannot take the target 'rec[-1]' here");
  CHECK(stim_fault("H !0") == "2:3: 'H' cannot take the target '!0' here");
  CHECK(stim_fault("H 0.5").starts_with("2:3: expected a target"));
  CHECK(stim_fault("RX(0.3) 0") == "2:1: 'RX' takes 0 numbers in brackets, but was given 1");
  CHECK(stim_fault("X_ERROR 0") == "2:1: 'X_ERROR' takes 1 number in brackets, but was given 0");
  CHECK(stim_fault("X_ERROR(1.5) 0") == "2:1: a probability must be between 0 and 1");
  CHECK(stim_fault("X_ERROR(nan) 0") == "2:9: expected a finite number, but found 'nan'");
  CHECK(stim_fault("PAULI_CHANNEL_1(0.5, 0.5, 0.5) 0") == "2:1: these probabilities add up to more than 1");
  CHECK(stim_fault("MPP X0*Z0") == "2:5: this product is not Hermitian");
  CHECK(stim_fault("REPEAT 9 {\nDETECTOR rec[-2]\nM 0\n}") == "3:10: this looks back 2 results, but 1 came before it");
  CHECK(stim_fault("ELSE_CORRELATED_ERROR(0.1) X0")
            .starts_with("2:1: 'ELSE_CORRELATED_ERROR' is supported only right after"));
  CHECK(stim_fault("REPEAT 0 {\n}") == "2:1: a block must be repeated at least once");
  CHECK(stim_fault("REPEAT 2 {\nH 0") == "2:1: this block has no closing '}'");
  CHECK(stim_fault("}") == "2:1: this '}' closes no REPEAT block");
}

TEST_CASE("a Stim circuit past the limits is refused before it is expanded") {
  const std::string too_large = "this takes the circuit past the limit of 100,000,000 gates";
  CHECK(stim_fault("REPEAT 1000000000000000000 {\n}") == "2:1: " + too_large);
  CHECK(stim_fault("REPEAT 100000 {\nREPEAT 100000 {\nTICK\n}\n}") == "2:1: " + too_large);
  CHECK(stim_fault("H 1000000000000") == "2:3: this qubit is above the limit of 1,000,000 qubits");
  std::string deep;
  for (int level = 0; level < 1000; ++level) deep += "REPEAT 1 {\n";
  CHECK(stim_fault(deep) == "258:1: blocks nest deeper than the limit of 256 levels");
}

}  // namespace
}  // namespace coset::test
