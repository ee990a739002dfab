// The operations of a circuit, and the conditions on measured bits that they are under.
#pragma once

#include <coset/io/qasm/gates.hpp>
#include <coset/io/qasm/lexer.hpp>
#include <coset/io/qasm/value.hpp>
#include <coset/simulation/circuit.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace coset::detail::qasm {

/// A condition that holds if one of its cases does. No two can hold at once, so a gate under the condition is one gate
/// for each case. With no case it never holds, and with one empty case it always does.
using Cases = std::vector<std::vector<BitValue>>;

/// The two ways out of an `if`.
struct Branches {
  Cases when_true;
  Cases when_false;
  std::vector<std::size_t> bits = {};  ///< that decide between them
  bool is_stale = false;               ///< whether one of those has since been measured again
};

/// Whether `value` is other than 0. `columns` are the bits of the circuit that hold the parities of its table.
Branches branches_on(const Value& value, const std::vector<std::size_t>& columns, const Token& place);

/// Whether all of these bits have these values.
Branches branches_on(const std::vector<BitValue>& wanted);

/// Appends gates, measurements and resets to a circuit, under the conditions that are in force. Each function throws
/// InputError at its token.
class Operations {
 public:
  /// While it lives, the program is in one of the `branches` of an `if` or a `switch`: that which is taken `when`.
  class Branch {
   public:
    Branch(Operations& operations, Branches& branches, const Cases& when, const Token& place);
    Branch(const Branch&) = delete;
    Branch& operator=(const Branch&) = delete;
    ~Branch();

   private:
    friend Operations;

    Operations& operations_;
    Cases outer_cases_;
    std::size_t outer_conditions_;
    Branches& choice_;
  };

  Operations(Circuit& circuit, std::uint64_t max_gates, int version)
      : circuit_(circuit), gates_(max_gates, "gate"), version_(version) {}

  /// `angles` are doubles or Expressions.
  template <class Angle>
  void apply(const Gate& gate, const std::vector<Qubit>& qubits, const std::vector<Angle>& angles, const Token& place) {
    append(gate.expanded, place, [&] { circuit_.add(gate.name, qubits, angles); });
  }
  void apply(const Channel& channel, const std::vector<Qubit>& qubits, const Token& place);
  void reset(Qubit qubit, const Token& place);
  void measure(Qubit qubit, std::size_t bit, const Token& place);

  /// The gates so far, with definitions expanded.
  std::uint64_t gates() const { return gates_.spent(); }

  /// How many gates one gate now becomes. It is 0 in a branch that is never taken.
  std::size_t cases() const { return cases_.size(); }

  /// How many of the open branches depend on a measurement, or are never taken.
  std::size_t conditions() const { return conditions_; }

  /// 1 for the outcomes with which the program comes here, and 0 for the others.
  Value is_reached(const Token& place) const;

 private:
  template <class Append>
  void append(std::uint64_t gates, const Token& place, const Append& append_gate) {
    gates_.spend(gates, place);
    append_gate();
    if (conditions_ > 0) add_conditions(gates, place);
  }
  void add_conditions(std::uint64_t gates, const Token& place);
  void fail_if_stale(const Token& place) const;

  Circuit& circuit_;
  Budget gates_;
  int version_;
  Cases cases_ = Cases(1);
  std::vector<Branch*> branches_;
  std::size_t conditions_ = 0;
  std::optional<std::size_t> zero_bit_;  // the condition of gates that never act
};

}  // namespace coset::detail::qasm
