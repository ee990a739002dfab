// Blocks, branches, loops and subroutines.
#include <coset/core/wording.hpp>
#include <coset/io/qasm/interpreter.hpp>
#include <coset/io/qasm/lexer.hpp>
#include <coset/io/text/numbers.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace coset::detail::qasm {
namespace {

/// A `while` does not say how long it will take, so it gets a smaller limit than a `for`.
constexpr std::uint64_t for_turns_for_each_while_turn = 100;

/// Refuses a loop that is heading far past the limit on gates, before it has taken the time and memory to get there.
class GateForecast {
 public:
  GateForecast(std::uint64_t gates, std::uint64_t limit) : first_(gates), last_(gates), limit_(limit) {}

  /// `gates` is the count of the whole circuit.
  void end_turn(std::uint64_t gates, std::uint64_t turns_left, const Token& loop) {
    const bool is_first_turn = last_ == first_;
    least_ = std::min(least_, gates - std::exchange(last_, gates));
    // The margin is for turns that grow shorter, as those of a Fourier transform do.
    if (is_first_turn || gates - first_ < limit_ / 100 || least_ * turns_left <= 4 * limit_) return;
    loop.fail("at the rate of its first turns, this loop is far above the limit of " + counted(limit_, "gate"));
  }

 private:
  std::uint64_t first_;
  std::uint64_t last_;
  std::uint64_t limit_;
  std::uint64_t least_ = UINT64_MAX;  // in one turn
};

}  // namespace

Interpreter::Flow Interpreter::run_block() {
  const Lexer start = lexer_;
  lexer_.expect("{");
  const Symbols::Scope scope(symbols_);
  while (!lexer_.accept("}")) {
    if (const Flow flow = run_statement(); flow != Flow::onwards) {
      lexer_ = start;
      skip_brackets(lexer_);
      return flow;
    }
  }
  return Flow::onwards;
}

Interpreter::Flow Interpreter::run_body() {
  if (lexer_.at("{") && version_ > 2) return run_block();
  const Symbols::Scope scope(symbols_);
  return run_statement();
}

Interpreter::Flow Interpreter::run_if(const Token& word) {
  lexer_.expect("(");
  has_read_bits_ = false;
  Branches branches = read_condition();
  const bool is_expansion = !has_read_bits_ && (is_in_loop_ || is_in_subroutine_);
  lexer_.expect(")");
  const Token& next = lexer_.peek();
  if (version_ == 2 && is_keyword(next.text, 2) && next.text != "measure" && next.text != "reset") {
    next.fail("only a gate, 'measure' or 'reset' can have a condition, not " + in_quotes(next.text));
  }
  const Flow flow = run_branch(branches, branches.when_true, is_expansion, word);
  if (version_ == 2 || !lexer_.accept("else")) return flow;
  return std::max(flow, run_branch(branches, branches.when_false, is_expansion, word));
}

// To compare a whole register with a number takes no table of its outcomes, and has no limit on its width. Version 2
// has only that, but pytket and Cirq write the other comparisons too.
Branches Interpreter::read_condition() {
  const Lexer start = lexer_;
  std::optional<Selection> bits;
  if (version_ == 2) {
    bits = read_operand(Symbol::Kind::bits);
    if (!operator_named(lexer_.peek().text)) lexer_.fail_expected("'=='");
  } else if (const Symbol* symbol = find_bits(); symbol != nullptr) {
    if (!symbol->elements.list && symbol->elements.step == 1) bits.emplace(symbol->elements).name = lexer_.take();
  }
  if (bits && lexer_.accept("==")) {
    const Token number = version_ == 2 ? lexer_.expect(Token::Kind::number, "a whole number") : lexer_.take();
    const bool is_decimal = version_ == 2 || (lexer_.at(")") && digits_length(number.text) == number.text.size());
    has_read_bits_ = true;
    if (auto branches = is_decimal ? bits_.compare(*bits, number) : std::nullopt) return std::move(*branches);
  }
  lexer_ = start;
  const Setting version(version_, 3);
  return bits_.test(read_value(), start.peek());
}

// In a loop or a subroutine, a choice that reads no bit `is_expansion`: it says which gates the circuit has.
Interpreter::Flow Interpreter::run_branch(Branches& branches, const Cases& when, bool is_expansion, const Token& word) {
  if (when.empty() && (is_expansion || open_gate_)) {
    skip_statement(lexer_);
    return Flow::onwards;
  }
  const bool was_reached = operations_.cases() > 0;
  const Operations::Branch branch(operations_, branches, when, word);
  work_.spend(operations_.cases(), word);
  if (version_ > 2 && operations_.cases() == 0 && (was_reached || when.empty())) {
    run_untaken_branch(was_reached);
    return Flow::onwards;
  }
  const Flow flow = run_body();
  if (flow != Flow::onwards && !branches.bits.empty()) {
    word.fail("'break', 'continue' and 'return' are not supported under a condition on a measurement");
  }
  return flow;
}

