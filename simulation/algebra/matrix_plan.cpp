#include <coset/algorithms/host/sorted_order.hpp>
#include <coset/simulation/algebra/matrix_plan.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <stdexcept>

namespace coset::detail {
namespace {

/// Qubit 0 becomes the most significant bit.
std::uint32_t index_bits(std::uint64_t qubit_bits, std::size_t qubits) {
  std::uint32_t bits = 0;
  for_each_bit(qubit_bits, [&](int qubit) { bits |= std::uint32_t{1} << (qubits - 1 - qubit); });
  return bits;
}

/// Adds the node of a range of terms, after its children, and returns its position.
std::uint32_t add_node(MatrixPlan& plan, std::uint32_t begin, std::uint32_t end, double rows) {
  const auto terms = plan.terms.begin();
  FlipNode node{begin == end ? 0 : std::bit_floor(terms[begin].flips ^ terms[end - 1].flips), begin, end};
  if (node.bit != 0) {
    const auto is_low = [&](const MatrixTerm& term) { return (term.flips & node.bit) == 0; };
    const auto middle = static_cast<std::uint32_t>(std::partition_point(terms + begin, terms + end, is_low) - terms);
    node.low = add_node(plan, begin, middle, rows);
    node.high = add_node(plan, middle, end, rows);
  } else if (begin != end) {
    plan.least_entries += rows / (end - begin);  // a sum of n Walsh functions is not 0 on at least 1 / n of the rows
  }
  plan.nodes.push_back(node);
  return static_cast<std::uint32_t>(plan.nodes.size() - 1);
}

}  // namespace

void check_matrix_qubits(const ComplexPauliSum& sum, std::size_t qubits) {
  if (qubits > max_matrix_qubits) {
    throw std::invalid_argument(
        fmt::format("a matrix can be made for at most {} qubits, not {}", max_matrix_qubits, qubits));
  }
  if (sum.qubits() > qubits) {
    throw std::invalid_argument(
        fmt::format("the sum acts on qubit {}, but the number of qubits is {}", sum.qubits() - 1, qubits));
  }
}

MatrixPlan plan_matrix(const PackedSum& sum, std::size_t qubits) {
  MatrixPlan plan;
  for (std::size_t term = 0; term < sum.size(); ++term) {
    const BlockString string = sum.view().string(term);
    const QubitBlock block = string.first == string.last ? QubitBlock{} : *string.first;
    // Y is -iZX.
    plan.terms.push_back({index_bits(block.x, qubits), index_bits(block.z, qubits),
                          sum.coefficients[term].turned(3 * popcount(block.x & block.z))});
  }
  const auto flips_of = [&](std::size_t term) { return plan.terms[term].flips; };
  plan.terms = host::in_order(plan.terms, host::order_by_key(plan.terms.size(), flips_of));
  add_node(plan, 0, static_cast<std::uint32_t>(plan.terms.size()), std::ldexp(1, static_cast<int>(qubits)));
  return plan;
}

}  // namespace coset::detail
