#include <coset/simulation/engine/stored_sum.hpp>
#include <coset/simulation/propagated_sum.hpp>

#include <utility>

namespace coset {

PropagatedSum::PropagatedSum(std::shared_ptr<const detail::StoredSum> terms) : terms_(std::move(terms)) {}

std::uint64_t PropagatedSum::size() const { return terms_ ? terms_->size() : 0; }

void PropagatedSum::for_each_chunk(const std::function<void(const PauliSum&)>& visit) const {
  if (terms_) terms_->for_each_chunk(visit);
}

PauliSum PropagatedSum::to_pauli_sum() const {
  PauliSum all;
  for_each_chunk([&](const PauliSum& chunk) {
    for (std::size_t term = 0; term < chunk.size(); ++term) all.add(chunk.string(term), chunk.coefficient(term));
  });
  return all;
}

}  // namespace coset
