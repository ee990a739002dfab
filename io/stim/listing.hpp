#pragma once

#include <coset/io/circuits/readers.hpp>
#include <coset/io/stim/instructions.hpp>
#include <coset/simulation/pauli_string.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace coset::detail::stim {

struct Target {
  enum class Kind : std::uint8_t { qubit, pauli, result, sweep_bit };

  std::uint32_t number = 0;  ///< of the qubit, or how far back the result lies
  Kind kind = Kind::qubit;
  Pauli pauli = Pauli::I;
  bool is_inverted = false;
  bool joins_next = false;  ///< in a product, whose factors are on different qubits; the identity is one factor I
};

struct Line {
  const Instruction* instruction;
  std::size_t offset;  ///< in the text
  std::size_t arguments_end;
  std::size_t targets_end;
  std::uint64_t repeats = 0;  ///< of the lines from the next up to `block_end`
  std::size_t block_end = 0;
};

/// A Stim file that has been checked, with its blocks not yet repeated.
struct Listing {
  std::vector<Line> lines;
  std::vector<double> all_arguments;
  std::vector<Target> all_targets;
  std::size_t qubits = 0;
  std::size_t results = 0;
  bool has_made_results = false;  ///< whether some result is more than the outcome of a measurement

  std::span<const double> arguments(std::size_t line) const {
    return std::span(all_arguments)
        .first(lines[line].arguments_end)
        .subspan(line == 0 ? 0 : lines[line - 1].arguments_end);
  }
  std::span<const Target> targets(std::size_t line) const {
    return std::span(all_targets).first(lines[line].targets_end).subspan(line == 0 ? 0 : lines[line - 1].targets_end);
  }

  /// How many results one run of the line gives.
  std::size_t results_of(std::size_t line) const;

  /// Calls `visit(line)` for the lines from `first` up to `end` as they run, with their blocks repeated.
  template <class Visit>
  void run(std::size_t first, std::size_t end, const Visit& visit) const {
    for (std::size_t line = first; line < end; line = lines[line].repeats > 0 ? lines[line].block_end : line + 1) {
      if (lines[line].repeats == 0) visit(line);
      for (std::uint64_t turn = 0; turn < lines[line].repeats; ++turn) run(line + 1, lines[line].block_end, visit);
    }
  }
};

/// Throws InputError at the first fault.
Listing read_listing(const CircuitSource& source);

}  // namespace coset::detail::stim
