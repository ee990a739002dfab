#pragma once

#include <coset/io/qasm/budget.hpp>
#include <coset/io/qasm/conditions.hpp>
#include <coset/io/qasm/gate.hpp>
#include <coset/simulation/circuit.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

namespace coset::detail::qasm {

/// Appends gates, measurements and resets to a circuit, under the conditions that are in force, and finds which
/// measurements are final. Each function throws InputError at its token.
class Operations {
 public:
  /// The measurements whose numbers are true in `kept` go into the circuit.
  Operations(Circuit& circuit, std::uint64_t max_gates, std::vector<bool> kept)
      : circuit_(circuit), gates_(max_gates, "gate"), kept_(std::move(kept)) {}

  /// `angles` are doubles or Expressions.
  template <class Angle>
  void apply(const Gate& gate, const std::vector<Qubit>& qubits, const std::vector<Angle>& angles, const Token& place) {
    touch(qubits);
    for_each_case(gate.expanded, place, [&] { circuit_.add(gate.name, qubits, angles); });
  }
  void reset(Qubit qubit, const Token& place);
  void measure(Qubit qubit, std::size_t bit, const Token& place);

  /// Between these two lie the branches of an `if` or a `switch` that reads `bits`.
  void begin_choice(const std::vector<std::size_t>& bits);
  void end_choice();

  /// Starts a branch of the innermost choice, and returns whether it can be taken.
  bool begin_branch(const Cases& when, const Token& place);

  /// The gates so far, with definitions expanded.
  std::uint64_t gates() const { return gates_.spent(); }

  /// How many gates one gate now becomes.
  std::size_t cases() const { return cases_.size(); }

  /// How many of the open choices depend on a measurement.
  std::size_t conditions() const { return conditions_; }

  /// For each measurement, whether it is mid-circuit: a condition reads its bit later, or a gate, a reset or a
  /// mid-circuit measurement acts on its qubit later.
  std::vector<bool> mid_circuit() const;

 private:
  struct Choice {
    Cases outer;
    std::vector<std::size_t> bits;
    bool is_stale = false;  // whether one of them has been measured again
  };
  struct Measurement {
    Qubit qubit;
    std::size_t bit;
  };

  template <class Append>
  void for_each_case(std::uint64_t gates, const Token& place, const Append& append) {
    for (const std::vector<BitValue>& condition : cases_) {
      gates_.spend(gates, place);
      if (!condition.empty()) read(condition, place);
      append();
      if (!condition.empty()) circuit_.only_if(condition);
    }
  }
  void read(std::span<const BitValue> condition, const Token& place);
  void touch(std::span<const Qubit> qubits);

  Circuit& circuit_;
  Budget gates_;
  std::vector<bool> kept_;

  Cases cases_ = Cases(1);
  std::vector<Choice> choices_;
  std::size_t conditions_ = 0;

  std::vector<Measurement> measurements_;
  // For each measured qubit and bit, how many measurements came before its last use.
  std::unordered_map<Qubit, std::size_t> touched_;
  std::unordered_map<std::size_t, std::size_t> read_;
};

}  // namespace coset::detail::qasm
