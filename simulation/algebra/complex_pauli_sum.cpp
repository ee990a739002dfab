#include <coset/simulation/complex_pauli_sum.hpp>

#include <cmath>
#include <sstream>
#include <stdexcept>

namespace coset {
namespace {

template <class Part>
PauliSum nonzero_part(const ComplexPauliSum& sum, const Part& part_of) {
  PauliSum part;
  for (std::size_t term = 0; term < sum.size(); ++term) {
    if (const double value = part_of(sum.coefficient(term)); value != 0) part.add(sum.string(term), value);
  }
  return part;
}

}  // namespace

ComplexPauliSum::ComplexPauliSum(PauliSum real) : real_(std::move(real)), imaginary_(real_.size()) {}

ComplexPauliSum::ComplexPauliSum(std::initializer_list<std::pair<std::string_view, std::complex<double>>> terms) {
  for (const auto& [text, coefficient] : terms) add(PauliString(text), coefficient);
}

ComplexPauliSum& ComplexPauliSum::add(const PauliString& string, std::complex<double> coefficient) {
  return add(string.factors(), coefficient);
}

ComplexPauliSum& ComplexPauliSum::add(PauliStringView string, std::complex<double> coefficient) {
  // PauliSum refuses the term if either part is not finite.
  real_.add(string, std::isfinite(coefficient.imag()) ? coefficient.real() : coefficient.imag());
  imaginary_.push_back(coefficient.imag());
  return *this;
}

PauliSum ComplexPauliSum::real() const {
  return nonzero_part(*this, [](std::complex<double> value) { return value.real(); });
}

PauliSum ComplexPauliSum::imag() const {
  return nonzero_part(*this, [](std::complex<double> value) { return value.imag(); });
}

PauliSum ComplexPauliSum::to_real(double tolerance) const {
  if (std::isnan(tolerance) || tolerance < 0) throw std::invalid_argument("a tolerance must be 0 or more");
  for (std::size_t term = 0; term < size(); ++term) {
    if (std::abs(imaginary_[term]) <= tolerance) continue;
    std::ostringstream message;
    message << "the sum is not real: the coefficient of " << to_string(string(term)) << " has the imaginary part "
            << imaginary_[term];
    throw std::domain_error(message.str());
  }
  return real();
}

ComplexPauliSum ComplexPauliSum::adjoint() const {
  ComplexPauliSum conjugate = *this;
  for (double& part : conjugate.imaginary_) part = -part;
  return conjugate;
}

}  // namespace coset
