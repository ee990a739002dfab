// The statements of OpenQASM 2. The parts that they are made of are read in qasm/.
#include <coset/io/qasm.hpp>

#include <coset/io/qasm/angles.hpp>
#include <coset/io/qasm/gates.hpp>
#include <coset/io/qasm/includes.hpp>
#include <coset/io/qasm/lexer.hpp>
#include <coset/io/qasm/registers.hpp>
#include <coset/io/text/source_text.hpp>
#include <coset/io/text/wording.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <unordered_map>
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

[[noreturn]] void refuse_non_unitary(const Token& token) {
  token.fail(in_quotes(token.text) + " is not supported: the circuit must be unitary up to its final measurements");
}

class ProgramParser {
 public:
  explicit ProgramParser(const std::filesystem::path& file) : includes_(file) {}

  Circuit parse(const SourceText& source) && {
    parse_file(source);
    if (circuit_.qubits() == 0)
      throw InputError(source.name(), "declares no qubits; expected a line like 'qreg q[2];'");
    return std::move(circuit_);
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
      registers_.parse_declaration(lexer, RegisterKind::classical);
      lexer.expect(";");
    } else if (word.text == "gate") {
      gates_.parse_definition(lexer);
    } else if (word.text == "opaque") {
      gates_.parse_opaque(lexer);
    } else if (word.text == "barrier") {
      parse_operands(lexer);
    } else if (word.text == "measure") {
      parse_measurement(lexer, word);
    } else if (word.text == "reset" || word.text == "if") {
      refuse_non_unitary(word);
    } else if (word.text == "OPENQASM") {
      word.fail("'OPENQASM' must be the first statement of a file");
    } else {
      parse_call(lexer, word);
    }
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

  void parse_measurement(Lexer& lexer, const Token& word) {
    const Operand qubit = registers_.parse_operand(lexer, RegisterKind::quantum);
    lexer.expect("->");
    const Operand bit = registers_.parse_operand(lexer, RegisterKind::classical);
    lexer.expect(";");
    const std::size_t turns = broadcast_turns(std::array{qubit, bit});
    if (qubit.is_whole != bit.is_whole && turns != 1) {
      bit.name.fail("a measurement takes a qubit to a bit, or a register to a register");
    }
    for (std::size_t turn = 0; turn < turns; ++turn) measurements_.try_emplace(qubit.element(turn), word);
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
    if (gate.kind == Gate::Kind::opaque) {
      const std::string culprit = gate.undefined == name.text ? "it" : in_quotes(gate.undefined) + ", which it uses,";
      name.fail("gate " + in_quotes(name.text) + " cannot be simulated: " + culprit +
                " is opaque and has no definition");
    }
    for (std::size_t turn = 0; turn < turns; ++turn) apply(name, turn);
  }

  void apply(const Token& name, std::size_t turn) {
    qubits_.clear();
    for (const Operand& operand : operands_) {
      if (const auto found = measurements_.find(operand.element(turn)); found != measurements_.end()) {
        name.fail("gate " + in_quotes(name.text) + " acts on " + operand.spelling(turn) + " after its measurement at " +
                  found->second.place() + "; mid-circuit measurements are not supported");
      }
      qubits_.push_back(static_cast<Qubit>(operand.element(turn)));
    }
    try {
      circuit_.add(name.text, qubits_, angles_);
    } catch (const std::invalid_argument& error) {
      fail_if_qubit_repeats(turn);
      name.fail(error.what());
    }
  }

  /// The circuit finds this fault, but can name the qubit only by its number.
  void fail_if_qubit_repeats(std::size_t turn) const {
    std::vector<bool> seen(circuit_.qubits());
    for (const Operand& operand : operands_) {
      if (seen[operand.element(turn)]) operand.name.fail("qubit " + operand.spelling(turn) + " is given twice");
      seen[operand.element(turn)] = true;
    }
  }

  Circuit circuit_;
  Gates gates_{circuit_};
  Registers registers_;
  Includes includes_;
  std::unordered_map<std::size_t, Token> measurements_;  // the first of each qubit

  // The parts of the present statement.
  std::vector<Operand> operands_;
  std::vector<Qubit> qubits_;
  std::vector<double> angles_;
};

}  // namespace
}  // namespace coset::detail::qasm

namespace coset {

Circuit read_qasm(const std::filesystem::path& file) {
  return detail::qasm::ProgramParser(file).parse(detail::SourceText::load(file));
}

Circuit parse_qasm(std::string_view text) {
  return detail::qasm::ProgramParser({}).parse(detail::SourceText("<text>", std::string(text)));
}

}  // namespace coset
