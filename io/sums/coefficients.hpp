#pragma once

#include <coset/io/text/scanner.hpp>

#include <complex>
#include <cstdint>
#include <optional>

namespace coset::detail::sums {

using Coefficient = std::complex<double>;

/// What a comma between two digits is.
enum class Comma : std::uint8_t { refused, separator, decimal_point };

/// Takes a number if one comes next: "-2", "1/2", "0.5+0j", "(0.5 - 0im)", "(0.5,0)" or "np.float64(0.5)". A sign
/// counts only if the digits follow at once.
///
/// Throws InputError if it is not finite.
std::optional<Coefficient> accept_coefficient(Scanner& text, Comma comma = Comma::refused);

/// Takes a number that is one factor of a product: "-2", "2j" or "np.float64(0.5)", but not all of "1/2" or "1+2j".
std::optional<Coefficient> accept_number(Scanner& text);

/// accept_coefficient where there must be one.
Coefficient expect_coefficient(Scanner& text, Comma comma);

}  // namespace coset::detail::sums
