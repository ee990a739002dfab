// The members of PauliSum and ComplexPauliSum.

#include <coset/algorithms/host/sorted_order.hpp>
#include <coset/simulation/complex_pauli_sum.hpp>
#include <coset/simulation/model/metered.hpp>
#include <coset/simulation/pauli_sum.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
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

PauliSum::PauliSum(std::initializer_list<std::pair<std::string_view, double>> terms) {
  for (const auto& [text, coefficient] : terms) add(PauliString(text), coefficient);
}

PauliSum& PauliSum::add(const PauliString& string, double coefficient) { return add(string.factors(), coefficient); }

PauliSum& PauliSum::add(PauliStringView string, double coefficient) {
  for (std::size_t i = 0; i < string.size(); ++i) {
    if (string[i].pauli == Pauli::I || string[i].pauli > Pauli::Y ||
        (i > 0 && string[i - 1].qubit >= string[i].qubit)) {
      throw std::invalid_argument("a PauliStringView must hold X, Y or Z on rising qubits, and its factor on qubit " +
                                  std::to_string(string[i].qubit) + " does not");
    }
  }
  if (!std::isfinite(coefficient)) {
    throw std::invalid_argument("the coefficient of " + to_string(string) + " is not a finite number");
  }
  detail::Meter::add_input(sizeof(std::size_t) + sizeof(double) + string.size_bytes());
  if (!string.empty()) qubits_ = std::max(qubits_, std::size_t{string.back().qubit} + 1);

  // `string` may view this sum, so the old storage stays until it has been read.
  std::vector<PauliFactor> outgrown;
  if (factors_.capacity() - factors_.size() < string.size()) {
    outgrown.reserve(2 * factors_.size() + string.size());
    outgrown.assign(factors_.begin(), factors_.end());
    outgrown.swap(factors_);
  }
  for (const PauliFactor factor : string) factors_.push_back(factor);
  ends_.push_back(factors_.size());
  coefficients_.push_back(coefficient);
  return *this;
}

PauliStringView PauliSum::string(std::size_t term) const {
  const std::size_t end = ends_.at(term);
  const std::size_t begin = term == 0 ? 0 : ends_[term - 1];
  return {factors_.data() + begin, end - begin};
}

PauliSum& PauliSum::set_dropped(double l1, double l2) {
  if (!(l1 >= 0 && l2 >= 0 && std::isfinite(l1) && std::isfinite(l2))) {
    throw std::invalid_argument("the dropped norms of a sum must be finite, and 0 or more");
  }
  dropped_l1_ = l1;
  dropped_l2_ = l2;
  is_from_run_ = true;
  return *this;
}

PauliSum PauliSum::simplified() const {
  const std::vector<std::size_t> order = detail::host::order_by_words(size(), [this](std::size_t term, std::size_t at) {
    const PauliStringView factors = string(term);
    return at < factors.size() ? std::uint64_t{factors[at].qubit} << 2 | static_cast<unsigned>(factors[at].pauli) : 0;
  });

  PauliSum merged;
  if (is_from_run_) merged.set_dropped(dropped_l1_, dropped_l2_);
  for (std::size_t i = 0; i < order.size();) {
    const std::size_t first = order[i];
    double total = 0;
    for (; i < order.size() && std::ranges::equal(string(first), string(order[i])); ++i)
      total += coefficients_[order[i]];
    if (total != 0) merged.add(string(first), total);
  }
  return merged;
}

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
    throw std::domain_error(fmt::format("the sum is not real: the coefficient of {} has the imaginary part {:g}",
                                        to_string(string(term)), imaginary_[term]));
  }
  return real();
}

ComplexPauliSum ComplexPauliSum::adjoint() const {
  ComplexPauliSum conjugate = *this;
  for (double& part : conjugate.imaginary_) part = -part;
  return conjugate;
}

}  // namespace coset