// A branch that is never taken is run only so that its angles keep their entries in the gradient. It may well be wrong,
// as one that guards an index is, and then it ends at the fault.
void Interpreter::run_untaken_branch(bool is_outermost) {
  const Lexer start = lexer_;
  try {
    run_body();
  } catch (const InputError&) {
    if (!is_outermost) throw;
    lexer_ = start;
    skip_statement(lexer_);
  }
}

Interpreter::Flow Interpreter::run_switch(const Token& word) {
  lexer_.expect("(");
  has_read_bits_ = false;
  const Value value = read_value();
  const bool is_expansion = !has_read_bits_ && (is_in_loop_ || is_in_subroutine_);
  lexer_.expect(")");
  lexer_.expect("{");
  Branches branches{{}, {}, value.bits()};
  Flow flow = Flow::onwards;
  Value is_open{Integer{1}};  // whether no case has matched
  while (!lexer_.accept("}")) {
    Value matches{Integer{lexer_.accept("default") ? 1 : 0}};
    if (*matches.integer() == 0) {
      lexer_.expect("case");
      do {
        matches = combine(Operator::bit_or, matches, combine(Operator::equal, value, {read_integer()}, word), word);
      } while (lexer_.accept(",") && !lexer_.at("{"));
    }
    matches = combine(Operator::bit_and, matches, is_open, word);
    is_open = combine(Operator::subtract, is_open, matches, word);
    flow = std::max(flow, run_branch(branches, bits_.test(matches, word).when_true, is_expansion, word));
  }
  return flow;
}

Interpreter::Flow Interpreter::run_for(const Token& word) {
  const Type type = is_keyword(lexer_.peek().text, version_) ? read_type(lexer_.take()) : Type{};
  const Token name = read_new_name("the name of a variable");
  lexer_.expect("in");
  Range range{0, 1, 0};
  std::vector<Value> values;
  if (lexer_.accept("[")) {
    range = read_range(lexer_.at(":") ? std::nullopt : std::optional(read_integer()), nullptr);
    lexer_.expect("]");
  } else if (lexer_.accept("{")) {
    while (!lexer_.accept("}")) {
      values.push_back(read_value());
      if (!lexer_.at("}")) lexer_.expect(",");
    }
  } else {
    const Selection bits = read_operand(Symbol::Kind::bits);
    if (bits.size > max_file_qubits) word.fail(above_limit("this loop", max_file_qubits, "bit"));
    work_.spend(bits.size, word);
    for (std::size_t i = 0; i < bits.size; ++i) values.push_back(bits_.read({bits.name, bits[i]}));
  }
  for (const Value& value : values) bits_.keep(value);
  const std::uint64_t turns = values.empty() ? range.count : values.size();
  if (turns > source_.max_gates / loop_turns_) {
    word.fail(above_limit("this loop, with those around it,", source_.max_gates, "turn"));
  }

  const Lexer body = lexer_;
  skip_statement(lexer_);
  const Lexer end = lexer_;
  const Setting all_turns(loop_turns_, loop_turns_ * turns);
  const Setting in_loop(is_in_loop_, true);
  Flow flow = Flow::onwards;
  GateForecast forecast(operations_.gates(), source_.max_gates);
  for (std::uint64_t turn = 0; turn < turns && flow < Flow::out_of_loop; ++turn) {
    work_.spend(1, word);
    const Symbols::Scope scope(symbols_);
    const auto counter = static_cast<std::uint64_t>(range.first) + (turn * static_cast<std::uint64_t>(range.step));
    declare(name, type, values.empty() ? Value{static_cast<Integer>(counter)} : values[turn]);
    lexer_ = body;
    flow = run_body();
    if (flow < Flow::out_of_loop) forecast.end_turn(operations_.gates(), turns - turn - 1, word);
  }
  lexer_ = end;
  return flow == Flow::out_of_subroutine ? flow : Flow::onwards;
}

Interpreter::Flow Interpreter::run_while(const Token& word) {
  const Lexer start = lexer_;
  skip_brackets(lexer_);
  skip_statement(lexer_);
  const Lexer end = lexer_;
  const Setting in_loop(is_in_loop_, true);
  Budget turns(source_.max_gates / for_turns_for_each_while_turn, "turn");
  Flow flow = Flow::onwards;
  while (flow < Flow::out_of_loop) {
    lexer_ = start;
    lexer_.expect("(");
    const Value condition = read_value();
    lexer_.expect(")");
    if (condition.outcomes() != nullptr) word.fail("a 'while' that depends on a measurement is not supported");
    if (!condition.is_true(word)) break;
    turns.spend(1, word);
    flow = run_body();
    if (operations_.cases() == 0) break;  // in a branch that is never taken, its counter may stand still
  }
  lexer_ = end;
  return flow == Flow::out_of_subroutine ? flow : Flow::onwards;
}

