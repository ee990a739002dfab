#include "backends.hpp"

#include <coset/algorithms/group_by.hpp>
#include <coset/io/table_file.hpp>

#include "support/spaces.hpp"
#include "transfer.hpp"

namespace coset::test {
namespace {

template <class Space>
Backend backend_of(const Space& space) {
  const auto group = [space](const PlainTable& plain, const GroupByCall& call) {
    Table<Space> table = to_table(space, plain);
    if (call.hidden_rows) table = hide_rows(space, table, *call.hidden_rows);
    Workspace<Space> workspace;
    const Table<Space> result = group_by(space, table, call.keys, call.aggregates, workspace, call.options);
    return GroupByOutcome{to_plain(space, result), result.capacity(), workspace.bytes()};
  };
  const auto write = [space](const std::filesystem::path& file, const PlainTable& plain, std::uint64_t rows) {
    write_table(space, file, hide_rows(space, to_table(space, plain), rows));
  };
  const auto read = [space](const std::filesystem::path& file) { return to_plain(space, read_table(space, file)); };
  return {Space::name(), detail::is_host_space<Space>, group, write, read};
}

}  // namespace

std::vector<Backend> backends() {
  std::vector<Backend> all;
  for_each_space([&](const auto& space) { all.push_back(backend_of(space)); });
  return all;
}

}  // namespace coset::test
