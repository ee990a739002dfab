// Gate calls, resets and measurements, and the qubits and bits that they act on.
#include <coset/core/wording.hpp>
#include <coset/io/qasm/interpreter.hpp>
#include <coset/io/qasm/lexer.hpp>
#include <coset/io/text/numbers.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <stdexcept>
#include <unordered_set>
#include <utility>

namespace coset::detail::qasm {
namespace {

/// Counts the operands of a call whose angles, if it has any, come next.
std::size_t count_operands(Lexer lexer) {
  if (lexer.at("(")) skip_brackets(lexer);
  std::size_t count = 0;
  do {
    skip_operand(lexer, false);
    ++count;
  } while (lexer.accept(","));
  return count;
}

/// Takes the next argument if it is what Qiskit writes for a complex amplitude, an array, a state or a Pauli
/// string.
bool skip_what_is_no_angle(Lexer& lexer) {
  Lexer end = lexer;
  skip_operand(end, false);
  const std::string_view text(std::to_address(lexer.peek().text.begin()), std::to_address(end.peek().text.begin()));
  const bool is_label = text == "+" || text == "-" || text == "r" || text == "l" ||
                        (!text.empty() && text.find_first_not_of("IXYZ") == std::string_view::npos);
  if (!is_label && !text.ends_with('j') && !text.ends_with("j)") && !text.starts_with('[')) return false;
  lexer = end;
  return true;
}

}  // namespace

void Interpreter::run_gate_call(Token word) {
  const Gate& gate = read_gate(word);
  Angles angles = std::move(angles_);  // an angle or an index may call a subroutine
  read_angles(gate, angles);
  read_operands();
  if (gate.signature.qubits == 0) operands_.clear();  // a global phase may name any qubits
  angles_ = std::move(angles);
  check_call(gate, word, operands_.size(), angles_.numbers.size());
  const std::size_t turns = broadcast_turns(operands_);

  if (gate.kind == Gate::Kind::delay || (operands_.empty() && !open_gate_)) return;
  if (gate.kind == Gate::Kind::opaque && !open_gate_) {
    const std::string culprit = gate.undefined == word.text ? "it" : in_quotes(gate.undefined) + ", which it uses,";
    const bool is_given = program_.given_gates.contains(std::string(gate.undefined));
    word.fail(fmt::format("gate {} cannot be simulated: {}{}", in_quotes(word.text), culprit,
                          is_given ? " is given as a channel, which cannot be part of a definition"
                                   : " is opaque, and neither the circuit nor a noise model says what it does"));
  }
  if (operations_.cases() == 0 && version_ > 2 && !gate.has_gradient_entries) return;
  if (gate.controls_disputed_phase && !options_.u_phase && !open_gate_ && operations_.cases() > 0) {
    work_.spend(gate.expanded, word);
    check_u_phase(gate, word);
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
      const Value given = is_control ? Value{read_integer()} : read_value();
      given.fail_if_rounded();
      number = given.to_real(word);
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
  if (open_gate_ && word.text == open_gate_->name.text)
    word.fail(fmt::format("gate {} calls itself", in_quotes(word.text)));
  const Gate* gate = gates_.find(word.text);
  if (gate == nullptr) gate = find_controlled_gate(word, count_operands(lexer_) - controls.size());
  if (gate == nullptr) gate = &gates_.get(word);
  for (; !exponents.empty(); exponents.pop_back()) gate = &modifiers_.power(*gate, exponents.back(), word);
  return modifiers_.controlled(*gate, controls, word);
}

// Older versions of Qiskit export controlled gates without a definition. A name such as "mcx", "ccry", "c5x" or "cx_o0"
// has the controls, then a built-in gate, and then perhaps the values that the controls must have.
const Gate* Interpreter::find_controlled_gate(const Token& name, std::size_t qubits) {
  std::string_view rest = name.text == "mcx_gray" ? "mcx" : name.text;
  std::uint64_t values = UINT64_MAX;
  if (const std::size_t mark = rest.find("_o"); mark != std::string_view::npos) {
    const std::optional<std::uint64_t> number = parse_whole_number(rest.substr(mark + 2));
    if (!number) return nullptr;
    values = *number;
    rest = rest.substr(0, mark);
  }
  const bool takes_any_number = rest.starts_with("mc");
  const std::size_t letters = takes_any_number ? 2 : std::min(rest.find_first_not_of('c'), rest.size());
  const std::size_t digits = digits_length(rest.substr(letters));
  const std::string_view target_name = rest.substr(letters + digits);
  const Gate* target = gates_.built_in(target_name == "phase" ? "p" : target_name);
  if (letters == 0 || (digits > 0 && letters > 1) || target == nullptr) return nullptr;
  const std::uint64_t count = takes_any_number ? qubits - std::min(qubits, target->signature.qubits)
                                               : parse_whole_number(rest.substr(letters, digits)).value_or(letters);
  if (count < 1 || count > max_controls) name.fail("a gate takes from 1 to " + counted(max_controls, "control"));
  std::vector<bool> controls(count);
  for (std::size_t i = 0; i < count; ++i) controls[i] = (values >> i & 1U) == 1;
  return &modifiers_.controlled(*target, controls, name);
}

// A parameter may be given another value later, so a second, arbitrary one is tried too.
void Interpreter::check_u_phase(const Gate& gate, const Token& name) const {
  for (const double shift : {0.0, 0.37}) {
    std::vector<double> parameters;
    for (const Parameter& parameter : program_.circuit.parameters()) {
      parameters.push_back(parameter.value + (shift / std::sqrt(1 + parameters.size())));
    }
    std::vector<double> angles = angles_.numbers;
    for (std::size_t i = 0; i < angles_.formulas.size(); ++i) angles[i] = angles_.formulas[i].evaluate(parameters);
    if (!std::isnan(disputed_phase(gate, angles))) continue;
    name.fail("gate " + in_quotes(gate.name) +
              " puts U, u2 or u3 under a control, where their phase matters, and the specification and Qiskit give "
              "them different ones. Say which is meant: --u-phase spec or --u-phase qiskit, or in Python "
              "read_circuit(..., u_phase=\"spec\") or u_phase=\"qiskit\". With Qiskit's, which is also Braket's, "
              "'ctrl @ U(pi, 0, pi)' is 'cx'");
  }
}

void Interpreter::read_angles(const Gate& gate, Angles& angles) {
  angles.numbers.clear();
  angles.formulas.clear();
  if (!lexer_.accept("(")) return;
  while (!lexer_.accept(")")) {
    const Token start = lexer_.peek();
    Value angle = gate.ignores_angles && skip_what_is_no_angle(lexer_) ? Value{} : read_value();
    angle.fail_if_rounded();
    const double number = angle.formula() != nullptr ? 0 : angle.to_real(start);
    if (!std::isfinite(number)) {
      start.fail(fmt::format("an angle must be finite, but this one is {}", std::isnan(number) ? "NaN" : "infinite"));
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
  if (open_gate_) {  // as in Qiskit's export of `initialize`
    static const Gate reset{.name = "reset", .signature = {.qubits = 1}, .has_reset = true};
    defined_steps_.spend(1, word);
    return open_gate_->body.push_back({&reset, {reset.name, {static_cast<Qubit>(qubits[0])}}});
  }
  if (operations_.cases() == 0 && version_ > 2) return;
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

// pytket writes bits among the operands of a barrier.
void Interpreter::read_operands(bool takes_bits) {
  std::vector<Selection> operands = std::move(operands_);  // an index may call a subroutine
  operands.clear();
  while (!lexer_.accept(";")) {
    const bool is_bits = takes_bits && find_bits() != nullptr;
    operands.push_back(read_operand(is_bits ? Symbol::Kind::bits : Symbol::Kind::qubits));
    if (!lexer_.accept(",") && !lexer_.at(";")) lexer_.fail_expected("',' or ';'");
  }
  operands_ = std::move(operands);
}

// The bits that the next word names, if it does.
const Symbol* Interpreter::find_bits() {
  const Symbol* symbol = open_gate_ ? nullptr : symbols_.find(lexer_.peek().text);
  return symbol != nullptr && symbol->kind == Symbol::Kind::bits ? symbol : nullptr;
}

Selection Interpreter::read_operand(Symbol::Kind kind) {
  const bool is_quantum = kind == Symbol::Kind::qubits;
  const std::string_view noun = is_quantum ? "qubit" : "bit";
  if (is_quantum && lexer_.peek().kind == Token::Kind::physical_qubit && version_ > 2 && !open_gate_) {
    return read_physical_qubit(lexer_.take());
  }
  const Token name = lexer_.expect(Token::Kind::name, is_quantum ? "a qubit" : "a bit");
  const Symbol* symbol = open_gate_ ? symbols_.find_local(name.text) : symbols_.find(name.text);
  if (open_gate_ && (symbol == nullptr || symbol->kind != kind)) {
    name.fail(fmt::format("{} is not a {} of gate {}", in_quotes(name.text), noun, in_quotes(open_gate_->name.text)));
  }
  if (symbol == nullptr) name.fail(fmt::format("register {} is not declared", in_quotes(name.text)));
  if (symbol->kind != kind) {
    const bool is_register = symbol->kind == Symbol::Kind::qubits || symbol->kind == Symbol::Kind::bits;
    const std::string quoted = in_quotes(name.text);
    if (!is_register) name.fail(fmt::format("{} is a number, but a {} is needed here", quoted, noun));
    name.fail(
        fmt::format("register {} holds {}, but a {} is needed here", quoted, is_quantum ? "bits" : "qubits", noun));
  }
  Selection whole = symbol->elements;
  whole.name = name;
  if (open_gate_ && whole.is_single && lexer_.at("["))
    lexer_.peek().fail("the qubits of a gate definition take no index");
  return read_subscripts(std::move(whole), noun);
}

Selection Interpreter::read_physical_qubit(const Token& name) {
  if (!qubit_registers_.empty()) name.fail("a circuit that declares qubits cannot use physical ones too");
  const std::uint64_t qubit = parse_whole_number(name.text.substr(1)).value_or(max_file_qubits);
  if (qubit >= max_file_qubits) name.fail(above_limit(in_quotes(name.text), max_file_qubits, "qubit"));
  if (qubit >= program_.circuit.qubits()) program_.circuit.add_qubits(qubit + 1 - program_.circuit.qubits());
  has_physical_qubits_ = true;
  return {name, qubit};
}

Selection Interpreter::read_subscripts(Selection whole, std::string_view noun) {
  while (lexer_.at("[")) {
    if (whole.is_single) lexer_.peek().fail(fmt::format("one {} takes no index", noun));
    lexer_.take();
    whole = read_slice(whole, noun);
    lexer_.expect("]");
  }
  return whole;
}

Selection Interpreter::read_slice(const Selection& whole, std::string_view noun) {
  if (version_ > 2 && lexer_.accept("{")) {
    std::vector<std::size_t> elements;
    while (!lexer_.accept("}")) {
      const Token start = lexer_.peek();
      elements.push_back(whole[position_in(whole, read_integer(), start, noun)]);
      if (!lexer_.at("}")) lexer_.expect(",");
    }
    return Selection::of_list(whole.name, std::move(elements));
  }
  const Token start = lexer_.peek();
  const std::optional<Integer> first = version_ > 2 && lexer_.at(":") ? std::nullopt : std::optional(read_integer());
  if (version_ == 2 || !lexer_.at(":")) return {whole.name, whole[position_in(whole, *first, start, noun)]};

  const Range range = read_range(first, &whole);
  if (range.count == 0) start.fail("this slice is empty");
  const std::size_t begin = whole.first + static_cast<std::size_t>(range.first * whole.step);
  return {whole.name, begin, range.count, false, range.count == 1 ? 1 : whole.step * range.step, whole.list};
}

std::size_t Interpreter::position_in(const Selection& whole, Integer index, const Token& place,
                                     std::string_view noun) const {
  const auto size = static_cast<Integer>(whole.size);
  if (index >= -size && index < size) return static_cast<std::size_t>(index < 0 ? index + size : index);
  place.fail(fmt::format("index {} is outside register {}, which has {}, numbered from 0",
                         in_quotes(version_ == 2 ? std::string(place.text) : std::to_string(index)),
                         in_quotes(whole.name.text), counted(whole.size, noun)));
}

// Reads ":LAST" or ":STEP:LAST". In a slice of `whole`, the ends may be left out, and count back if they are negative.
Interpreter::Range Interpreter::read_range(std::optional<Integer> first, const Selection* whole) {
  const Token colon = lexer_.peek();
  const auto read_part = [&] {
    lexer_.expect(":");
    return lexer_.at(":") || lexer_.at("]") ? std::nullopt : std::optional(read_integer());
  };
  std::optional<Integer> last = read_part();
  const Integer step = lexer_.at(":") ? std::exchange(last, read_part()).value_or(1) : 1;
  if (step == 0) colon.fail("the step of a range cannot be 0");
  if (whole != nullptr) {
    const auto resolve = [&](std::optional<Integer> end, bool is_top) {
      return static_cast<Integer>(position_in(*whole, end.value_or(is_top ? -1 : 0), colon, "element"));
    };
    first = resolve(first, step < 0);
    last = resolve(last, step > 0);
  }
  if (!first || !last) colon.fail("the range of a loop needs both of its ends");
  if (step > 0 ? *last < *first : *last > *first) return {*first, step, 0};
  const auto distance = [](Integer a, Integer b) {
    return static_cast<std::uint64_t>(std::max(a, b)) - static_cast<std::uint64_t>(std::min(a, b));
  };
  const std::uint64_t steps = distance(*first, *last) / distance(step, 0);
  return {*first, step, std::max(steps, steps + 1)};
}

// The circuit finds this fault too, but can name the qubit only by its number.
void Interpreter::fail_if_qubit_repeats(std::size_t turn) const {
  std::unordered_set<std::size_t> seen;
  for (const Selection& operand : operands_) {
    const std::size_t qubit = operand.in_turn(turn);
    if (seen.insert(qubit).second) continue;
    std::string spelling = in_quotes(operand.name.text);
    for (const Selection& declared : qubit_registers_) {
      if (open_gate_ || declared.is_single || qubit - declared.first >= declared.size) continue;
      spelling = fmt::format("{}[{}]", declared.name.text, qubit - declared.first);
    }
    operand.name.fail(fmt::format("qubit {} is given twice", spelling));
  }
}

}  // namespace coset::detail::qasm
