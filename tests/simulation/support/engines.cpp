#include "engines.hpp"

#include <coset/simulation/run/echo/echo_ladder.hpp>
#include <coset/simulation/surrogate/state.hpp>

#include <support/spaces.hpp>

#include "overridden.hpp"

namespace coset::test {
namespace {

std::string describe(const detail::EngineOverrides& overrides) {
  return std::string(overrides.portable ? " portable" : " tuned") + ", room " + std::to_string(overrides.room) +
         ", window_gates " + std::to_string(overrides.window_gates) + ", instruction set " +
         std::to_string(static_cast<int>(overrides.instructions));
}

}  // namespace

std::unique_ptr<detail::TermStore> host_store(const detail::StoreSettings& settings) {
  return detail::backend_on(Kokkos::DefaultHostExecutionSpace()).make_store(settings);
}

std::vector<Engine> public_engines() {
  std::vector<Engine> engines;
  for_each_space([&]<class Space>(const Space& space) {
    engines.push_back({Space::name(), std::bind_front(coset::propagate<Space>, space),
                       std::bind_front(coset::differentiate<Space>, space), std::bind_front(coset::echo<Space>, space),
                       std::bind_front(coset::expectation_values<Space>, space),
                       std::bind_front(coset::sweep<Space>, space)});
  });
  return engines;
}

std::vector<Engine> engines_with(const detail::EngineOverrides& overrides) {
  std::vector<Engine> engines;
  for_each_space([&]<class Space>(const Space& space) {
    const detail::Backend backend = backend_with(space, overrides);
    engines.push_back({Space::name() + describe(overrides), std::bind_front(detail::run_propagation, backend),
                       std::bind_front(detail::run_gradient, backend), std::bind_front(detail::run_echo, backend)});
  });
  return engines;
}

std::vector<detail::ReplaySpace> replay_spaces() {
  std::vector<detail::ReplaySpace> spaces;
  for (const bool as_device : {false, true})
    for_each_space([&](const auto& space) { spaces.push_back(detail::replay_space_on(space, as_device)); });
  for_each_space([&](const auto& space) {
    spaces.push_back(detail::replay_space_on(space, false));
    spaces.back().least_share_of_level = 1;
  });
  return spaces;
}

std::vector<Engine> engines_for_older_processors() {
  std::vector<Engine> engines;
  for (const detail::InstructionSet instructions : {detail::InstructionSet::baseline, detail::InstructionSet::avx2}) {
    if (instructions < detail::best_instruction_set())
      engines.push_back(engines_with({.instructions = instructions}).front());
  }
  return engines;
}

std::vector<Engine> all_engines() {
  std::vector<Engine> engines = public_engines();
  for (Engine& engine : engines_with({.portable = true})) engines.push_back(std::move(engine));
  return engines;
}

std::vector<Engine> engines_under_strain() {
  std::vector<Engine> engines = all_engines();
  for (Engine& engine : engines_for_older_processors()) engines.push_back(std::move(engine));
  for (const bool portable : {false, true}) {
    for (Engine& engine : engines_with({.portable = portable, .room = 8})) engines.push_back(std::move(engine));
    engines.push_back(engines_with({.portable = portable, .window_gates = 1}).back());
    engines.push_back(engines_with({.portable = portable, .room = 50, .window_gates = 7}).back());
  }
  return engines;
}

}  // namespace coset::test
