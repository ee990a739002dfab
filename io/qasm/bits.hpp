#pragma once

#include <coset/io/qasm/conditions.hpp>
#include <coset/io/qasm/symbols.hpp>
#include <coset/io/qasm/value.hpp>
#include <coset/simulation/circuit.hpp>

#include <cstddef>
#include <map>
#include <optional>
#include <unordered_set>

namespace coset::detail::qasm {

/// What the bits of a program hold. Each has a bit of the circuit with the same number, where its measurements go for
/// as long as it is neither assigned to nor copied. Each function throws InputError at its token.
class Bits {
 public:
  explicit Bits(Circuit& circuit) : circuit_(circuit) {}

  /// Adds bits that hold 0, and returns the number of the first.
  std::size_t add(std::size_t count, const Token& place);

  /// The first is the least significant.
  Value read(const Selection& bits) const;
  void write(const Selection& bits, const Value& value);

  /// Keeps later measurements from changing `value`, which is being stored.
  void keep(const Value& value);

  /// Makes `bit` hold a new outcome, and returns the bit of the circuit to measure into.
  std::size_t take_outcome(std::size_t bit, bool is_conditional, const Token& place);

  /// Whether adjacent `bits` hold the decimal `number`, which may be as wide as they are. Gives nothing if one of them
  /// holds more than a constant or its own outcome.
  std::optional<Branches> compare(const Selection& bits, const Token& number) const;

  /// Whether `value` is other than 0.
  Branches test(const Value& value, const Token& place);

  static constexpr std::size_t max_bits = 1'000'000'000;

 private:
  Circuit& circuit_;
  std::map<std::size_t, Value> values_;   // of the bits that were ever measured or assigned to
  std::unordered_set<std::size_t> kept_;  // bits of the circuit
  std::map<Parity, std::size_t> parity_bits_;
};

}  // namespace coset::detail::qasm