Interpreter::Flow Interpreter::run_return(const Token& word) {
  if (!is_in_subroutine_) word.fail("'return' must be inside a subroutine");
  returned_ = lexer_.at(";") ? std::nullopt : std::optional(read_value());
  lexer_.expect(";");
  return Flow::out_of_subroutine;
}

void Interpreter::define_subroutine() {
  const Token name = read_new_name("the name of a subroutine");
  Subroutine subroutine{name, lexer_};
  if (!lexer_.at("(")) lexer_.fail_expected("'('");
  skip_brackets(lexer_);
  if (lexer_.accept("->")) read_type(lexer_.take());
  if (!lexer_.at("{")) lexer_.fail_expected("'{'");
  Lexer body = lexer_;
  skip_brackets(lexer_);
  while (body.peek().text.data() != lexer_.peek().text.data()) {
    if (const auto called = subroutines_.find(body.take().text); called != subroutines_.end()) {
      subroutine.calls = std::min(subroutine.calls + called->second.calls, source_.max_gates + 1);
    }
  }
  if (const auto [other, is_new] = subroutines_.emplace(name.text, subroutine); !is_new) {
    name.fail(fmt::format("{} is already declared at {}", in_quotes(name.text), other->second.name.place()));
  }
}

// Reads each parameter where the subroutine was declared, and each argument where it is called.
std::vector<Symbol> Interpreter::read_arguments(Lexer& parameters, const Token& name) {
  std::vector<Symbol> arguments;
  parameters.expect("(");
  lexer_.expect("(");
  while (!parameters.accept(")")) {
    std::swap(lexer_, parameters);
    Symbol argument{{}, Symbol::Kind::variable};
    {
      const Symbols::Scope at_declaration(symbols_, true);
      if (lexer_.accept("qubit")) {
        argument.kind = Symbol::Kind::qubits;
        argument.elements.is_single = !lexer_.at("[");
        if (lexer_.at("[")) argument.elements.size = read_size("qubit");
      } else {
        argument.type = read_type(lexer_.take());
      }
    }
    argument.name = read_new_name("the name of a parameter");
    if (!lexer_.at(")")) lexer_.expect(",");
    std::swap(lexer_, parameters);

    const std::string parameter = fmt::format("{} of {}", in_quotes(argument.name.text), in_quotes(name.text));
    if (lexer_.at(")")) lexer_.fail_expected("an argument for " + parameter);
    if (argument.kind == Symbol::Kind::qubits) {
      const Selection wanted = std::exchange(argument.elements, read_operand(Symbol::Kind::qubits));
      if (argument.elements.size != wanted.size) {
        argument.elements.name.fail(fmt::format("parameter {} takes {}, but is given {}", parameter,
                                                counted(wanted.size, "qubit"), with_commas(argument.elements.size)));
      }
      argument.elements.is_single = wanted.is_single;
    } else {
      argument.value = read_value();
    }
    arguments.push_back(std::move(argument));
    if (!lexer_.at(")")) lexer_.expect(",");
  }
  if (!lexer_.accept(")"))
    name.fail(fmt::format("{} takes {}", in_quotes(name.text), counted(arguments.size(), "argument")));
  return arguments;
}

std::optional<Value> Interpreter::call_subroutine(const Subroutine& subroutine, const Token& name) {
  if (open_gate_) name.fail("a subroutine cannot be called inside the definition of a gate");
  if (subroutine.calls > source_.max_gates) {
    name.fail(above_limit(in_quotes(name.text), source_.max_gates, "call"));
  }
  Lexer declaration = subroutine.parameters;
  std::vector<Symbol> arguments = read_arguments(declaration, name);
  work_.spend(1 + arguments.size(), name);
  const Lexer caller = std::exchange(lexer_, declaration);
  const Symbols::Scope scope(symbols_, true);
  const std::optional<Type> type = lexer_.accept("->") ? std::optional(read_type(lexer_.take())) : std::nullopt;
  for (Symbol& argument : arguments) {
    if (argument.kind == Symbol::Kind::qubits) {
      symbols_.declare(std::move(argument));
    } else {
      declare(argument.name, argument.type, std::move(argument.value));
    }
  }
  const Setting in_loop(is_in_loop_, false);
  const Setting in_subroutine(is_in_subroutine_, true);
  std::optional<Value> result = run_block() == Flow::out_of_subroutine ? std::move(returned_) : std::nullopt;
  lexer_ = caller;
  if (result && type) result = convert(std::move(*result), *type, name);
  return result;
}

}  // namespace coset::detail::qasm
