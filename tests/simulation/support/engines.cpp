#include "engines.hpp"

#include <support/spaces.hpp>

namespace coset::test {
namespace {

std::string describe(const detail::EngineOverrides& overrides) {
  return std::string(overrides.portable ? " portable" : " tuned") + ", room " + std::to_string(overrides.room) +
         ", window_gates " + std::to_string(overrides.window_gates);
}

}  // namespace

std::vector<Engine> public_engines() {
  std::vector<Engine> engines;
  for_each_space([&]<class Space>(const Space& space) {
    const auto run = [space](const Circuit& circuit, const PauliSum& observable, const PropagateOptions& options) {
      return coset::propagate(space, circuit, observable, options);
    };
    engines.push_back({Space::name(), run});
  });
  return engines;
}

std::vector<Engine> engines_with(const detail::EngineOverrides& overrides) {
  std::vector<Engine> engines;
  for_each_space([&]<class Space>(const Space& space) {
    const auto run = [=](const Circuit& circuit, const PauliSum& observable, const PropagateOptions& options) {
      return detail::propagate(space, circuit, observable, options, overrides);
    };
    engines.push_back({Space::name() + describe(overrides), run});
  });
  return engines;
}

std::vector<Engine> all_engines() {
  std::vector<Engine> engines = public_engines();
  for (Engine& engine : engines_with({.portable = true})) engines.push_back(std::move(engine));
  return engines;
}

}  // namespace coset::test
