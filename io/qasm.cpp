// The statements of OpenQASM 2. The parts that they are made of are read in qasm/.
#include <coset/io/qasm.hpp>

#include <coset/io/noise/placement.hpp>
#include <coset/io/qasm/angles.hpp>
#include <coset/io/qasm/gates.hpp>
#include <coset/io/qasm/includes.hpp>
#include <coset/io/qasm/lexer.hpp>
#include <coset/io/qasm/measurements.hpp>
#include <coset/io/qasm/program.hpp>
#include <coset/io/qasm/registers.hpp>
#include <coset/io/text/source_text.hpp>
#include <coset/io/text/wording.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace coset::detail::qasm {
namespace {

bool starts_version_3_statement(std::string_view word) {
  constexpr std::array<std::string_view, 20> words = {"qubit", "bit",   "input",   "output", "const", "int",   "uint",
                                                      "float", "angle", "bool",    "def",    "for",   "while", "box",
                                                      "let",   "ctrl",  "negctrl", "inv",    "pow",   "gphase"};
  return std::ranges::find(words, word) != words.end();
}

[[noreturn]] void refuse_version_3(const Token& token) {
  token.fail(in_quotes(token.text) +
             " belongs to OpenQASM 3, which is not supported; export the circuit as OpenQASM 2");
}

struct Condition {
  std::string_view register_name;
  std::vector<BitValue> bits;
};

class ProgramParser {
 public:
  /// The measurements whose numbers are true in `kept` go into the circuit.
  ProgramParser(const std::filesystem::path& file, const NoiseModel& noise, std::vector<bool> kept)
      : gates_(program_, noise), includes_(file), kept_(std::move(kept)) {}

  /// Returns the program, and Measurements::mid_circuit.
  std::pair<Program, std::vector<bool>> parse(const SourceText& source) && {
    parse_file(source);
    if (circuit_.qubits() == 0)
      throw InputError(source.name(), "declares no qubits; expected a line like 'qreg q[2];'");
    return {std::move(program_), measurements_.mid_circuit()};
  }

 private:
  void parse_file(const SourceText& source) {
    Lexer lexer(source);
    if (lexer.accept("OPENQASM")) parse_version(lexer);
    while (lexer.peek().kind != Token::Kind::end) {
      if (!lexer.accept(";")) parse_statement(lexer);
    }
  }

  static void parse_version(Lexer& lexer) {
    const Token version = lexer.expect(Token::Kind::number, "a version");
    if (version.text != "2.0" && version.text != "2") {
      version.fail("OpenQASM " + std::string(version.text.substr(0, 20)) +
                   " is not supported; export the circuit as OpenQASM 2");
    }
    lexer.expect(";");
  }

  void parse_statement(Lexer& lexer) {
    const Token word = lexer.expect(Token::Kind::name, "a statement");
    if (word.text == "include") {
      parse_include(lexer);
    } else if (word.text == "qreg") {
      circuit_.add_qubits(registers_.parse_declaration(lexer, RegisterKind::quantum));
      lexer.expect(";");
    } else if (word.text == "creg") {
      circuit_.add_bits(registers_.parse_declaration(lexer, RegisterKind::classical));
      lexer.expect(";");
    } else if (word.text == "gate") {
      gates_.parse_definition(lexer);
    } else if (word.text == "opaque") {
      gates_.parse_opaque(lexer);
    } else if (word.text == "barrier") {
      parse_operands(lexer);
    } else if (word.text == "if") {
      parse_conditional(lexer);
    } else if (word.text == "OPENQASM") {
      word.fail("'OPENQASM' must be the first statement of a file");
    } else {
      parse_operation(lexer, word);
    }
  }

  void parse_operation(Lexer& lexer, const Token& word) {
    try {
      if (word.text == "measure") {
        parse_measurement(lexer);
      } else if (word.text == "reset") {
        parse_reset(lexer);
      } else if (is_keyword(word.text)) {
        word.fail("only a gate, 'measure' or 'reset' can have a condition, not " + in_quotes(word.text));
      } else {
        parse_call(lexer, word);
      }
    } catch (const std::invalid_argument& error) {
      word.fail(error.what());
    }
  }

  void parse_conditional(Lexer& lexer) {
    lexer.expect("(");
    const Operand bits = registers_.parse_operand(lexer, RegisterKind::classical);
    lexer.expect("==");
    condition_ = {bits.name.text, measurements_.compare(bits, lexer.expect(Token::Kind::number, "a whole number"))};
    lexer.expect(")");
    parse_operation(lexer, lexer.expect(Token::Kind::name, "a gate, 'measure' or 'reset'"));
    condition_ = {};
  }

  /// Puts the statement's condition on the gate that was just added.
  void add_condition() {
    if (!condition_.bits.empty()) circuit_.only_if(condition_.bits);
  }

  void parse_include(Lexer& lexer) {
    const Token name = lexer.expect(Token::Kind::string, "a file name in quotes");
    lexer.expect(";");
    const std::string_view file = name.text.substr(1, name.text.size() - 2);
    if (file == "qelib1.inc") return;  // its gates are built in
    if (file == "stdgates.inc") refuse_version_3({name.kind, file, name.source});
    parse_file(includes_.enter(name));
    includes_.leave();
  }

