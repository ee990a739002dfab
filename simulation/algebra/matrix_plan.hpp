// A sum arranged so that a kernel can write any row of its matrix.
#pragma once

#include <coset/simulation/algebra/fixed_point_sum.hpp>
#include <coset/simulation/algebra/packed_sum.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace coset::detail {

/// Columns are numbered by `int`.
inline constexpr std::size_t max_matrix_qubits = 30;

/// A string's entry in row r lies in column r ^ flips. It is `value`, negated if r & signs has an odd number of bits.
struct MatrixTerm {
  std::uint32_t flips;
  std::uint32_t signs;
  ComplexParts value;
};

/// A node of a binary trie over `flips`. A leaf is the terms that share a column in every row.
struct FlipNode {
  std::uint32_t bit;  ///< the highest in which the node's terms differ, as a mask; 0 in a leaf
  /// These are the children in which that bit is clear and set. In a leaf, they are its first term and its end.
  std::uint32_t low;
  std::uint32_t high;
};

struct MatrixPlan {
  std::vector<MatrixTerm> terms;
  std::vector<FlipNode> nodes;  ///< the root is the last
  double least_entries = 0;     ///< a lower bound on the entries of the matrix
};

/// Throws std::invalid_argument as `to_sparse_matrix` does.
void check_matrix_qubits(const ComplexPauliSum& sum, std::size_t qubits);

/// Requires distinct strings, and no coefficient of 0.
MatrixPlan plan_matrix(const PackedSum& sum, std::size_t qubits);

/// The arrays of a MatrixPlan, in any memory.
struct MatrixRows {
  const MatrixTerm* terms;
  const FlipNode* nodes;
  std::uint32_t root;

  /// Calls `visit(column, value)` for each entry of `row` that is not 0, by rising column.
  template <class Visit>
  COSET_INLINE void for_each_entry(std::uint32_t row, Visit&& visit) const {
    std::uint32_t pending[max_matrix_qubits + 1] = {root};
    for (int count = 1; count > 0;) {
      const FlipNode node = nodes[pending[--count]];
      if (node.bit != 0) {
        const bool is_flipped = (row & node.bit) != 0;
        pending[count++] = is_flipped ? node.low : node.high;
        pending[count++] = is_flipped ? node.high : node.low;
        continue;
      }
      const ComplexParts value = fixed_point_sum(node.low, node.high, [&](std::size_t term) {
        return terms[term].value.turned(parity(row & terms[term].signs) ? 2 : 0);
      });
      if (!value.is_zero()) visit(row ^ terms[node.low].flips, value);
    }
  }
};

}  // namespace coset::detail
