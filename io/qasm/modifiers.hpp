#pragma once

#include <coset/io/qasm/budget.hpp>
#include <coset/io/qasm/gates.hpp>

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace coset::detail::qasm {

/// Defines the gates that "ctrl @", "negctrl @", "inv @" and "pow(k) @" make of others, each once, with names such as
/// "ctrl @ rz". Each function throws InputError at its token.
class Modifiers {
 public:
  Modifiers(Gates& gates, std::uint64_t max_steps) : gates_(gates), budget_(max_steps, "modified gate") {}

  /// `gate` where each of the new first qubits has its value in `controls`.
  const Gate& controlled(const Gate& gate, const std::vector<bool>& controls, const Token& place);

  const Gate& power(const Gate& gate, double exponent, const Token& place);

 private:
  /// The gate that `modifier` makes of `gate`. The first time, `write(result)` gives its body.
  template <class Write>
  const Gate& modified(const Gate& gate, const std::string& modifier, const Token& place, const Write& write);

  const Gate& inverse(const Gate& gate, const Token& place);
  void write_power(const Gate& gate, double exponent, const Token& place, Gate& result);

  Gates& gates_;
  Budget budget_;
  std::map<std::pair<const Gate*, std::string>, const Gate*> made_;
};

}  // namespace coset::detail::qasm
