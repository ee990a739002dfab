#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace coset {

/// A qubit's number, from 0.
using Qubit = std::uint32_t;

/// A one-qubit Pauli operator. Bit 0 is its X part and bit 1 its Z part; with both set it is the Hermitian Y.
enum class Pauli : std::uint8_t { I = 0, X = 1, Z = 2, Y = 3 };

/// One Pauli operator on one qubit.
struct PauliFactor {
  Qubit qubit = 0;
  Pauli pauli = Pauli::I;

  // nvcc fails to define the operator== that a defaulted friend operator<=> implies.
  friend bool operator==(const PauliFactor&, const PauliFactor&) = default;
  friend auto operator<=>(const PauliFactor&, const PauliFactor&) = default;
};

/// The factors of a string that something else owns: in order of qubit, one for each qubit at most, and none is I.
using PauliStringView = std::span<const PauliFactor>;

/// A Hermitian tensor product of Pauli operators. It has no width: it is the identity on every qubit it does not name.
class PauliString {
 public:
  /// The identity.
  PauliString() = default;

  /// Takes factors in any order. Throws std::invalid_argument if two of them are on one qubit.
  explicit PauliString(std::vector<PauliFactor> factors);

  /// Reads the indexed spelling, such as "X0 Y3". "I" and "" are the identity.
  /// Throws std::invalid_argument for anything else.
  explicit PauliString(std::string_view text);

  PauliStringView factors() const { return factors_; }

  /// The number of qubits on which the string is not the identity.
  std::size_t weight() const { return factors_.size(); }

  Pauli operator[](Qubit qubit) const;

  friend bool operator==(const PauliString&, const PauliString&) = default;
  friend auto operator<=>(const PauliString&, const PauliString&) = default;

 private:
  std::vector<PauliFactor> factors_;
};

/// The indexed spelling: "X0 Y3", or "I" for the identity.
std::string to_string(PauliStringView string);
std::string to_string(const PauliString& string);

}  // namespace coset
