#include "sum.hpp"

#include <coset/core/wording.hpp>
#include <coset/simulation/sum_algebra.hpp>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <iostream>
#include <memory>
#include <optional>
#include <string_view>

#include "backend.hpp"
#include "flag_values.hpp"
#include "inputs.hpp"
#include "number_text.hpp"
#include "run_arguments.hpp"
#include "sum_output.hpp"

namespace coset::command {
namespace {

using Json = nlohmann::ordered_json;
using Text = const std::string&;

enum class Operation : std::uint8_t { add, subtract, scale, multiply, commutator, overlap, norms, matrix };
constexpr std::array<std::string_view, 8> operation_names = {"add",        "subtract", "scale", "multiply",
                                                             "commutator", "overlap",  "norms", "matrix"};

struct SumArguments {
  Operation operation = Operation::add;
  std::string a;
  std::optional<std::string> b;
  std::optional<std::string> part;
  std::optional<std::size_t> qubits;
  RunArguments common;
};

Operation parse_operation(Text text) {
  const auto* const found = std::ranges::find(operation_names, text);
  if (found == operation_names.end()) refuse("the operation", "one of " + detail::joined(operation_names), text);
  return static_cast<Operation>(found - operation_names.begin());
}

void check_fit(const SumArguments& arguments) {
  const Operation operation = arguments.operation;
  const std::string name = detail::in_quotes(operation_names.at(static_cast<std::size_t>(operation)));
  const bool is_unary = operation == Operation::norms || operation == Operation::matrix;
  if (is_unary && arguments.b) throw UsageError(name + " takes one sum; a sum with spaces needs quotes around it");
  if (!is_unary && !arguments.b) {
    throw UsageError(name + " takes " + (operation == Operation::scale ? "a sum and then a number" : "two sums"));
  }
  if (arguments.part && operation != Operation::multiply && operation != Operation::commutator) {
    throw UsageError("--part is for 'multiply' and 'commutator', not for " + name);
  }
  if (arguments.qubits && operation != Operation::matrix) throw UsageError("--qubits is for 'matrix', not for " + name);
}

void print_sum(const SumArguments& arguments, ComplexPauliSum sum) {
  if (arguments.part) sum = *arguments.part == "real" ? sum.real() : sum.imag();
  if (arguments.common.json) {
    std::cout << json_of(sum) << '\n';
  } else {
    print_terms(sum);
  }
}

void print_overlap(double overlap, bool as_json) {
  std::cout << (as_json ? Json{{"overlap", overlap}}.dump() : shortest_text(overlap)) << '\n';
}

void print_norms(SumNorms norms, bool as_json) {
  if (as_json) {
    std::cout << Json{{"l1", norms.l1}, {"l2", norms.l2}} << '\n';
  } else {
    std::cout << "L1 " << shortest_text(norms.l1) << "\nL2 " << shortest_text(norms.l2) << '\n';
  }
}

void print_json(const HostMatrix& matrix) { std::cout << json_of(matrix) << '\n'; }

void calculate(SumArguments& arguments) {
  complete(arguments.common);
  check_fit(arguments);
  const bool is_scale = arguments.operation == Operation::scale;
  const double factor = is_scale ? parse_number("the factor after the sum", *arguments.b) : 1;
  const detail::sums::Reading first = load_sum("the sum", arguments.a, arguments.common);
  const detail::sums::Reading second =
      arguments.b && !is_scale ? load_sum("the second sum", *arguments.b, arguments.common) : detail::sums::Reading();
  if (first.label_length > 0) check_labels("the second sum", second.label_length, "the first", first.label_length);
  const PauliSum& a = first.sum;
  const PauliSum& b = second.sum;

  const Backend backend(arguments.common.backend, arguments.common.threads);
  const bool as_json = arguments.common.json;
  switch (arguments.operation) {
    case Operation::add:
      return print_sum(arguments, backend.merge_terms(a + b));
    case Operation::subtract:
      return print_sum(arguments, backend.merge_terms(a - b));
    case Operation::scale:
      return print_sum(arguments, backend.merge_terms(factor * a));
    case Operation::multiply:
      return print_sum(arguments, backend.multiply(a, b));
    case Operation::commutator:
      return print_sum(arguments, backend.commutator(a, b));
    case Operation::overlap:
      return print_overlap(backend.overlap(a, b), as_json);
    case Operation::norms:
      return print_norms(backend.norms(a), as_json);
    case Operation::matrix:
      return backend.with_matrix(a, arguments.qubits.value_or(a.qubits()), as_json ? print_json : print_matrix_market);
  }
}

std::vector<Flag> own_flags(SumArguments& to) {
  return {
      {"OPERATION", "", "One of " + detail::joined(operation_names),
       [&](Text text) { to.operation = parse_operation(text); }, Flag::Count::once},
      {"A", "", "A sum like '0.5 X0 Y3 - 2 Z1', or a file with one", [&](Text text) { to.a = text; },
       Flag::Count::once},
      {"B", "", "A second sum; a number for scale; nothing for norms and matrix", [&](Text text) { to.b = text; }},
      {"--part", "real|imag", "Print only this part of a product or commutator, as a real sum",
       [&](Text text) {
         if (text != "real" && text != "imag") refuse("--part", "real or imag", text);
         to.part = text;
       }},
      {"--qubits", "N", "The qubits of a matrix (default: up to the last that the sum acts on)",
       [&](Text text) { to.qubits = parse_count("--qubits", text, 0); }},
  };
}

}  // namespace

Subcommand sum_command() {
  const auto arguments = std::make_shared<SumArguments>();
  std::vector<Flag> flags = own_flags(*arguments);
  for (Flag& flag : run_flags(arguments->common, {"--qubit-order", "--backend", "--threads", "--json"}))
    flags.push_back(std::move(flag));
  return {"sum", "Calculate with Pauli sums, or write one as a matrix", flags, [arguments] { calculate(*arguments); },
          "A real result can be read back as an observable."};
}

}  // namespace coset::command
