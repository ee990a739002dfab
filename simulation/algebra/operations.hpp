// The algebra's operations, for any space. The public functions pack their arguments and call these.
#pragma once

#include <coset/simulation/algebra/kernels.hpp>
#include <coset/simulation/commuting_groups.hpp>
#include <coset/simulation/sum_algebra.hpp>

namespace coset::detail {

PackedSum merge_packed(const AlgebraKernels& kernels, const PackedSum& sum);
PackedSum multiply_packed(const AlgebraKernels& kernels, const PackedSum& left, const PackedSum& right);
PackedSum commute_packed(const AlgebraKernels& kernels, const PackedSum& left, const PackedSum& right);

/// The overlap of the first `split` terms of `both` with the others.
std::complex<double> overlap_packed(const AlgebraKernels& kernels, const PackedSum& both, std::size_t split);

SumNorms norms_packed(const AlgebraKernels& kernels, const PackedSum& sum);

std::vector<PauliSum> group_terms(const AlgebraKernels& kernels, const PauliSum& sum, Commutation commutation);

}  // namespace coset::detail
