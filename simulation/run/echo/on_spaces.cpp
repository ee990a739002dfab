// Connects `echo` to Kokkos's execution spaces.

#include <coset/core/spaces.hpp>
#include <coset/simulation/run/echo/echo_ladder.hpp>

namespace coset {

template <class Space>
EchoResult echo(const Space& space, const Circuit& circuit, const PauliSum& observable, const EchoOptions& options) {
  return detail::run_echo(detail::backend_on(space), circuit, observable, options);
}

#define COSET_INSTANTIATE_ECHO(Space) \
  template EchoResult echo(const Space&, const Circuit&, const PauliSum&, const EchoOptions&);
COSET_DETAIL_FOR_EACH_SPACE(COSET_INSTANTIATE_ECHO)

}  // namespace coset
