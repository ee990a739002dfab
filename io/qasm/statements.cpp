// Files, and what kind of statement comes next.
#include <coset/core/wording.hpp>
#include <coset/io/qasm/interpreter.hpp>
#include <coset/io/qasm/lexer.hpp>
#include <coset/io/text/numbers.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <system_error>
#include <utility>

namespace coset::detail::qasm {
namespace {

/// A gate takes a statement and a turn of its loop, besides some arithmetic.
constexpr std::uint64_t steps_for_each_gate = 5;
constexpr std::uint64_t gates_for_each_defined = 10;
constexpr std::uint64_t gates_for_each_modified = 100;
constexpr std::size_t most_warnings = 10;
constexpr std::size_t max_include_depth = 100;
constexpr std::size_t max_includes = 100'000;

/// Without a version line, the first word that only one version has decides.
int version_of(const SourceText& source) {
  Lexer lexer(source);
  if (lexer.accept("OPENQASM")) return lexer.peek().text.starts_with('3') ? 3 : 2;
  for (; lexer.peek().kind != Token::Kind::end; lexer.take()) {
    const std::string_view word = lexer.peek().text;
    if (is_among(word, {"qreg", "creg", "opaque"}) || word.find("qelib1.inc") == 1) return 2;
    if (is_among(word, {"qubit", "bit", "input", "const", "def", "@", "#pragma"}) || word.find("stdgates.inc") == 1)
      return 3;
    if (lexer.peek().kind == Token::Kind::physical_qubit) return 3;
  }
  return 2;
}

[[noreturn]] void refuse_version_3(const Token& token) {
  token.fail(in_quotes(token.text) + " belongs to OpenQASM 3; start the file with 'OPENQASM 3.0;'");
}

}  // namespace

Interpreter::Interpreter(const CircuitSource& source, const ReadCircuitOptions& options)
    : source_(source),
      options_(options),
      version_(version_of(source.text)),
      lexer_(source.text),

