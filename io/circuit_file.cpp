#include <coset/io/circuit_file.hpp>

#include <coset/core/wording.hpp>
#include <coset/io/circuits/readers.hpp>
#include <coset/io/noise/placement.hpp>
#include <coset/io/text/scanner.hpp>

#include <fmt/core.h>

#include <utility>

namespace coset {
namespace detail {
namespace {

bool is_stim(const CircuitSource& source) {
  Scanner text(source.text);
  text.skip_blank_lines();
  const bool has_semicolon = text.line().find(';') != std::string_view::npos;
  return (stim::starts_with_instruction(text.rest()) && !has_semicolon) || source.file.extension() == ".stim";
}

Circuit finish_circuit(Program program, const std::string& name, const ReadCircuitOptions& options) {
  for (const auto& parameter : options.parameters) {
    if (!program.inputs.contains(parameter.first)) throw InputError(name, "has no input " + in_quotes(parameter.first));
  }
  add_noise_rules(options.noise, {&program, 1});
  for (const std::string& warning : unused_noise(options.noise, {&program, 1})) {
    if (options.on_warning) options.on_warning(warning);
  }
  return std::move(program.circuit);
}

}  // namespace

Program read_program(const CircuitSource& source, const ReadCircuitOptions& options) {
  if (is_stim(source)) return stim::read(source, options);
  if (!options.detectors.empty()) {
    throw InputError(source.text.name(),
                     fmt::format("has no {}: only a Stim circuit has detectors and logical observables",
                                 in_quotes(options.detectors[0])));
  }
  return qasm::read(source, options);
}

Program read_program(const std::filesystem::path& file, const ReadCircuitOptions& options) {
  return read_program(CircuitSource{SourceText::load(file), file}, options);
}

}  // namespace detail

Circuit read_circuit(const std::filesystem::path& file, const ReadCircuitOptions& options) {
  return detail::finish_circuit(detail::read_program(file, options), file.string(), options);
}

Circuit parse_circuit(std::string_view text, const ReadCircuitOptions& options) {
  const detail::CircuitSource source{{"<text>", std::string(text)}};
  return detail::finish_circuit(detail::read_program(source, options), source.text.name(), options);
}

}  // namespace coset
