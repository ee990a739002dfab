#include "overridden.hpp"

#include <coset/core/spaces.hpp>
#include <coset/simulation/store/tiled/tiled_store.hpp>

namespace coset::test {
namespace {

template <class Space>
std::unique_ptr<detail::TermStore> make_tiled_store(const Space& space, const detail::StoreSettings& settings) {
  return std::make_unique<detail::TiledStore<Space>>(space, settings, /*portable=*/true);
}

}  // namespace

template <class Space>
detail::Backend backend_with(const Space& space, const detail::EngineOverrides& overrides) {
  detail::Backend backend = detail::backend_on(space, overrides);
  if constexpr (detail::is_host_space<Space>) {
    if (!overrides.portable) return backend;
    backend.is_tiled = true;
    backend.make_store = std::bind_front(make_tiled_store<Space>, space);
#ifdef COSET_DETAIL_HAS_MPI
    backend.make_exchange_space = [space](bool mpi_reaches_device) {
      return detail::make_exchange_space(space, {.is_staged = !mpi_reaches_device, .portable = true});
    };
#endif
  }
  return backend;
}

#define COSET_INSTANTIATE(Space) template detail::Backend backend_with(const Space&, const detail::EngineOverrides&);
COSET_DETAIL_FOR_EACH_SPACE(COSET_INSTANTIATE)

}  // namespace coset::test
