#include "sum_output.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <string>

#include "number_text.hpp"

namespace coset::command {
namespace {

using Json = nlohmann::ordered_json;

std::string coefficient_text(std::complex<double> value) {
  if (value.imag() == 0) return shortest_text(value.real());
  return '(' + shortest_text(value.real()) + (value.imag() < 0 ? '-' : '+') + shortest_text(std::abs(value.imag())) +
         "j)";
}

}  // namespace

void print_terms(const ComplexPauliSum& sum) {
  if (sum.empty()) std::cout << "0 I\n";
  for (std::size_t term = 0; term < sum.size(); ++term) {
    std::cout << coefficient_text(sum.coefficient(term)) + ' ' + to_string(sum.string(term)) + '\n';
  }
}

Json json_of(const ComplexPauliSum& sum) {
  Json::array_t strings;
  Json::array_t real;
  Json::array_t imag;
  for (std::size_t term = 0; term < sum.size(); ++term) {
    strings.emplace_back(to_string(sum.string(term)));
    real.emplace_back(sum.coefficient(term).real());
    imag.emplace_back(sum.coefficient(term).imag());
  }
  return {{"strings", std::move(strings)}, {"real", std::move(real)}, {"imag", std::move(imag)}};
}

void print_matrix_market(const HostMatrix& matrix) {
  const bool is_real = std::ranges::all_of(matrix.values, [](std::complex<double> value) { return value.imag() == 0; });
  const std::size_t size = matrix.starts.size() - 1;
  std::cout << "%%MatrixMarket matrix coordinate " << (is_real ? "real" : "complex") << " general\n"
            << "% Qubit 0 is the most significant bit of an index, once 1 is subtracted.\n"
            << size << ' ' << size << ' ' << matrix.values.size() << '\n';
  for (std::size_t row = 0; row < size; ++row) {
    for (std::size_t at = matrix.starts[row]; at < matrix.starts[row + 1]; ++at) {
      const std::complex<double> value = matrix.values[at];
      std::cout << std::to_string(row + 1) + ' ' + std::to_string(matrix.columns[at] + 1) + ' ' +
                       shortest_text(value.real()) + (is_real ? "" : ' ' + shortest_text(value.imag())) + '\n';
    }
  }
}

Json json_of(const HostMatrix& matrix) {
  Json::array_t real;
  Json::array_t imag;
  for (const std::complex<double> value : matrix.values) {
    real.emplace_back(value.real());
    imag.emplace_back(value.imag());
  }
  return {{"size", matrix.starts.size() - 1},
          {"row_starts", matrix.starts},
          {"columns", matrix.columns},
          {"real", std::move(real)},
          {"imag", std::move(imag)}};
}

}  // namespace coset::command
