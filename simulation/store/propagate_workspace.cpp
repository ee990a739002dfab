#include <coset/simulation/propagate_workspace.hpp>
#include <coset/simulation/store/memory_budget.hpp>

namespace coset {

PropagateWorkspace::PropagateWorkspace() : cache_(std::make_shared<detail::BlockCache>()) {}

std::uint64_t PropagateWorkspace::bytes() const { return cache_->bytes(); }

void PropagateWorkspace::release() { cache_->trim(0); }

}  // namespace coset
