#pragma once

#include <coset/io/pauli_sum_file.hpp>
#include <coset/io/sums/coefficients.hpp>
#include <coset/io/text/scanner.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace coset::detail::sums {

/// The operator that one of "IXYZ" stands for, in either case.
std::optional<Pauli> pauli_of(char letter);

/// Takes one of the signs that may stand between two factors.
bool accept_product_sign(Scanner& text);

/// Builds a sum: the factors of a term first, and then `end_term`. Each function throws InputError at the `offset` of
/// what is wrong.
class Terms {
 public:
  Terms(const SourceText& source, const ReadPauliSumOptions& options) : source_(source), options_(options) {}

  /// Says how the `format` that was recognized at `offset` orders its dense labels.
  void set_own_order(QubitOrder order, std::string_view format, std::size_t offset);
  bool has_order() const { return options_.qubit_order || own_order_; }

  /// Takes "X0 Y3", "[X0 Y3]", "X(0) @ PauliY(wires=[3])", "XIIY" or the like.
  void read_string(Scanner& text);

  /// Takes a qubit's number.
  Qubit read_qubit(Scanner& text, std::size_t offset) const;

  void add_factor(Qubit qubit, Pauli pauli, std::size_t offset);

  /// Adds the factors of a dense label, made of "IXYZ_" or of QuEST's "0123".
  void add_label(std::string_view label, std::size_t offset);

  void end_term(Coefficient coefficient, std::size_t offset);

  void warn(std::size_t offset, const std::string& cause) const;

  /// Throws InputError if there is no term, or the imaginary parts of equal strings do not cancel.
  PauliSum finish() &&;

  /// Imaginary parts up to this share of the largest coefficient are taken for rounding.
  static constexpr double imaginary_tolerance = 1e-10;

 private:
  struct PlacedFactor {
    PauliFactor factor;
    std::size_t offset;
  };
  struct ImaginaryPart {
    std::size_t term;
    double value;
    std::size_t offset;
  };

  bool accept_label(Scanner& text);
  void read_product(Scanner& text, std::size_t depth);
  void read_factor(Scanner& text);
  void check_real();

  const SourceText& source_;
  const ReadPauliSumOptions& options_;
  std::optional<QubitOrder> own_order_;
  std::size_t label_length_ = 0;
  PauliSum sum_;
  std::vector<ImaginaryPart> imaginary_;

  // The present term.
  std::vector<PlacedFactor> placed_;
  std::vector<PauliFactor> string_;
};

}  // namespace coset::detail::sums
