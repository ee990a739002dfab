// The qubits and bits that statements act on.
#include <coset/core/wording.hpp>
#include <coset/io/qasm/interpreter.hpp>
#include <coset/io/text/numbers.hpp>

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace coset::detail::qasm {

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
    name.fail(in_quotes(name.text) + " is not a " + std::string(noun) + " of gate " + in_quotes(open_gate_->name.text));
  }
  if (symbol == nullptr) name.fail("register " + in_quotes(name.text) + " is not declared");
  if (symbol->kind != kind) {
    const bool is_register = symbol->kind == Symbol::Kind::qubits || symbol->kind == Symbol::Kind::bits;
    name.fail((is_register ? "register " + in_quotes(name.text) + (is_quantum ? " holds bits" : " holds qubits")
                           : in_quotes(name.text) + " is a number") +
              ", but a " + std::string(noun) + " is needed here");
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
  if (qubit >= max_file_qubits)
    name.fail(in_quotes(name.text) + " is above the limit of " + counted(max_file_qubits, "qubit"));
  if (qubit >= program_.circuit.qubits()) program_.circuit.add_qubits(qubit + 1 - program_.circuit.qubits());
  has_physical_qubits_ = true;
  return {name, qubit};
}

Selection Interpreter::read_subscripts(Selection whole, std::string_view noun) {
  while (lexer_.at("[")) {
    if (whole.is_single) lexer_.peek().fail("one " + std::string(noun) + " takes no index");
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
  place.fail("index " + in_quotes(version_ == 2 ? std::string(place.text) : std::to_string(index)) +
             " is outside register " + in_quotes(whole.name.text) + ", which has " + counted(whole.size, noun) +
             ", numbered from 0");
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
      spelling = std::string(declared.name.text) + '[' + std::to_string(qubit - declared.first) + ']';
    }
    operand.name.fail("qubit " + spelling + " is given twice");
  }
}

}  // namespace coset::detail::qasm
