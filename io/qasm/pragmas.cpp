// Pragmas. Amazon Braket writes its noise and its matrices as these.
#include <coset/core/wording.hpp>
#include <coset/io/qasm/interpreter.hpp>
#include <coset/io/text/numbers.hpp>

#include <fmt/core.h>

#include <cmath>
#include <complex>
#include <utility>

namespace coset::detail::qasm {
namespace {

/// Reads a number such as "0.6 - 0.8im".
std::complex<double> read_complex(Lexer& lexer) {
  std::complex<double> sum;
  do {
    const double sign = lexer.accept("-") ? -1 : 1;
    lexer.accept("+");
    const Token number = lexer.expect(Token::Kind::number, "a number");
    const double part = sign * number_in(number, false).to_real(number);
    sum += lexer.accept("im") ? std::complex(0.0, part) : part;
  } while (lexer.at("+") || lexer.at("-"));
  return sum;
}

/// Calls `read_item` for each item of a list in brackets.
template <class Read>
void read_list(Lexer& lexer, std::string_view opening, std::string_view closing, const Read& read_item) {
  lexer.expect(opening);
  do {
    read_item();
  } while (lexer.accept(","));
  lexer.expect(closing);
}

Channel::Matrix read_matrix(Lexer& lexer) {
  Channel::Matrix matrix;
  read_list(lexer, "[", "]", [&] { read_list(lexer, "[", "]", [&] { matrix.push_back(read_complex(lexer)); }); });
  return matrix;
}

Channel braket_channel(const Token& name, const std::vector<double>& numbers) {
  const auto is = [&](std::string_view known, std::size_t count) {
    if (name.text == known && numbers.size() != count)
      name.fail(fmt::format("{} takes {}", in_quotes(known), counted(count, "number")));
    return name.text == known;
  };
  const double p = numbers[0];
  if (is("bit_flip", 1)) return Channel::pauli(1, {{"X0", p}});
  if (is("phase_flip", 1)) return Channel::dephasing(p);
  if (is("pauli_channel", 3)) return Channel::pauli(1, {{"X0", p}, {"Y0", numbers[1]}, {"Z0", numbers[2]}});
  if (is("depolarizing", 1)) return Channel::depolarizing(p * 4 / 3);
  if (is("two_qubit_depolarizing", 1)) return Channel::depolarizing(p * 16 / 15, 2);
  if (is("two_qubit_dephasing", 1)) return Channel::pauli(2, {{"Z0", p / 3}, {"Z1", p / 3}, {"Z0 Z1", p / 3}});
  if (is("amplitude_damping", 1)) return Channel::amplitude_damping(p);
  if (is("generalized_amplitude_damping", 2)) return Channel::amplitude_damping(p, 1 - numbers[1]);
  if (is("phase_damping", 1)) return Channel::dephasing((1 - std::sqrt(1 - p)) / 2);
  name.fail(in_quotes(name.text) + " is none of Braket's noise channels");
}

}  // namespace

void Interpreter::run_pragma() {
  Lexer words = lexer_;
  const Token line = lexer_.take_line();
  const std::string text = in_lower_case(line.text.substr(0, line.text.find("//")));
  const auto has = [&](std::string_view word) { return text.find(word) != std::string::npos; };
  if (!has("noise") && !has("kraus") && !has("unitary")) return warn(line, "this pragma is ignored");
  words.take();
  if (!words.accept("braket") || !(words.accept("noise") || words.at("unitary"))) {
    line.fail(
        "this pragma is unknown, and may be meant to act on the state. Delete it, and give any noise in a noise model, "
        "with --noise or, in Python, noise=");
  }
  if (open_gate_) line.fail("a pragma that acts on qubits cannot be used inside the definition of a gate");

  const Token next = std::exchange(lexer_, words).peek();
  const Token name = lexer_.take();
  const Channel channel = read_braket_channel(name);
  std::vector<Selection> operands;
  do {
    operands.push_back(read_operand(Symbol::Kind::qubits));
  } while (lexer_.accept(","));
  lexer_.accept(";");
  if (lexer_.peek().text.data() != next.text.data()) lexer_.fail_expected("the end of the pragma's line");
  for (std::size_t turn = 0, turns = broadcast_turns(operands); turn < turns; ++turn) {
    qubits_.clear();
    for (const Selection& operand : operands) qubits_.push_back(static_cast<Qubit>(operand.in_turn(turn)));
    operations_.apply(channel, qubits_, name);
  }
}

Channel Interpreter::read_braket_channel(const Token& name) {
  if (name.text == "unitary" || name.text == "kraus") {
    std::vector<Channel::Matrix> matrices;
    read_list(lexer_, "(", ")", [&] { matrices.push_back(read_matrix(lexer_)); });
    return name.text == "unitary" && matrices.size() == 1 ? Channel::unitary(matrices[0]) : Channel::kraus(matrices);
  }
  std::vector<double> numbers;
  read_list(lexer_, "(", ")", [&] { numbers.push_back(read_value().to_real(name)); });
  return braket_channel(name, numbers);
}

}  // namespace coset::detail::qasm