  /// Reads qubits and registers into `operands_`, up to and including the semicolon.
  void parse_operands(Lexer& lexer) {
    operands_.clear();
    while (!lexer.accept(";")) {
      operands_.push_back(registers_.parse_operand(lexer, RegisterKind::quantum));
      if (!lexer.accept(",") && !lexer.at(";")) lexer.fail_expected("',' or ';'");
    }
  }

  void parse_measurement(Lexer& lexer) {
    const Operand qubit = registers_.parse_operand(lexer, RegisterKind::quantum);
    lexer.expect("->");
    const Operand bit = registers_.parse_operand(lexer, RegisterKind::classical);
    lexer.expect(";");
    const std::size_t turns = broadcast_turns(std::array{qubit, bit});
    if (qubit.is_whole != bit.is_whole && turns != 1) {
      bit.name.fail("a measurement takes a qubit to a bit, or a register to a register");
    }
    for (std::size_t turn = 0; turn < turns; ++turn) {
      const auto measured = static_cast<Qubit>(qubit.element(turn));
      const std::size_t number = measurements_.add(measured, bit.element(turn));
      if (number >= kept_.size() || !kept_[number]) continue;
      if (turns > 1 && bit.name.text == condition_.register_name) {
        bit.name.fail("this statement changes register " + in_quotes(bit.name.text) +
                      " while its condition reads it; measure one qubit in each statement");
      }
      circuit_.measure(measured, bit.element(turn));
      add_condition();
    }
  }

  void parse_reset(Lexer& lexer) {
    const Operand operand = registers_.parse_operand(lexer, RegisterKind::quantum);
    lexer.expect(";");
    for (std::size_t turn = 0; turn < broadcast_turns({&operand, 1}); ++turn) {
      const auto qubit = static_cast<Qubit>(operand.element(turn));
      measurements_.touch({&qubit, 1});
      circuit_.reset(qubit);
      add_condition();
    }
  }

  void parse_call(Lexer& lexer, const Token& name) {
    const std::optional<Gate> known = gates_.find(name.text);
    if (!known && starts_version_3_statement(name.text)) refuse_version_3(name);
    const Gate gate = known ? *known : gates_.get(name);

    angles_.clear();
    for (const Expression& angle : parse_angles(lexer)) angles_.push_back(angle.evaluate());
    parse_operands(lexer);
    gate.check_call(name, operands_.size(), angles_.size());
    const std::size_t turns = broadcast_turns(operands_);

    if (gate.kind == Gate::Kind::delay) return;
    if (gate.kind == Gate::Kind::opaque) refuse_opaque(name, gate.undefined);
    for (std::size_t turn = 0; turn < turns; ++turn) apply(name, turn);
  }

  [[noreturn]] void refuse_opaque(const Token& name, std::string_view undefined) const {
    const std::string culprit = undefined == name.text ? "it" : in_quotes(undefined) + ", which it uses,";
    const bool is_given = program_.given_gates.contains(std::string(undefined));
    name.fail("gate " + in_quotes(name.text) + " cannot be simulated: " + culprit +
              (is_given ? " is given as a channel, which cannot be part of a definition"
                        : " is opaque, and neither the circuit nor a noise model says what it does"));
  }

  void apply(const Token& name, std::size_t turn) {
    qubits_.clear();
    for (const Operand& operand : operands_) qubits_.push_back(static_cast<Qubit>(operand.element(turn)));
    measurements_.touch(qubits_);
    try {
      circuit_.add(name.text, qubits_, angles_);
    } catch (const std::invalid_argument&) {
      fail_if_qubit_repeats(turn);
      throw;
    }
    add_condition();
  }

  /// The circuit finds this fault, but can name the qubit only by its number.
  void fail_if_qubit_repeats(std::size_t turn) const {
    std::vector<bool> seen(circuit_.qubits());
    for (const Operand& operand : operands_) {
      if (seen[operand.element(turn)]) operand.name.fail("qubit " + operand.spelling(turn) + " is given twice");
      seen[operand.element(turn)] = true;
    }
  }

  Program program_;
  Circuit& circuit_ = program_.circuit;
  Gates gates_;
  Registers registers_;
  Includes includes_;
  Measurements measurements_;
  std::vector<bool> kept_;

  // The parts of the present statement.
  Condition condition_;
  std::vector<Operand> operands_;
  std::vector<Qubit> qubits_;
  std::vector<double> angles_;
};

/// Only the end of a program shows which measurements are final. If some are not, it is parsed again with those.
Program parse_program(const std::filesystem::path& file, const SourceText& source, const NoiseModel& noise) {
  auto [program, mid_circuit] = ProgramParser(file, noise, {}).parse(source);
  if (std::ranges::count(mid_circuit, true) == 0) return std::move(program);
  program = {};
  return ProgramParser(file, noise, mid_circuit).parse(source).first;
}

Circuit with_rules(Program program, const NoiseModel& noise) {
  add_noise_rules(noise, {&program, 1});
  return std::move(program.circuit);
}

}  // namespace

Program read_program(const std::filesystem::path& file, const NoiseModel& noise) {
  return parse_program(file, SourceText::load(file), noise);
}

}  // namespace coset::detail::qasm

namespace coset {

Circuit read_qasm(const std::filesystem::path& file, const NoiseModel& noise) {
  return detail::qasm::with_rules(detail::qasm::read_program(file, noise), noise);
}

Circuit parse_qasm(std::string_view text, const NoiseModel& noise) {
  const detail::SourceText source("<text>", std::string(text));
  return detail::qasm::with_rules(detail::qasm::parse_program({}, source, noise), noise);
}

}  // namespace coset
