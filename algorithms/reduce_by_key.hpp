#pragma once

#include <coset/algorithms/decomposer.hpp>
#include <coset/algorithms/detail/views.hpp>
#include <coset/algorithms/dispatch/run_reducer.hpp>
#include <coset/algorithms/team.hpp>
#include <coset/core/workspace.hpp>

#include <cstddef>
#include <cstdint>

namespace coset {

/// The size that a reduction to values of type `Result` grows its workspace to. It does not depend on the number of
/// keys.
template <class Result, class Space>
std::size_t reduce_by_key_workspace_bytes(const Space& space) {
  return detail::layout_bytes<detail::RunReducer<Space, Result>>(space, std::size_t{0});
}

/// For each run of equal neighbouring keys, writes its first key to `run_keys` and its values, combined in order, to
/// `run_values`. Keys are equal if a radix sort would call them so.
///
/// `run_count` is a view of one std::uint64_t, of rank 0, and receives the number of runs. Runs for which the outputs
/// have no room are counted but not written.
///
/// Values are converted to the item type of `run_values` before they are combined. `op(a, b)` must be associative, and
/// need not commute. On one back end the result is the same bit for bit from run to run, on any number of threads.
///
/// The work is queued on `space`, and the call waits for it only to grow `workspace`. Throws std::invalid_argument,
/// before it writes anything, if `keys` and `values` differ in length, or `run_keys` and `run_values` do, if
/// `run_count` is not allocated, or if an output overlaps another array or the workspace.
template <class Space, detail::InputArray<Space> Keys, detail::InputArray<Space> Values,
          detail::OutputArrayFor<Space, Keys> RunKeys, detail::OutputArray<Space> RunValues,
          detail::OutputCount<Space> RunCount, class Op = Sum, class Decomposer = KeyTraits<detail::ItemOf<Keys>>>
void reduce_by_key(const Space& space, const Keys& keys, const Values& values, const RunKeys& run_keys,
                   const RunValues& run_values, const RunCount& run_count, Workspace<Space>& workspace,
                   const Op& op = {}, const Decomposer& decomposer = {}) {
  constexpr const char* name = "coset::reduce_by_key";
  detail::require_length(name, "values", values.size(), "keys", keys.size());
  detail::require_length(name, "run_values", run_values.size(), "run_keys", run_keys.size());
  detail::require_allocated(name, "run_count", run_count.data());
  detail::require_no_overlap(
      name, {detail::input_argument("keys", keys), detail::input_argument("values", values),
             detail::output_argument("run_keys", run_keys), detail::output_argument("run_values", run_values),
             detail::output_argument("run_count", run_count), detail::workspace_argument(workspace)});
  using Key = detail::ItemOf<Keys>;
  using Result = detail::ItemOf<RunValues>;
  const detail::RunJob<Key, detail::ItemOf<Values>, Result, Op, detail::KeyOrder<Key, Decomposer>> job{
      keys.data(), values.data(),          run_keys.data(), run_values.data(), run_keys.size(), run_count.data(),
      op,          {decomposer, {}, false}};
  detail::lay_out<detail::RunReducer<Space, Result>>(space, workspace, space, keys.size()).run(job);
}

}  // namespace coset
