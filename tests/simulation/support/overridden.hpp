#pragma once

#include <coset/simulation/run/calls.hpp>

namespace coset::test {

/// The library's back end with some overrides. With `portable`, a host space gets the tiled store of the GPUs, which
/// the library compiles for them alone.
template <class Space>
detail::Backend backend_with(const Space& space, const detail::EngineOverrides& overrides);

}  // namespace coset::test
