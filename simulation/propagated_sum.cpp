#include <coset/simulation/engine/exact_sum.hpp>
#include <coset/simulation/engine/stored_sum.hpp>
#include <coset/simulation/propagated_sum.hpp>

#include <cmath>
#include <utility>

namespace coset {

PropagatedSum detail::as_propagated_sum(std::shared_ptr<const StoredSum> terms) {
  PropagatedSum sum;
  sum.terms_ = std::move(terms);
  return sum;
}

const detail::StoredSum* detail::stored_sum_of(const PropagatedSum& sum) { return sum.terms_.get(); }

std::uint64_t PropagatedSum::size() const { return terms_ ? terms_->size() : 0; }

double PropagatedSum::l2_norm() const { return terms_ ? terms_->l2_norm() : 0; }

double PropagatedSum::expectation(const ProductState& state) const { return terms_ ? terms_->expectation(state) : 0; }

std::vector<double> PropagatedSum::overlaps(const PauliSum& strings) const {
  return terms_ ? terms_->overlaps(strings) : std::vector<double>(strings.size());
}

double PropagatedSum::overlap(const PauliSum& other) const {
  detail::ExactSum sum;
  for (const double share : overlaps(other)) {
    if (!std::isfinite(share)) return share;
    sum.add(share);
  }
  return sum.rounded();
}

void PropagatedSum::for_each_chunk(const std::function<void(const PauliSum&)>& visit) const {
  if (terms_) terms_->for_each_chunk(visit);
}

void PropagatedSum::for_each_own_chunk(const std::function<void(const PauliSum&)>& visit) const {
  if (terms_) terms_->for_each_own_chunk(visit);
}

PauliSum PropagatedSum::to_pauli_sum() const {
  PauliSum all;
  for_each_chunk([&](const PauliSum& chunk) {
    for (std::size_t term = 0; term < chunk.size(); ++term) all.add(chunk.string(term), chunk.coefficient(term));
  });
  return all;
}

}  // namespace coset
