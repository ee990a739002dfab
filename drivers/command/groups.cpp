#include "groups.hpp"

#include <coset/core/wording.hpp>

#include <nlohmann/json.hpp>

#include <iostream>
#include <memory>
#include <vector>

#include "backend.hpp"
#include "inputs.hpp"
#include "run_arguments.hpp"
#include "sum_output.hpp"

namespace coset::command {
namespace {

struct GroupsArguments {
  RunArguments common;
  Commutation commutation = Commutation::general;
};

void print_groups(GroupsArguments& arguments) {
  RunArguments& common = arguments.common;
  complete(common);
  const PauliSum hamiltonian = load_sum("the Hamiltonian", common.source, common).sum;
  const std::vector<PauliSum> groups =
      Backend(common.backend, common.threads).commuting_groups(hamiltonian, arguments.commutation);
  if (common.json) {
    nlohmann::ordered_json report;
    for (const PauliSum& group : groups) report["groups"].push_back(json_of(group));
    std::cout << report << '\n';
    return;
  }
  for (std::size_t group = 0; group < groups.size(); ++group) {
    std::cout << (group == 0 ? "" : "\n") << "# group " << group + 1 << " of " << groups.size() << ": "
              << detail::counted(groups[group].size(), "term") << '\n';
    print_terms(groups[group]);
  }
}

}  // namespace

Subcommand groups_command() {
  const auto arguments = std::make_shared<GroupsArguments>();
  std::vector<Flag> flags =
      run_flags(arguments->common, {"HAMILTONIAN", "--qubit-order", "--backend", "--threads", "--json"});
  flags.insert(flags.begin() + 1,
               {"--qubit-wise", "", "Group only terms that commute on each qubit, for one-qubit measurements",
                [arguments](const std::string& /*text*/) { arguments->commutation = Commutation::qubit_wise; }});
  return {"groups", "Split a Hamiltonian into groups of commuting terms", flags,
          [arguments] { print_groups(*arguments); }};
}

}  // namespace coset::command