      work_(steps_for_each_gate * source.max_gates, "step"),
      defined_steps_(source.max_gates / gates_for_each_defined, "defined gate"),
      gates_(program_, options, version_),
      modifiers_(gates_, source.max_gates / gates_for_each_modified),
      operations_(program_.circuit, source.max_gates, version_),
      bits_(program_.circuit) {
  std::error_code is_no_file;
  open_files_.push_back({source.file, std::filesystem::canonical(source.file, is_no_file)});
}

Program Interpreter::run() && {
  run_file(source_.text);
  if (program_.circuit.qubits() == 0) {
    throw InputError(source_.text.name(), std::string("declares no qubits; expected a line like ") +
                                              (version_ == 2 ? "'qreg q[2];'" : "'qubit[2] q;'"));
  }
  // A rule may name a gate of a library that this file does not use.
  for (const NoiseRule& rule : options_.noise.rules) {
    for (const std::string& name : rule.gates) gates_.find(name);
  }
  for (const auto& warning : warnings_) {
    if (options_.on_warning) options_.on_warning(warning.second);
  }
  return std::move(program_);
}

double Interpreter::run_as_angle() && {
  const Token start = lexer_.peek();
  const double angle = read_value().to_real(start);
  if (lexer_.peek().kind != Token::Kind::end) lexer_.fail_expected("the end of the value");
  if (!std::isfinite(angle)) start.fail("a value must be finite");
  return angle;
}

void Interpreter::run_file(const SourceText& source) {
  const Lexer outer = std::exchange(lexer_, Lexer(source));
  if (lexer_.accept("OPENQASM")) {
    const Token version = lexer_.expect(Token::Kind::number, "a version");
    if (!is_among(version.text, {"2", "2.0", "3", "3.0", "3.1"})) {
      version.fail(fmt::format("OpenQASM {} is not supported; 2.0, 3.0 and 3.1 are", version.text.substr(0, 20)));
    }
    if (version.text[0] != '0' + version_) {
      version.fail(fmt::format("this file is included by one in OpenQASM {}", version_));
    }
    lexer_.expect(";");
  }
  while (lexer_.peek().kind != Token::Kind::end) run_statement();
  lexer_ = outer;
}

// Bounds the recursion: the level counts for as long as the result lives.
Interpreter::Setting<std::size_t> Interpreter::one_level_deeper() {
  if (depth_ == max_block_depth) lexer_.peek().fail(nested_too_deep("brackets, blocks and calls", max_block_depth));
  return {depth_, depth_ + 1};
}

Interpreter::Flow Interpreter::run_statement() {
  const auto level = one_level_deeper();
  work_.spend(1, lexer_.peek());
  if (lexer_.peek().kind != Token::Kind::name) {
    if (lexer_.accept(";")) return Flow::onwards;
    if (version_ > 2 && lexer_.at("{")) return run_block();
    if (version_ > 2 && lexer_.at("@")) {
      lexer_.take_line();  // an annotation
      return Flow::onwards;
    }
    lexer_.fail_expected(open_gate_ ? "a gate or '}'" : "a statement");
  }
  const Token word = lexer_.peek();
  try {
    if (version_ > 2 && (word.text == "pragma" || word.text == "#pragma")) {
      run_pragma();
      return Flow::onwards;
    }
    lexer_.take();
    if (is_keyword(word.text, version_)) return run_keyword(word);
    if (const auto subroutine = subroutines_.find(word.text); subroutine != subroutines_.end()) {
      call_subroutine(subroutine->second, word);
      lexer_.expect(";");
      return Flow::onwards;
    }
    if (lexer_.peek().text.ends_with('=') || lexer_.at("[")) {
      Symbol* symbol = symbols_.find(word.text);
      if (symbol == nullptr && version_ == 2 && is_keyword(word.text, 3)) refuse_version_3(word);
      if (symbol == nullptr) word.fail(in_quotes(word.text) + " is not declared");
      const Setting version(version_, 3);  // pytket writes assignments into files of version 2
      run_assignment(*symbol, word);
      return Flow::onwards;
    }
    if (version_ == 2 && gates_.find(word.text) == nullptr && is_keyword(word.text, 3)) refuse_version_3(word);
    run_gate_call(word);
  } catch (const std::invalid_argument& error) {
    word.fail(error.what());
  }
  return Flow::onwards;
}

void Interpreter::check_placement(const Token& word) const {
  const std::string_view name = word.text;
  const bool is_global = is_among(name, {"include", "qreg", "qubit", "gate", "opaque", "def", "input", "output"});
  if (open_gate_ && (is_global || is_among(name, {"measure", "creg", "bit"}) || (version_ == 2 && name == "if"))) {
    word.fail(fmt::format("{} cannot be used inside the definition of gate {}", in_quotes(name),
                          in_quotes(open_gate_->name.text)));
  }
  if (is_global && !symbols_.is_global()) word.fail(in_quotes(name) + " cannot be used inside a block");
  if (name == "OPENQASM") word.fail("'OPENQASM' must be the first statement of a file");
  if ((name == "break" || name == "continue") && !is_in_loop_) word.fail(in_quotes(name) + " must be inside a loop");
  if (is_among(name, {"array", "complex", "extern", "cal", "defcal", "defcalgrammar", "end"})) {
    word.fail(in_quotes(name) + " is not supported");
  }
}

Interpreter::Flow Interpreter::run_keyword(const Token& word) {
  check_placement(word);
  const std::string_view name = word.text;
  if (name == "if") return run_if(word);
  if (name == "switch") return run_switch(word);
  if (name == "for") return run_for(word);
  if (name == "while") return run_while(word);
  if (name == "return") return run_return(word);
  if (name == "break" || name == "continue") {
    lexer_.expect(";");
    return name == "break" ? Flow::out_of_loop : Flow::next_turn;
  }
  if (name == "box" || name == "delay") {
    if (lexer_.at("[")) skip_brackets(lexer_);
    if (name == "box") return run_block();
  }

  if (name == "measure") {
    run_measure(word);
  } else if (name == "reset") {
    run_reset(word);
  } else if (is_among(name, {"barrier", "delay", "nop"})) {
    read_operands(version_ == 2);
  } else if (is_among(name, {"ctrl", "negctrl", "inv", "pow", "gphase"})) {
    run_gate_call(word);
  } else if (name == "include") {
    run_include();
  } else if (is_among(name, {"qreg", "creg", "qubit"})) {
    declare_register(word);
  } else if (name == "gate" || name == "opaque") {
    define_gate(word);
  } else if (name == "def") {
    define_subroutine();
  } else if (name == "let") {
    declare_alias();
  } else {
    declare_variable(word);
  }
  return Flow::onwards;
}

void Interpreter::run_include() {
  const Token name = lexer_.expect(Token::Kind::string, "a file name in quotes");
  lexer_.expect(";");
  const std::string_view file = name.unquoted();
  if (file == "stdgates.inc" && version_ == 2) refuse_version_3({name.kind, file, name.source});
  if (file == "qelib1.inc" || file == "stdgates.inc") return;  // their gates are built in
  if (file == "hqslib1.inc" || file == "hqslib1_dev.inc") return gates_.include_quantinuum();
  run_file(enter_file(name));
  open_files_.pop_back();
}

// Opens the file that the string `name` names, relative to the file that holds `name`.
const SourceText& Interpreter::enter_file(const Token& name) {
  namespace fs = std::filesystem;
  if (open_files_.size() > max_include_depth) name.fail(nested_too_deep("includes", max_include_depth, "file"));
  if (++includes_ > max_includes) name.fail("the circuit passes the limit of " + counted(max_includes, "include"));

  const fs::path written = open_files_.back().written.parent_path() / name.unquoted();
  const auto fail = [&](const std::string& cause) {
    name.fail(fmt::format("cannot include {}: {}", in_quotes(written.string()), cause));
  };
  std::error_code error;
  const fs::path canonical = fs::canonical(written, error);
  if (error) fail(error.message());
  if (!fs::is_regular_file(canonical, error)) fail("it is not a regular file");

  if (auto file = std::ranges::find(open_files_, canonical, &OpenFile::canonical); file != open_files_.end()) {
    std::string cycle;
    for (; file != open_files_.end(); ++file) cycle += file->written.filename().string() + " -> ";
    name.fail(fmt::format("the includes form a cycle: {}{}", cycle, written.filename().string()));
  }

  try {
    if (!included_.contains(canonical)) included_.emplace(canonical, SourceText::load(written));
  } catch (const InputError& unreadable) {
    fail(std::string("it ") + unreadable.cause());
  }
  open_files_.push_back({written, canonical});
  return included_.at(canonical);
}

void Interpreter::warn(const Token& place, const std::string& cause) {
  if (warnings_.size() == most_warnings || warnings_.contains(place.text.data())) return;
  warnings_.emplace(place.text.data(), fmt::format("{}: {}", place.place(), cause));
}

Program read(const CircuitSource& source, const ReadCircuitOptions& options) {
  return Interpreter(source, options).run();
}

double parse_angle(std::string_view text) {
  return Interpreter(CircuitSource{{"<text>", std::string(text)}}, {}).run_as_angle();
}

}  // namespace coset::detail::qasm
