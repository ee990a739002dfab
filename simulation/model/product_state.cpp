#include <coset/simulation/product_state.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <string_view>
#include <utility>

namespace coset {
namespace {

constexpr std::string_view label_letters = "01+-rl";
constexpr std::array<BlochVector, 6> labelled{{{0, 0, 1}, {0, 0, -1}, {1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}}};

}  // namespace

ProductState::ProductState(const std::string& labels) {
  for (const char label : labels) {
    const std::size_t found = label_letters.find(label);
    if (found == std::string_view::npos) {
      throw std::invalid_argument(
          "the state must be made of 0, 1, +, -, r and l, but has another character for qubit " +
          std::to_string(size()));
    }
    qubits_.push_back(labelled[found]);
  }
}

ProductState::ProductState(std::vector<BlochVector> qubits) : qubits_(std::move(qubits)) {
  for (std::size_t qubit = 0; qubit < size(); ++qubit) {
    const auto [x, y, z] = qubits_[qubit];
    if (std::sqrt(x * x + y * y + z * z) <= 1 + 1e-8) continue;
    throw std::invalid_argument("the Bloch vector of qubit " + std::to_string(qubit) +
                                " must be finite and no longer than 1");
  }
}

std::optional<std::string> ProductState::labels() const {
  std::string text;
  for (const BlochVector& qubit : qubits_) {
    const auto position = static_cast<std::size_t>(std::ranges::find(labelled, qubit) - labelled.begin());
    if (position == labelled.size()) return std::nullopt;
    text += label_letters[position];
  }
  return text;
}

}  // namespace coset
