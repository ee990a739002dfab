// The algebra's operations, and the interface through which they reach an execution space without including Kokkos. The
// public functions in on_spaces.cpp pack their arguments and call these.
#pragma once

#include <coset/core/free_memory.hpp>
#include <coset/simulation/algebra/packed_sum.hpp>
#include <coset/simulation/commuting_groups.hpp>
#include <coset/simulation/sum_algebra.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace coset::detail {

/// Limits the bytes that an operation takes from one memory to a budget, or else to 80% of what is free.
class Allowance {
 public:
  explicit Allowance(
      std::optional<std::uint64_t> budget, std::function<std::uint64_t()> free_bytes = [] { return free_host_bytes(); })
      : bytes_(budget), free_bytes_(std::move(free_bytes)) {}

  /// Throws std::length_error if `bytes` is over the limit. `what` is the subject of the message.
  void require(double bytes, const std::string& what);

 private:
  std::optional<std::uint64_t> bytes_;
  std::function<std::uint64_t()> free_bytes_;
};

/// Tests set these to reach rare paths with small sums.
struct AlgebraOverrides {
  std::optional<std::size_t> pairs_at_once = {};
  std::optional<std::uint64_t> memory_budget = {};
  std::uint64_t first_hash_mask = ~std::uint64_t{0};
};

/// Multiplies pairs of terms, one of `left` and one of `right`, and sums the products that have the same string.
struct PairJob {
  const PackedSum& left;
  const PackedSum& right;
  Pairing pairing = Pairing::all;
  /// If set, the terms of `left` before this one and the rest are summed apart. A string then gets the conjugate of
  /// its first sum times its second.
  std::optional<std::uint32_t> overlap_split = {};
};

/// The coefficient of one string, and the first pair that gives the string.
struct PairSum {
  std::uint32_t left;
  std::uint32_t right;
  ComplexParts coefficient;
};

/// Receives some of the strings of a job. They are the fraction `share` of all, if the hash spreads them evenly.
using TakePairSums = std::function<void(std::span<const PairSum> sums, double share)>;

/// A graph in compressed rows, in which a vertex lists only the neighbours that come before it.
struct ConflictGraph {
  std::vector<std::size_t> starts;
  std::vector<int> neighbours;
};

class AlgebraKernels {
 public:
  explicit AlgebraKernels(const AlgebraOverrides& overrides) : overrides_(overrides) {}
  virtual ~AlgebraKernels() = default;

  const AlgebraOverrides& overrides() const { return overrides_; }

  /// Hands each string of the job to `take` once. Gives up and returns false if two strings have the same hash.
  virtual bool sum_pairs(const PairJob& job, LinearHash hash, const TakePairSums& take) const = 0;

  /// Builds the graph that joins the terms that pair. Vertex v is the term `order[v]`.
  virtual ConflictGraph conflict_graph(const PackedSum& sum, const std::vector<std::uint32_t>& order,
                                       Pairing pairing) const = 0;

  /// Gives each vertex in turn the least colour, from 1, that no neighbour has.
  virtual std::vector<int> colour(const ConflictGraph& graph) const = 0;

 private:
  AlgebraOverrides overrides_;
};

template <class Space>
std::unique_ptr<AlgebraKernels> algebra_kernels(const Space& space, const AlgebraOverrides& overrides = {});

/// Implements AlgebraKernels::colour for every space, with Kokkos Kernels. It makes a copy of the graph.
std::vector<int> colour_greedily(const ConflictGraph& graph);

PackedSum merge_packed(const AlgebraKernels& kernels, const PackedSum& sum);
PackedSum multiply_packed(const AlgebraKernels& kernels, const PackedSum& left, const PackedSum& right);
PackedSum commute_packed(const AlgebraKernels& kernels, const PackedSum& left, const PackedSum& right);

/// The overlap of the first `split` terms of `both` with the others.
std::complex<double> overlap_packed(const AlgebraKernels& kernels, const PackedSum& both, std::size_t split);

SumNorms norms_packed(const AlgebraKernels& kernels, const PackedSum& sum);

std::vector<PauliSum> group_terms(const AlgebraKernels& kernels, const PauliSum& sum, Commutation commutation);

}  // namespace coset::detail
