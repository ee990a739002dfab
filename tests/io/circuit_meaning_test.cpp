// What circuits do once they are read, against textbook matrices and closed forms.
#include <coset/io/circuit_file.hpp>

#include <doctest/doctest.h>

#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "simulation/oracles/gate_matrices.hpp"
#include "simulation/support/engines.hpp"
#include "simulation/support/random.hpp"

namespace coset::test {
namespace {

doctest::Approx about(double value) { return doctest::Approx(value).epsilon(1e-10); }

double value_after(const Circuit& circuit, const PauliSum& observable, const ProductState& state = {}) {
  static const Engine engine = public_engines().front();
  return engine(circuit, observable, {.cutoff = 1e-15, .state = state}).value;
}

std::string exact_text(double number) {
  std::ostringstream text;
  text.precision(17);
  text << std::showpoint << number;
  return text.str();
}

Matrix matrix_power(const Matrix& matrix, int exponent) {
  Matrix result = product(matrix, adjoint(matrix));
  for (int i = 0; i < std::abs(exponent); ++i) result = product(result, exponent < 0 ? adjoint(matrix) : matrix);
  return result;
}

/// With a new first qubit, which must have `value`.
Matrix under_control(const Matrix& matrix, bool value) {
  const std::size_t size = matrix.size();
  Matrix result(2 * size, std::vector<Complex>(2 * size));
  for (std::size_t row = 0; row < size; ++row) {
    result[row + (value ? 0 : size)][row + (value ? 0 : size)] = 1;
    std::ranges::copy(matrix[row], &result[row + (value ? size : 0)][value ? size : 0]);
  }
  return result;
}

/// Checks that `calls`, each on all the qubits of `matrix`, act as it does on a random product state.
void check_acts_as(const std::string& definitions, const std::vector<std::string>& calls, const Matrix& matrix,
                   Random& random, UPhase u_phase = UPhase::qiskit) {
  std::vector<Qubit> qubits(static_cast<std::size_t>(std::countr_zero(matrix.size())));
  std::iota(qubits.begin(), qubits.end(), 0);
  std::string text = "qubit[" + std::to_string(qubits.size()) + "] q;\n" + definitions;
  for (const std::string& call : calls) {
    text += call;
    for (const Qubit qubit : qubits) text += " q[" + std::to_string(qubit) + "],";
    text.back() = ';';
  }
  CAPTURE(text);

  std::vector<BlochVector> start;
  std::vector<Complex> state(matrix.size());
  state[0] = 1;
  for (const Qubit qubit : qubits) {
    const std::array<double, 3> angles = {random.between(0.5, 2.5), random.between(0, 6), 0};
    start.push_back(
        {std::sin(angles[0]) * std::cos(angles[1]), std::sin(angles[0]) * std::sin(angles[1]), std::cos(angles[0])});
    state = applied(textbook_gates().at("u").matrix(angles), {&qubit, 1}, state);
  }
  state = applied(matrix, qubits, state);

  PauliSum observable;
  double expected = 0;
  for (int term = 0; term < 6; ++term) {
    const PauliString string = random.string_on(random.qubits(1 + random.below(qubits.size()), qubits.size()));
    std::vector<Complex> image = state;
    for (const PauliFactor& factor : string.factors())
      image = applied(pauli_matrix({&factor.pauli, 1}), {&factor.qubit, 1}, image);
    observable.add(string, 1 + term);
    for (std::size_t i = 0; i < state.size(); ++i) expected += (1 + term) * (std::conj(state[i]) * image[i]).real();
  }
  CHECK(value_after(parse_circuit(text, {.u_phase = u_phase}), observable, ProductState(start)) == about(expected));
}

/// A call of the gate with random angles, and its matrix.
std::pair<std::string, Matrix> random_call(const std::string& name, Random& random) {
  const TextbookGate& gate = textbook_gates().at(name);
  std::vector<double> angles(gate.angles);
  std::string call = name + '(';
  for (double& angle : angles) call += exact_text(angle = random.between(-3, 3)) + ',';
  return {call + ')', gate.matrix(angles)};
}

TEST_CASE("each built-in gate takes each modifier, with the phase that Qiskit gives it") {
  Random random(1);
  for (const auto& gate : textbook_gates()) {
    const auto [call, matrix] = random_call(gate.first, random);
    check_acts_as("", {"ctrl @ " + call}, under_control(matrix, true), random);
    check_acts_as("", {"negctrl @ inv @ " + call}, under_control(adjoint(matrix), false), random);
    check_acts_as("", {"pow(-3) @ ctrl @ " + call}, under_control(matrix_power(matrix, -3), true), random);
  }
}

TEST_CASE("the specification's U, u2 and u3 have other phases") {
  Random random(5);
  const auto check = [&](const std::string& call, const Matrix& qiskit, double phase) {
    const Matrix matrix = scaled(std::polar(1.0, phase), qiskit);
    check_acts_as("", {"ctrl @ " + call}, under_control(matrix, true), random, UPhase::specification);
    check_acts_as("gate g a { " + call + " a; }", {"negctrl @ pow(-2) @ g"},
                  under_control(matrix_power(matrix, -2), false), random, UPhase::specification);
  };
  const Matrix u = textbook_gates().at("u").matrix(std::array{1.0, 2.0, 0.5});
  check("U(1, 2, 0.5)", u, 0.5);
  check("u3(1, 2, 0.5)", u, -1.25);
  check("u2(2, 0.5)", textbook_gates().at("u2").matrix(std::array{2.0, 0.5}), -1.25);
}

TEST_CASE("the gates of Braket, Quantinuum and older exports of Qiskit have their matrices") {
  Random random(6);
  const auto e = [](double phase) { return std::polar(1.0, phase); };
  const auto textbook = [](const char* name, const std::vector<double>& angles = {}) {
    return textbook_gates().at(name).matrix(angles);
  };
  const Complex i(0, 1);
  const double c = std::cos(0.35);
  const Complex s = -i * std::sin(0.35);
  const double half = std::sqrt(0.5);
  for (const auto& [call, matrix] : std::vector<std::pair<std::string, Matrix>>{
           {"gpi(0.7)", {{0, e(-0.7)}, {e(0.7), 0}}},
           {"gpi2(0.7)", {{half, -i * half * e(-0.7)}, {-i * half * e(0.7), half}}},
           {"ms(0.5, 0.2, 0.7)",
            {{c, 0, 0, s * e(-0.7)}, {0, c, s * e(-0.3), 0}, {0, s * e(0.3), c, 0}, {s * e(0.7), 0, 0, c}}},
           {"xy(0.7)", {{1, 0, 0, 0}, {0, c, -s, 0}, {0, -s, c, 0}, {0, 0, 0, 1}}},
           {"pswap(0.7)", {{1, 0, 0, 0}, {0, 0, e(0.7), 0}, {0, e(0.7), 0, 0}, {0, 0, 0, 1}}},
           {"cphaseshift00(0.7)", {{e(0.7), 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}},
           {"cphaseshift01(0.7)", {{1, 0, 0, 0}, {0, e(0.7), 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}},
           {"cphaseshift10(0.7)", {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, e(0.7), 0}, {0, 0, 0, 1}}},
           {"xx_plus_yy(0.7, 0.2)", {{1, 0, 0, 0}, {0, c, s * e(0.2), 0}, {0, s * e(-0.2), c, 0}, {0, 0, 0, 1}}},
           {"xx_minus_yy(0.7, 0.2)", {{c, 0, 0, s * e(-0.2)}, {0, 1, 0, 0}, {0, 0, 1, 0}, {s * e(0.2), 0, 0, c}}},
           {"ZZ", textbook("rzz", {std::numbers::pi / 2})},
           {"Rxxyyzz(0.1, 0.2, 0.7)",
            product(textbook("rxx", {0.1}), product(textbook("ryy", {0.2}), textbook("rzz", {0.7})))},
           {"mcx", textbook("c3x")},
           {"mcx_gray", textbook("c4x")},
           {"c3sx", textbook("c3sqrtx")},
           {"mcphase(0.7)", under_control(textbook("cp", {0.7}), true)},
           {"mcu1(0.7)", textbook("cp", {0.7})},
           {"ccry(0.7)", under_control(textbook("cry", {0.7}), true)},
           {"c3z", under_control(textbook("ccz"), true)},
           {"ccx_o2", under_control(textbook("cx"), false)},
       }) {
    check_acts_as("include \"hqslib1.inc\";", {"ctrl @ " + call}, under_control(matrix, true), random);
  }
}

TEST_CASE("Braket's pragmas act as its channels and matrices") {
  struct Case {
    std::string pragma;
    std::string observable;
    double value;
  };
  // Qubit 0 starts in |+>, and qubit 1 in |1>.
  for (const Case& one : std::vector<Case>{
           {"noise bit_flip(0.1) q[1]", "Z1", -0.8},
           {"noise  phase_flip(0.1) q", "X0", 0.8},
           {"noise pauli_channel(0.1, 0.2, 0.05) q[0]", "X0", 0.5},
           {"noise depolarizing(0.3) q[1]", "Z1", -0.6},
           {"noise two_qubit_depolarizing(0.15) q[0], q[1]", "Z1", -0.84},
           {"noise two_qubit_dephasing(0.3) q[0], q[1]", "X0", 0.6},
           {"noise amplitude_damping(0.2) q[1]", "Z1", -0.6},
           {"noise generalized_amplitude_damping(0.2, 0.75) q[1]", "Z1", -0.7},
           {"noise phase_damping(0.36) q[0]", "X0", 0.8},
           {"noise kraus([[0.6, 0], [0, 0.6]], [[0, -0.8im], [0.8im, 0]]) q[1]", "Z1", 0.28},
           {"unitary([[1.0, 0], [0, 0.6 - 0.8im]]) q[0]", "Y0", -0.8},
           {"unitary([[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, -1im], [0, 0, 1im, 0]]) q[1], q[0]", "X0", -1},
       }) {
    CAPTURE(one.pragma);
    const Circuit circuit = parse_circuit("qubit[2] q; h q[0]; x q[1];\n#pragma braket " + one.pragma + "\ni q;");
    CHECK(value_after(circuit, {{one.observable, 1}}) == about(one.value));
  }
}

TEST_CASE("Qiskit's initialize resets its qubit, whatever it has for arguments") {
  for (const std::string arguments : {"0.6, 0.8", "0.6, -0.48+0.64j", "+, l"}) {
    const std::string gates = "gate prepare(a, b) q { ry(1) q; } gate initialize(a, b) q { reset q; prepare(";
    const std::string calls = ") q; } qreg q[1]; rx(2) q; initialize(";
    const Circuit circuit = parse_circuit((gates + arguments).append(calls).append(arguments).append(") q;"));
    CHECK(value_after(circuit, {{"X0", 1}}) == about(std::sin(1)));
  }
}

TEST_CASE("abs and sign of an input have values and derivatives") {
  const Circuit circuit =
      parse_circuit("input float t; qubit q; ry(abs(t) + sign(t)) q;", {.parameters = {{"t", -0.4}}});
  const GradientResult result = public_engines().front().differentiate(circuit, {{"X0", 1}}, {});
  CHECK(result.value == about(std::sin(-0.6)));
  CHECK(result.parameter_gradient.at(0) == about(-std::cos(0.6)));
}

TEST_CASE("a defined gate takes any chain of modifiers, with its phase") {
  Random random(2);
  const std::vector<std::string> names = {"cx", "crz", "swap", "ecr", "cu", "iswap", "ch", "rzx"};
  for (int round = 0; round < 40; ++round) {
    const auto [first, first_matrix] = random_call(random.one_of(names), random);
    const auto [second, second_matrix] = random_call(random.one_of(names), random);
    std::string definitions = "gate inner(t) a, b { gphase(t / 2); " + first + " a, b; }\n";
    definitions += "gate outer(t) a, b { inner(3 * t) a, b; inv @ " + second + " a, b; }\n";
    Matrix matrix = scaled(std::polar(1.0, 0.6), product(adjoint(second_matrix), first_matrix));
    std::string call = "outer(0.4)";
    for (int i = 0; i < 3; ++i) {
      const std::size_t kind = random.below(4);
      const int exponent = kind == 2 ? -1 : static_cast<int>(random.below(9)) - 3;
      call.insert(
          0,
          std::array<std::string, 4>{"negctrl", "ctrl", "inv", "pow(" + std::to_string(exponent) + ')'}[kind] + " @ ");
      matrix = kind < 2 ? under_control(matrix, kind == 1) : matrix_power(matrix, exponent);
    }
    check_acts_as(definitions, {call}, matrix, random);
  }
}

TEST_CASE("roots are the principal ones, and a phase under controls is a gate") {
  Random random(3);
  const auto fixed = [](const char* name) { return textbook_gates().at(name).matrix({}); };
  check_acts_as("", {"ctrl @ pow(0.5) @ x"}, fixed("csx"), random);
  check_acts_as("", {"pow(0.5) @ inv @ cx"}, fixed("csx"), random);
  check_acts_as("gate mine a { z a; }", {"ctrl @ pow(-0.5) @ mine"}, fixed("csdg"), random);
  check_acts_as("", {"ctrl(3) @ gphase(pi)"}, fixed("ccz"), random);
  for (const char* name : {"h", "swap", "iswap", "r", "cp"}) {
    const auto [call, matrix] = random_call(name, random);
    check_acts_as("", std::vector(4, "ctrl @ pow(0.25) @ " + call), under_control(matrix, true), random);
  }
}

TEST_CASE("a modified gate keeps its meaning where the file hides a built-in one") {
  Random random(4);
  check_acts_as("gate old a, b { ctrl @ x a, b; } gate x a { y a; }", {"old", "ctrl @ x"},
                product(textbook_gates().at("cy").matrix({}), textbook_gates().at("cx").matrix({})), random);
}

TEST_CASE("a condition on measured bits holds with the probability of its outcomes") {
  const std::vector<std::pair<std::string, std::function<bool(int)>>> conditions = {
      {"c == 5", [](int c) { return c == 5; }},
      {"c != 2", [](int c) { return c != 2; }},
      {"!c[1]", [](int c) { return (c & 2) == 0; }},
      {"c[0] ^ c[1] ^ c[2]", [](int c) { return std::popcount(static_cast<unsigned>(c)) % 2 == 1; }},
      {"c < 3 || c[0] && c[-1]", [](int c) { return c < 3 || (c & 5) == 5; }},
      {"int[3](c) < -2", [](int c) { return c == 4 || c == 5; }},
      {"(~c & 0b110) == \"100\"", [](int c) { return (c & 6) == 2; }},
      {"popcount(c[1:2]) == 1", [](int c) { return c / 2 == 1 || c / 2 == 2; }},
      {"copy % 3 == 0", [](int c) { return c % 3 == 0; }},
  };
  const std::array<double, 3> ones = {0.2, 0.45, 0.7};
  std::string start = "qubit[3] q; qubit[2] flag; bit[3] c;";
  for (int i = 0; i < 3; ++i)
    start += "ry(2 * arcsin(sqrt(" + exact_text(ones[i]) + "))) q[" + std::to_string(i) + "];";
  start += "c = measure q; uint copy = c;";
  for (const auto& [condition, holds] : conditions) {
    double probability = 0;
    for (int c = 0; c < 8; ++c) {
      double share = holds(c) ? 1 : 0;
      for (int i = 0; i < 3; ++i) share *= (c >> i & 1) == 1 ? ones[i] : 1 - ones[i];
      probability += share;
    }
    for (const std::string& choice :
         {"if (" + condition + ") x flag[0]; else { x flag[1]; }",
          "switch (int(" + condition + ")) { case 0, 7 { x flag[1]; } default { x flag[0]; } }"}) {
      CAPTURE(choice);
      const Circuit circuit = parse_circuit(start + choice);
      CHECK(value_after(circuit, {{"Z3", 1}}) == about(1 - 2 * probability));
      CHECK(value_after(circuit, {{"Z3 Z4", 1}}) == about(-1));
    }
  }
}

TEST_CASE("a copy of a bit keeps its value when the bit is measured again") {
  const Circuit circuit = parse_circuit(R"(qubit[3] q; bit[2] c;
      def look(qubit a) -> bit { return measure a; }
      ry(1) q[0]; c[0] = look(q[0]); c[1] = c[0];
      x q[0]; c[0] = measure q[0];
      if (c[1]) x q[1];
      if (c[0]) x q[2];)");
  CHECK(value_after(circuit, {{"Z1", 1}}) == about(std::cos(1)));
  CHECK(value_after(circuit, {{"Z2", 1}}) == about(-std::cos(1)));
}

TEST_CASE("an input stays a parameter inside loops, subroutines and modified gates") {
  Circuit circuit = parse_circuit(R"(input float t; qubit[2] q;
      def turn(float by, qubit[2] r) { for int i in [1:2] ctrl @ rx(i * by) r[0], r[1]; }
      x q[0]; turn(t / 2, q);)",
                                  {.parameters = {{"t", 0.2}}});
  CHECK(value_after(circuit.set_parameter("t", 0.6), {{"Z1", 1}}) == about(std::cos(0.9)));
  CHECK(public_engines().front().differentiate(circuit, {{"Z1", 1}}, {}).parameter_gradient.at(0) ==
        about(-1.5 * std::sin(0.9)));
}

PauliString dense_string(const std::string& letters) {
  std::string indexed;
  for (std::size_t qubit = 0; qubit < letters.size(); ++qubit) indexed += letters[qubit] + std::to_string(qubit) + ' ';
  return PauliString(indexed);
}

TEST_CASE("each Clifford of Stim maps X and Z as Stim 1.16 says") {
  // The names of a gate, and what becomes of X0, Z0, X1 and Z1.
  const std::vector<std::pair<std::string, std::string>> gates = {
      {"CNOT CX ZCX", "+XX +ZI +IX +ZZ"},
      {"CXSWAP", "+XX +IZ +XI +ZZ"},
      {"CY ZCY", "+XY +ZI +ZX +ZZ"},
      {"CZ ZCZ", "+XZ +ZI +ZX +IZ"},
      {"CZSWAP SWAPCZ", "+ZX +IZ +XZ +ZI"},
      {"C_NXYZ", "-Y -X"},
      {"C_NZYX", "-Z -Y"},
      {"C_XNYZ", "-Y +X"},
      {"C_XYNZ", "+Y -X"},
      {"C_XYZ", "+Y +X"},
      {"C_ZNYX", "+Z -Y"},
      {"C_ZYNX", "-Z +Y"},
      {"C_ZYX", "+Z +Y"},
      {"H H_XZ", "+Z +X"},
      {"H_NXY", "-Y -Z"},
      {"H_NXZ", "-Z -X"},
      {"H_NYZ", "-X -Y"},
      {"H_XY", "+Y -Z"},
      {"H_YZ", "-X +Y"},
      {"I", "+X +Z"},
      {"II", "+XI +ZI +IX +IZ"},
      {"ISWAP", "+ZY +IZ +YZ +ZI"},
      {"ISWAP_DAG", "-ZY +IZ -YZ +ZI"},
      {"S SQRT_Z", "+Y +Z"},
      {"SQRT_X", "+X -Y"},
      {"SQRT_XX", "+XI -YX +IX -XY"},
      {"SQRT_XX_DAG", "+XI +YX +IX +XY"},
      {"SQRT_X_DAG", "+X +Y"},
      {"SQRT_Y", "-Z +X"},
      {"SQRT_YY", "-ZY +XY -YZ +YX"},
      {"SQRT_YY_DAG", "+ZY -XY +YZ -YX"},
      {"SQRT_Y_DAG", "+Z -X"},
      {"SQRT_ZZ", "+YZ +ZI +ZY +IZ"},
      {"SQRT_ZZ_DAG", "-YZ +ZI -ZY +IZ"},
      {"SWAP", "+IX +IZ +XI +ZI"},
      {"SWAPCX", "+IX +ZZ +XX +ZI"},
      {"SQRT_Z_DAG S_DAG", "-Y +Z"},
      {"X", "+X -Z"},
      {"XCX", "+XI +ZX +IX +XZ"},
      {"XCY", "+XI +ZY +XX +XZ"},
      {"XCZ", "+XI +ZZ +XX +IZ"},
      {"Y", "-X -Z"},
      {"YCX", "+XX +ZX +IX +YZ"},
      {"YCY", "+XY +ZY +YX +YZ"},
      {"YCZ", "+XZ +ZZ +YX +IZ"},
      {"Z", "-X +Z"},
  };
  const Engine engine = public_engines().front();
  for (const auto& [names, images] : gates) {
    std::istringstream each_name(names);
    for (std::string name; each_name >> name;) {
      CAPTURE(name);
      const Circuit circuit = parse_circuit(name + (images.size() > 5 ? " 0 1" : " 0"));
      std::istringstream each_image(images);
      for (const char* start : {"X0", "Z0", "X1", "Z1"}) {
        if (std::string image; each_image >> image) {
          const PauliSum end = PauliSum().add(dense_string(image.substr(1)), image[0] == '+' ? 1 : -1);
          CHECK(engine(circuit, end).sum.overlaps({{start, 1}}).at(0) == 1);
        }
      }
    }
  }
}

double stim_value(const std::string& text, const std::string& observable, const NoiseModel& noise = {}) {
  if (observable[0] != 'D' && observable[0] != 'L')
    return value_after(parse_circuit(text, {.noise = noise}), {{observable, 1}});
  const Circuit circuit = parse_circuit(text, {.noise = noise, .detectors = {observable}});
  return value_after(circuit, {{'Z' + std::to_string(circuit.qubits() - 1), 1}});
}

TEST_CASE("Stim's noise, measurements and feedback have their closed forms") {
  struct Case {
    std::string text;
    std::string observable;
    double value;
  };
  const std::string last = "\nDETECTOR rec[-1]";
  const std::string pair = "\nDETECTOR rec[-1] rec[-2]";
  for (const Case& one : std::vector<Case>{
           {"X_ERROR(0.1) 0 0", "Z0", 0.64},
           {"RX 0\nY_ERROR(0.1) 0\nZ_ERROR(0.25) 0", "X0", 0.4},
           {"DEPOLARIZE1(0.3) 0", "Z0", 0.6},
           {"DEPOLARIZE2(0.15) 0 1", "Z1", 0.84},
           {"RY 0\nPAULI_CHANNEL_1(0.1, 0.2, 0.05) 0", "Y0", 0.7},
           {"PAULI_CHANNEL_2(0.1,0,0, 0.02,0,0,0, 0,0,0,0, 0,0,0.03,0) 0 1", "Z1", 0.74},
           {"E(0.2) X0 X1\nELSE_CORRELATED_ERROR(0.25) X1 Y2\nELSE_CORRELATED_ERROR(0.5) Z0 X2", "Z1", 0.2},
           {"E(0.2) X0 X1", "Z0 Z1", 1},
           {"HERALDED_ERASE(0.2) 0", "Z0", 0.8},
           {"HERALDED_ERASE(0.2) 0" + last, "D0", 0.6},
           {"HERALDED_PAULI_CHANNEL_1(0.1, 0.2, 0, 0.05) 0\nM 0" + pair, "D0", 0.7},
           {"H 0\nM 0", "X0", 0},
           {"H 0\nM 0 0" + pair, "D0", 1},
           {"M(0.1) !0" + last, "D0", -0.8},
           {"M(0.1) 0", "Z0", 1},
           {"M(0.1) 0\nCX rec[-1] 1\nM 1" + pair, "D0", 1},
           {"M(0.1) 0\nXCZ 1 rec[-1]\nCX sweep[2] 1", "Z1", 0.8},
           {"RY 0\nZ 0\nMRY 0" + last, "D0", -1},
           {"RX 0\nZ 0\nMRX 0", "X0", 1},
           {"MPAD(0.25) 1\nI 0" + last, "D0", -0.5},
           {"H 0\nCX 0 1\nMYY 0 1" + last, "D0", -1},
           {"H 0\nCX 0 1\nMPP X0*Z0*!X1*Z1" + last, "D0", -1},
           {"MXX 0 1", "Z0 Z1", 1},
           {"MPP X0*Y1", "Z0", 0},
           {"MPP !Z0*Z0" + last, "D0", -1},
           {"SPP X0*Z1", "Y0", -1},
           {"SPP_DAG !X0", "Y0", -1},
           {"REPEAT 3 {\n X_ERROR(0.1) 0\n MR 0\n OBSERVABLE_INCLUDE(2) rec[-1]\n}", "L2", 0.512},
           {"M 0\nREPEAT 2 {\nREPEAT 2 {\n X_ERROR(0.1) 0\n M 0" + last + "\n}\n}", "D2", 0.512},
           {"H 0\nCX 0 1\nX 2\nCX 2 0\nH 2\nM 0 2\nCX rec[-1] 3 rec[-2] 1\nCZ rec[-1] 3", "Z1", -1},
       }) {
    CAPTURE(one.text);
    CHECK(stim_value(one.text, one.observable) == about(one.value));
  }
}

TEST_CASE("rules put noise on a Stim circuit's own gates and measurements only") {
  const NoiseModel on_gates = {.rules = {{.channel = Channel::depolarizing(0.1)}}};
  CHECK(stim_value("H 0\nMPP(0) X0*Z1\nDETECTOR rec[-1]", "D0", on_gates) == about(0.9));
  const NoiseModel on_readout = {
      .rules = {{.channel = Channel::pauli(1, {{"X0", 0.1}}), .gates = {"measure"}, .before = true}}};
  CHECK(stim_value("RX 0\nMX(0.25) 0\nDETECTOR rec[-1]", "D0", on_readout) == about(0.4));
}

}  // namespace
}  // namespace coset::test
