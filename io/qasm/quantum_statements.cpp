// Gate calls, resets and measurements.
#include <coset/core/wording.hpp>
#include <coset/io/qasm/interpreter.hpp>

#include <array>
#include <cmath>
#include <stdexcept>
#include <utility>

namespace coset::detail::qasm {

void Interpreter::run_gate_call(Token word) {
  const Gate& gate = read_gate(word);
  Angles angles = std::move(angles_);  // an angle or an index may call a subroutine
  read_angles(angles);
  read_operands();
  angles_ = std::move(angles);
  check_call(gate, word, operands_.size(), angles_.numbers.size());
  const std::size_t turns = broadcast_turns(operands_);

  if (gate.kind == Gate::Kind::delay || (operands_.empty() && !open_gate_)) return;
  if (gate.kind == Gate::Kind::opaque && !open_gate_) {
    const std::string culprit = gate.undefined == word.text ? "it" : in_quotes(gate.undefined) + ", which it uses,";
    const bool is_given = program_.given_gates.contains(std::string(gate.undefined));
    word.fail("gate " + in_quotes(word.text) + " cannot be simulated: " + culprit +
              (is_given ? " is given as a channel, which cannot be part of a definition"
                        : " is opaque, and neither the circuit nor a noise model says what it does"));
  }
  work_.spend(turns, word);
  for (std::size_t turn = 0; turn < turns; ++turn) apply(gate, word, turn);
}

// Reads the modifiers that start at `word`, and moves it on to the gate's name. Controls commute with powers.
const Gate& Interpreter::read_gate(Token& word) {
  std::vector<bool> controls;
  std::vector<double> exponents;
  for (; version_ > 2 && is_keyword(word.text, version_) && word.text != "gphase";
       word = lexer_.expect(Token::Kind::name, "a gate")) {
    const bool is_control = word.text == "ctrl" || word.text == "negctrl";
    if (!is_control && word.text != "inv" && word.text != "pow") word.fail(in_quotes(word.text) + " takes no modifier");
    double number = is_control ? 1 : -1;
    if (word.text == "pow" || (is_control && lexer_.at("("))) {
      lexer_.expect("(");
      number = is_control ? static_cast<double>(read_integer()) : read_real().to_real(word);
      lexer_.expect(")");
    }
    if (!std::isfinite(number)) word.fail("a power must be finite");
    if (is_control && (number < 1 || number + static_cast<double>(controls.size()) > max_controls)) {
      word.fail("a gate takes from 1 to " + counted(max_controls, "control"));
    }
    if (is_control) controls.insert(controls.end(), static_cast<std::size_t>(number), word.text == "ctrl");
    if (!is_control) exponents.push_back(number);
    lexer_.expect("@");
  }
  if (open_gate_ && word.text == open_gate_->name.text) word.fail("gate " + in_quotes(word.text) + " calls itself");
  const Gate* gate = &gates_.get(word);
  for (; !exponents.empty(); exponents.pop_back()) gate = &modifiers_.power(*gate, exponents.back(), word);
  return modifiers_.controlled(*gate, controls, word);
}

void Interpreter::read_angles(Angles& angles) {
  angles.numbers.clear();
  angles.formulas.clear();
  if (!lexer_.accept("(")) return;
  while (!lexer_.accept(")")) {
    const Token start = lexer_.peek();
    Value angle = read_real();
    const double number = angle.formula() != nullptr ? 0 : angle.to_real(start);
    if (!std::isfinite(number)) {
      start.fail(std::string("an angle must be finite, but this one is ") + (std::isnan(number) ? "NaN" : "infinite"));
    }
    if (open_gate_ || angle.formula() != nullptr || !angles.formulas.empty()) {
      if (angles.formulas.empty()) angles.formulas.assign(angles.numbers.begin(), angles.numbers.end());
      angles.formulas.push_back(std::move(angle).to_formula(start).expression);
    }
    angles.numbers.push_back(number);
    if (!lexer_.accept(",") && !lexer_.at(")")) lexer_.fail_expected("',' or ')'");
  }
}

void Interpreter::apply(const Gate& gate, const Token& name, std::size_t turn) {
  qubits_.clear();
  for (const Selection& operand : operands_) qubits_.push_back(static_cast<Qubit>(operand.in_turn(turn)));
  if (open_gate_) {
    fail_if_qubit_repeats(turn);
    defined_steps_.spend(1, name);
    return open_gate_->body.push_back({&gate, {gate.name, qubits_, angles_.formulas}});
  }
  try {
    if (angles_.formulas.empty()) return operations_.apply(gate, qubits_, angles_.numbers, name);
    operations_.apply(gate, qubits_, angles_.formulas, name);
  } catch (const std::invalid_argument&) {
    fail_if_qubit_repeats(turn);
    throw;
  }
}

void Interpreter::run_reset(const Token& word) {
  const Selection qubits = read_operand(Symbol::Kind::qubits);
  lexer_.expect(";");
  work_.spend(qubits.size, word);
  for (std::size_t i = 0; i < qubits.size; ++i) operations_.reset(static_cast<Qubit>(qubits[i]), word);
}

void Interpreter::run_measure(const Token& word) {
  const Selection qubits = read_operand(Symbol::Kind::qubits);
  if (version_ > 2 && lexer_.at(";")) {
    measure_into_new_bits(qubits, word);
  } else {
    lexer_.expect("->");
    measure_into(qubits, read_operand(Symbol::Kind::bits), word);
  }
  lexer_.expect(";");
}

void Interpreter::measure_into(const Selection& qubits, const Selection& bits, const Token& word) {
  const std::size_t turns = broadcast_turns(std::array{qubits, bits});
  if (qubits.is_single != bits.is_single && turns != 1) {
    bits.name.fail("a measurement takes a qubit to a bit, or a register to a register");
  }
  work_.spend(turns, word);
  for (std::size_t turn = 0; turn < turns && operations_.cases() > 0; ++turn) {
    const std::size_t bit = bits_.take_outcome(bits.in_turn(turn), operations_.conditions() > 0, bits.name);
    operations_.measure(static_cast<Qubit>(qubits.in_turn(turn)), bit, word);
  }
}

Selection Interpreter::measure_into_new_bits(const Selection& qubits, const Token& word) {
  Selection bits{word, bits_.add(qubits.size, word), qubits.size, qubits.is_single};
  measure_into(qubits, bits, word);
  return bits;
}

}  // namespace coset::detail::qasm
