#pragma once

#include <coset/io/circuits/readers.hpp>
#include <coset/io/qasm/gates.hpp>
#include <coset/io/qasm/lexer.hpp>
#include <coset/io/qasm/operations.hpp>
#include <coset/io/qasm/symbols.hpp>
#include <coset/io/qasm/value.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace coset::detail::qasm {

/// Runs the classical part of an OpenQASM 2 or 3 program as it reads it, and appends the rest to a circuit. It builds
/// no tree: each turn of a loop and each call of a subroutine reads its tokens again.
///
/// A function that is given a `word` starts after it. Each throws InputError at the fault.
class Interpreter {
 public:
  Interpreter(const CircuitSource& source, const ReadCircuitOptions& options);

  Program run() &&;

  /// Reads a text that is one angle.
  double run_as_angle() &&;

 private:
  /// Where a statement sends the program.
  enum class Flow : std::uint8_t { onwards, next_turn, out_of_loop, out_of_subroutine };

  /// Gives a member another value for as long as it lives.
  template <class Member>
  class Setting {
   public:
    Setting(Member& member, Member value) : member_(member), outer_(std::exchange(member, value)) {}
    Setting(const Setting&) = delete;
    Setting& operator=(const Setting&) = delete;
    ~Setting() { member_ = outer_; }

   private:
    Member& member_;
    Member outer_;
  };

  struct Range {
    Integer first;
    Integer step;
    std::uint64_t count;
  };
  struct Subroutine {
    Token name;
    Lexer parameters;
    std::uint64_t calls = 1;  // how many calls one call of it makes in all, with its own
  };
  struct Angles {
    std::vector<double> numbers;
    std::vector<Expression> formulas;  // filled in a definition, or if an angle depends on a parameter
  };
  struct OpenGate {
    Token name;
    std::vector<Step> body = {};
  };

  struct OpenFile {
    std::filesystem::path written;
    std::filesystem::path canonical;
  };

  static constexpr std::size_t max_controls = 16;

  // statements.cpp
  void run_file(const SourceText& source);
  Setting<std::size_t> one_level_deeper();
  Flow run_statement();
  Flow run_keyword(const Token& word);
  void check_placement(const Token& word) const;
  void run_include();
  const SourceText& enter_file(const Token& name);
  void warn(const Token& place, const std::string& cause);

  // pragmas.cpp
  void run_pragma();
  Channel read_braket_channel(const Token& name);

  // control_flow.cpp
  Flow run_block();
  Flow run_body();
  Flow run_if(const Token& word);
  Branches read_condition();
  Flow run_branch(Branches& branches, const Cases& when, bool is_expansion, const Token& word);
  void run_untaken_branch(bool is_outermost);
  Flow run_switch(const Token& word);
  Flow run_for(const Token& word);
  Flow run_while(const Token& word);
  Flow run_return(const Token& word);
  void define_subroutine();
  std::optional<Value> call_subroutine(const Subroutine& subroutine, const Token& name);
  std::vector<Symbol> read_arguments(Lexer& parameters, const Token& name);

  // declarations.cpp
  void declare_register(const Token& word);
  void declare_qubits(const Token& name, std::optional<std::size_t> size, const Token& size_place);
  void declare_variable(const Token& word);
  void declare_input(Type type, const Token& name);
  void declare_alias();
  Symbol& declare(const Token& name, Type type, std::optional<Value> value);
  void store(const Selection& bits, const Value& value);
  Token read_new_name(std::string_view what);
  Type read_type(const Token& word);
  std::size_t read_size(std::string_view noun);
  void run_assignment(Symbol& symbol, const Token& name);
  Value where_reached(const Value& old, const Value& value, const Token& place);
  void define_gate(const Token& word);
  std::size_t declare_gate_names(Symbol::Kind kind);

  // quantum_statements.cpp
  void run_gate_call(Token word);
  const Gate& read_gate(Token& word);
  const Gate* find_controlled_gate(const Token& name, std::size_t qubits);
  void read_angles(const Gate& gate, Angles& angles);
  void check_u_phase(const Gate& gate, const Token& name) const;
  void apply(const Gate& gate, const Token& name, std::size_t turn);
  void run_reset(const Token& word);
  void run_measure(const Token& word);
  void measure_into(const Selection& qubits, const Selection& bits, const Token& word);
  Selection measure_into_new_bits(const Selection& qubits, const Token& word);
  void read_operands(bool takes_bits = false);
  const Symbol* find_bits();
  Selection read_operand(Symbol::Kind kind);
  Selection read_physical_qubit(const Token& name);
  Selection read_subscripts(Selection whole, std::string_view noun);
  Selection read_slice(const Selection& whole, std::string_view noun);
  std::size_t position_in(const Selection& whole, Integer index, const Token& place, std::string_view noun) const;
  Range read_range(std::optional<Integer> first, const Selection* whole);
  void fail_if_qubit_repeats(std::size_t turn) const;

  // expressions.cpp
  Value read_value(int loosest = 0);
  Integer read_integer();
  Value read_signed();
  Value read_primary();
  Value read_symbol(const Symbol& symbol, const Token& name);
  Value value_of(const Symbol& symbol, const Token& name);
  static Selection digits_of(const Symbol& symbol, const Token& name);
  Value read_digits(const Value& number, const Selection& digits);
  Value with_digits(Value number, const Selection& digits, const Value& value);
  Value read_function(const Token& name);
  Value combine(Operator operation, Value left, const Value& right, const Token& place);

  const CircuitSource& source_;
  const ReadCircuitOptions& options_;
  int version_;
  Lexer lexer_;
  std::vector<OpenFile> open_files_;                      // the main one first, whose paths are empty for a text
  std::map<std::filesystem::path, SourceText> included_;  // by canonical path; tokens point into them
  std::size_t includes_ = 0;
  Budget work_;
  Budget defined_steps_;

  Program program_;
  Gates gates_;
  Modifiers modifiers_;
  Operations operations_;
  Bits bits_;
  Symbols symbols_;
  std::map<std::string_view, Subroutine> subroutines_;
  std::vector<Selection> qubit_registers_;
  bool has_physical_qubits_ = false;
  std::map<const char*, std::string> warnings_;  // by their token, so that a loop gives each once

  // What is around the present statement.
  std::size_t depth_ = 0;
  std::uint64_t loop_turns_ = 1;  // the product of those of the `for` loops
  bool is_in_loop_ = false;
  bool is_in_subroutine_ = false;
  std::optional<OpenGate> open_gate_;

  // The parts of the present statement.
  bool has_read_bits_ = false;
  std::optional<Value> returned_;
  std::vector<Selection> operands_;
  std::vector<Qubit> qubits_;
  Angles angles_;
};

}  // namespace coset::detail::qasm
