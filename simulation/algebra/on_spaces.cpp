// Connects the algebra to Kokkos's execution spaces.

#include <coset/core/spaces.hpp>
#include <coset/simulation/algebra/conflict_kernels.hpp>
#include <coset/simulation/algebra/matrix_kernels.hpp>
#include <coset/simulation/algebra/operations.hpp>
#include <coset/simulation/algebra/pair_kernels.hpp>

namespace coset {
namespace detail {

template <class Space>
class KernelsOn final : public AlgebraKernels {
 public:
  explicit KernelsOn(const Space& space, const AlgebraOverrides& overrides = {})
      : AlgebraKernels(overrides), space_(space) {}

  bool sum_pairs(const PairJob& job, LinearHash hash, const TakePairSums& take) const override {
    return PairSummer<Space>(space_, overrides(), job, hash).run(take);
  }

  ConflictGraph conflict_graph(const PackedSum& sum, const std::vector<std::uint32_t>& order,
                               Pairing pairing) const override {
    return build_conflict_graph(space_, overrides(), sum, order, pairing);
  }

  std::vector<int> colour(const ConflictGraph& graph) const override { return colour_greedily(graph); }

 private:
  Space space_;
};

template <class Space>
std::unique_ptr<AlgebraKernels> algebra_kernels(const Space& space, const AlgebraOverrides& overrides) {
  return std::make_unique<KernelsOn<Space>>(space, overrides);
}

}  // namespace detail

using detail::KernelsOn;
using detail::pack;
using detail::unpack;

template <class Space>
PauliSum merge_terms(const Space& space, const PauliSum& sum) {
  return unpack<PauliSum>(merge_packed(KernelsOn(space), pack(sum)));
}

template <class Space>
ComplexPauliSum merge_terms(const Space& space, const ComplexPauliSum& sum) {
  return unpack<ComplexPauliSum>(merge_packed(KernelsOn(space), pack(sum)));
}

template <class Space>
ComplexPauliSum multiply(const Space& space, const ComplexPauliSum& left, const ComplexPauliSum& right) {
  return unpack<ComplexPauliSum>(multiply_packed(KernelsOn(space), pack(left), pack(right)));
}

template <class Space>
ComplexPauliSum commutator(const Space& space, const ComplexPauliSum& left, const ComplexPauliSum& right) {
  return unpack<ComplexPauliSum>(commute_packed(KernelsOn(space), pack(left), pack(right)));
}

template <class Space>
double overlap(const Space& space, const PauliSum& left, const PauliSum& right) {
  return overlap_packed(KernelsOn(space), pack(left, right), left.size()).real();
}

template <class Space>
std::complex<double> overlap(const Space& space, const ComplexPauliSum& left, const ComplexPauliSum& right) {
  return overlap_packed(KernelsOn(space), pack(left, right), left.size());
}

template <class Space>
SumNorms norms(const Space& space, const PauliSum& sum) {
  return norms_packed(KernelsOn(space), pack(sum));
}

template <class Space>
SumNorms norms(const Space& space, const ComplexPauliSum& sum) {
  return norms_packed(KernelsOn(space), pack(sum));
}

template <class Space>
std::vector<PauliSum> commuting_groups(const Space& space, const PauliSum& sum, Commutation commutation,
                                       std::optional<std::uint64_t> memory_budget) {
  return group_terms(KernelsOn(space, {.memory_budget = memory_budget}), sum, commutation);
}

template <class Space>
SparseMatrix<Space> to_sparse_matrix(const Space& space, const ComplexPauliSum& sum, std::size_t qubits) {
  detail::check_matrix_qubits(sum, qubits);
  return build_matrix(space, plan_matrix(merge_packed(KernelsOn(space), pack(sum)), qubits), qubits);
}

#define COSET_INSTANTIATE_ALGEBRA(Space)                                                               \
  template PauliSum merge_terms(const Space&, const PauliSum&);                                        \
  template ComplexPauliSum merge_terms(const Space&, const ComplexPauliSum&);                          \
  template ComplexPauliSum multiply(const Space&, const ComplexPauliSum&, const ComplexPauliSum&);     \
  template ComplexPauliSum commutator(const Space&, const ComplexPauliSum&, const ComplexPauliSum&);   \
  template double overlap(const Space&, const PauliSum&, const PauliSum&);                             \
  template std::complex<double> overlap(const Space&, const ComplexPauliSum&, const ComplexPauliSum&); \
  template SumNorms norms(const Space&, const PauliSum&);                                              \
  template SumNorms norms(const Space&, const ComplexPauliSum&);                                       \
  template std::vector<PauliSum> commuting_groups(const Space&, const PauliSum&, Commutation,          \
                                                  std::optional<std::uint64_t>);                       \
  template SparseMatrix<Space> to_sparse_matrix(const Space&, const ComplexPauliSum&, std::size_t);    \
  template std::unique_ptr<detail::AlgebraKernels> detail::algebra_kernels(const Space&,               \
                                                                           const detail::AlgebraOverrides&);

COSET_DETAIL_FOR_EACH_SPACE(COSET_INSTANTIATE_ALGEBRA)

}  // namespace coset
