#pragma once

#include <coset/core/wording.hpp>
#include <coset/io/qasm/lexer.hpp>

#include <cstdint>
#include <string>

namespace coset::detail::qasm {

/// A limit on some kind of work, so that a short program cannot take for ever.
class Budget {
 public:
  /// `unit` is in the singular.
  Budget(std::uint64_t limit, const char* unit) : limit_(limit), left_(limit), unit_(unit) {}

  std::uint64_t limit() const { return limit_; }

  std::uint64_t spent() const { return limit_ - left_; }

  /// Throws InputError at `place` if less than `amount` is left.
  void spend(std::uint64_t amount, const Token& place) {
    if (amount > left_)
      place.fail(in_quotes(place.text) + " takes the circuit past the limit of " + counted(limit_, unit_));
    left_ -= amount;
  }

 private:
  std::uint64_t limit_;
  std::uint64_t left_;
  const char* unit_;
};

}  // namespace coset::detail::qasm
