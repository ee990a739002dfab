// `coset sum`, for arithmetic on sums and their matrices, and `coset groups`. Every number that they print reads back
// exactly.

#include <coset/core/wording.hpp>
#include <coset/simulation/fermion_sum.hpp>
#include <coset/simulation/sum_algebra.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <memory>
#include <optional>
#include <string_view>

#include "report.hpp"

namespace coset::drivers {
namespace {

using Json = nlohmann::ordered_json;

enum class Operation : std::uint8_t {
  add,
  subtract,
  scale,
  multiply,
  commutator,
  overlap,
  norms,
  matrix,
  fermions,
  majoranas
};
constexpr std::array<std::string_view, 10> operation_names = {"add",     "subtract", "scale",  "multiply", "commutator",
                                                              "overlap", "norms",    "matrix", "fermions", "majoranas"};

struct SumArguments {
  Operation operation = Operation::add;
  std::string a;
  std::optional<std::string> b;
  std::optional<std::string> part;
  std::optional<std::size_t> qubits;
  RunArguments common;
};

/// A number that is not real is written as Python's complex() reads it: "(0.5-2j)".
std::string coefficient_text(std::complex<double> value) {
  if (value.imag() == 0) return shortest_text(value.real());
  return fmt::format("({}{}{}j)", shortest_text(value.real()), value.imag() < 0 ? '-' : '+',
                     shortest_text(std::abs(value.imag())));
}

/// Prints one term a line, as an observable is written.
void print_terms(const ComplexPauliSum& sum) {
  if (sum.empty()) std::cout << "0 I\n";
  for (std::size_t term = 0; term < sum.size(); ++term) {
    std::cout << coefficient_text(sum.coefficient(term)) + ' ' + to_string(sum.string(term)) + '\n';
  }
}

Json json_of(const ComplexPauliSum& sum) {
  Json::array_t strings;
  Json::array_t real;
  Json::array_t imag;
  for (std::size_t term = 0; term < sum.size(); ++term) {
    strings.emplace_back(to_string(sum.string(term)));
    real.emplace_back(sum.coefficient(term).real());
    imag.emplace_back(sum.coefficient(term).imag());
  }
  return {{"strings", std::move(strings)}, {"real", std::move(real)}, {"imag", std::move(imag)}};
}

/// Prints Matrix Market's coordinate form, with the field `real` if no entry has an imaginary part.
void print_matrix_market(const HostMatrix& matrix) {
  const bool is_real = std::ranges::all_of(matrix.values, [](std::complex<double> value) { return value.imag() == 0; });
  const std::size_t size = matrix.starts.size() - 1;
  std::cout << "%%MatrixMarket matrix coordinate " << (is_real ? "real" : "complex") << " general\n"
            << "% Qubit 0 is the most significant bit of an index, once 1 is subtracted.\n"
            << size << ' ' << size << ' ' << matrix.values.size() << '\n';
  for (std::size_t row = 0; row < size; ++row) {
    for (std::size_t at = matrix.starts[row]; at < matrix.starts[row + 1]; ++at) {
      const std::complex<double> value = matrix.values[at];
      const std::string imag = is_real ? "" : ' ' + shortest_text(value.imag());
      std::cout << fmt::format("{} {} {}{}\n", row + 1, matrix.columns[at] + 1, shortest_text(value.real()), imag);
    }
  }
}

void print_matrix_json(const HostMatrix& matrix) {
  Json::array_t real;
  Json::array_t imag;
  for (const std::complex<double> value : matrix.values) {
    real.emplace_back(value.real());
    imag.emplace_back(value.imag());
  }
  const Json report = {{"size", matrix.starts.size() - 1},
                       {"row_starts", matrix.starts},
                       {"columns", matrix.columns},
                       {"real", std::move(real)},
                       {"imag", std::move(imag)}};
  std::cout << report << '\n';
}

Operation parse_operation(const FlagValue& value) {
  const auto* const found = std::ranges::find(operation_names, value.text);
  if (found == operation_names.end()) {
    FlagValue{"the operation", value.text}.refuse("one of " + detail::joined(operation_names));
  }
  return static_cast<Operation>(found - operation_names.begin());
}

void check_fit(const SumArguments& arguments) {
  const Operation operation = arguments.operation;
  const std::string name = detail::in_quotes(operation_names.at(static_cast<std::size_t>(operation)));
  const bool is_unary = operation >= Operation::norms;
  forbid(is_unary && arguments.b, name + " takes one sum; a sum with spaces needs quotes around it");
  forbid(!is_unary && !arguments.b,
         name + " takes " + (operation == Operation::scale ? "a sum and then a number" : "two sums"));
  forbid(arguments.part && operation != Operation::multiply && operation != Operation::commutator,
         "--part is for 'multiply' and 'commutator', not for " + name);
  forbid(arguments.qubits && operation != Operation::matrix, "--qubits is for 'matrix', not for " + name);
}

void print_sum(const SumArguments& arguments, ComplexPauliSum sum) {
  if (arguments.part) sum = *arguments.part == "real" ? sum.real() : sum.imag();
  if (arguments.common.json) {
    std::cout << json_of(sum) << '\n';
  } else {
    print_terms(sum);
  }
}

/// A product as OpenFermion prints it: "[3^ 1]", or for Majorana operators "(0, 5)".
std::string product_text(std::span<const FermionFactor> product, bool has_majoranas) {
  std::vector<std::string> factors;
  for (const auto [index, kind] : product)
    factors.push_back(std::to_string(index) + (kind == FermionKind::creation ? "^" : ""));
  if (!has_majoranas) return fmt::format("[{}]", fmt::join(factors, " "));
  return fmt::format("({}{})", fmt::join(factors, ", "), factors.size() == 1 ? "," : "");
}

void print_fermions(FermionSum sum, bool has_majoranas, bool as_json) {
  if (sum.size() == 0 && !as_json) sum.add({}, 0);
  Json report = {{"products", Json::array()}, {"real", Json::array()}, {"imag", Json::array()}};
  for (std::size_t term = 0; term < sum.size(); ++term) {
    const std::string product = product_text(sum.product(term), has_majoranas);
    if (!as_json) {
      std::cout << coefficient_text(sum.coefficient(term)) + ' ' + product + (term + 1 < sum.size() ? " +\n" : "\n");
      continue;
    }
    report["products"].push_back(product);
    report["real"].push_back(sum.coefficient(term).real());
    report["imag"].push_back(sum.coefficient(term).imag());
  }
  if (as_json) std::cout << report << '\n';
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

void calculate(SumArguments& arguments) {
  complete(arguments.common);
  check_fit(arguments);
  const bool is_scale = arguments.operation == Operation::scale;
  const double factor = is_scale ? FlagValue{"the factor after the sum", *arguments.b}.number() : 1;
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
      return backend.with_matrix(a, arguments.qubits.value_or(a.qubits()),
                                 as_json ? print_matrix_json : print_matrix_market);
    case Operation::fermions:
      return print_fermions(to_ladder_operators(backend.merge_terms(a)), false, as_json);
    case Operation::majoranas:
      return print_fermions(to_majorana_operators(backend.merge_terms(a)), true, as_json);
  }
}

Flags sum_flags(SumArguments& to) {
  return {
      {"OPERATION", "", "One of " + detail::joined(operation_names),
       [&](const FlagValue& value) { to.operation = parse_operation(value); }, Flag::Count::once},
      {"A", "", "A sum like '0.5 X0 Y3 - 2 Z1', or a file with one", [&](const FlagValue& value) { to.a = value.text; },
       Flag::Count::once},
      {"B", "", "A second sum; a number for scale; nothing for norms, matrix, fermions and majoranas",
       [&](const FlagValue& value) { to.b = value.text; }},
      {"--part", "real|imag", "Print only this part of a product or commutator, as a real sum",
       [&](const FlagValue& value) { to.part = value.choice({"real", "imag"}); }},
      {"--qubits", "N", "The qubits of a matrix (default: up to the last that the sum acts on)",
       [&](const FlagValue& value) { to.qubits = value.count(0); }},
  };
}

struct GroupsArguments {
  RunArguments common;
  Commutation commutation = Commutation::general;
};

void print_groups(GroupsArguments& arguments) {
  RunArguments& common = arguments.common;
  complete(common);
  const PauliSum hamiltonian = load_sum("the Hamiltonian", common.source, common).sum;
  const std::vector<PauliSum> groups =
      Backend(common.backend, common.threads).commuting_groups(hamiltonian, arguments.commutation);
  if (common.json) {
    Json report;
    for (const PauliSum& group : groups) report["groups"].push_back(json_of(group));
    std::cout << report << '\n';
    return;
  }
  for (std::size_t group = 0; group < groups.size(); ++group) {
    std::cout << (group == 0 ? "" : "\n") << "# group " << group + 1 << " of " << groups.size() << ": "
              << detail::counted(groups[group].size(), "term") << '\n';
    print_terms(groups[group]);
  }
}

}  // namespace

Subcommand sum_command() {
  const auto arguments = std::make_shared<SumArguments>();
  RunArguments& to = arguments->common;
  const std::vector<Flags> flags = {
      sum_flags(*arguments), {qubit_order_flag(to), spin_order_flag(to)}, backend_flags(to), {json_flag(to)}};
  return {"sum", "Calculate with Pauli sums, or write one as a matrix or as fermions", flags,
          [arguments] { calculate(*arguments); }, "A real result can be read back as an observable."};
}

Subcommand groups_command() {
  const auto arguments = std::make_shared<GroupsArguments>();
  RunArguments& to = arguments->common;
  const Flag qubit_wise = {"--qubit-wise", "",
                           "Group only terms that commute on each qubit, for one-qubit measurements",
                           [arguments](const FlagValue&) { arguments->commutation = Commutation::qubit_wise; }};
  const std::vector<Flags> flags = {{hamiltonian_argument(to), qubit_wise, qubit_order_flag(to), spin_order_flag(to)},
                                    backend_flags(to),
                                    {json_flag(to)}};
  return {"groups", "Split a Hamiltonian into groups of commuting terms", flags,
          [arguments] { print_groups(*arguments); }};
}

}  // namespace coset::drivers
