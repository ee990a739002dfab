#include <coset/simulation/engine/block_cache.hpp>
#include <coset/simulation/propagate_workspace.hpp>

namespace coset {

PropagateWorkspace::PropagateWorkspace() : cache_(std::make_shared<detail::BlockCache>()) {}

std::uint64_t PropagateWorkspace::bytes() const { return cache_->bytes(); }

void PropagateWorkspace::release() { cache_->trim(0); }

}  // namespace coset
