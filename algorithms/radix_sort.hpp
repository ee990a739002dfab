// The device-wide radix sort. decomposer.hpp says how keys are ordered.
//
// Every form is stable in both directions. Arrays are contiguous views of rank 1, of any trivially copyable type, that
// `space` can access. The work is queued on `space`, and the call waits for it only to grow `workspace`, or for the one
// read-back of `options.inspect_keys`. Nothing else is allocated.
//
// Each throws std::invalid_argument, before it writes anything, if lengths differ, if arrays overlap each other or the
// workspace, or if `options.bits` is not a range within the key.
#pragma once

#include <coset/algorithms/decomposer.hpp>
#include <coset/algorithms/detail/views.hpp>
#include <coset/algorithms/dispatch/sorter.hpp>
#include <coset/algorithms/sort_options.hpp>
#include <coset/core/workspace.hpp>

#include <cstddef>

namespace coset {
namespace detail {

template <class Space, class Key, class Value, class Decomposer>
void sort_rows(const char* name, const Space& space, Rows<const Key, const Value> input, Rows<Key, Value> output,
               std::size_t count, Workspace<Space>& workspace, SortOptions options, const Decomposer& decomposer) {
  require_bits_within_key(name, options.bits, Decomposer::bits);
  if (count == 0) return;
  lay_out<Sorter<Space, Key, Value, Decomposer>>(space, workspace, space, count, options.inspect_keys)
      .run({input, output, count, {decomposer, options.bits, options.descending}});
}

}  // namespace detail

/// The size that a sort of `count` keys grows its workspace to, in place or not. `Value` is void for keys alone.
template <class Key, class Value = void, class Space, class Decomposer = KeyTraits<Key>>
std::size_t radix_sort_workspace_bytes(const Space& space, std::size_t count, SortOptions options = {},
                                       const Decomposer& /*decomposer*/ = {}) {
  using Sorter = detail::Sorter<Space, Key, detail::ValueOrNone<Value>, Decomposer>;
  return count == 0 ? 0 : detail::layout_bytes<Sorter>(space, count, options.inspect_keys);
}

/// Sorts `keys`.
template <class Space, detail::OutputArray<Space> Keys, class Decomposer = KeyTraits<detail::ItemOf<Keys>>>
void radix_sort(const Space& space, const Keys& keys, Workspace<Space>& workspace, SortOptions options = {},
                const Decomposer& decomposer = {}) {
  constexpr const char* name = "coset::radix_sort";
  detail::require_no_overlap(name, {detail::output_argument("keys", keys), detail::workspace_argument(workspace)});
  const auto rows = detail::rows_of(keys);
  detail::sort_rows(name, space, rows.as_const(), rows, keys.size(), workspace, options, decomposer);
}

/// Sorts `keys`, and moves `values` with them.
template <class Space, detail::OutputArray<Space> Keys, detail::OutputArray<Space> Values,
          class Decomposer = KeyTraits<detail::ItemOf<Keys>>>
void radix_sort(const Space& space, const Keys& keys, const Values& values, Workspace<Space>& workspace,
                SortOptions options = {}, const Decomposer& decomposer = {}) {
  constexpr const char* name = "coset::radix_sort";
  detail::require_length(name, "values", values.size(), "keys", keys.size());
  detail::require_no_overlap(name, {detail::output_argument("keys", keys), detail::output_argument("values", values),
                                    detail::workspace_argument(workspace)});
  const auto rows = detail::rows_of(keys, values);
  detail::sort_rows(name, space, rows.as_const(), rows, keys.size(), workspace, options, decomposer);
}

/// Writes `keys`, sorted, to `sorted_keys`.
template <class Space, detail::InputArray<Space> Keys, detail::OutputArrayFor<Space, Keys> SortedKeys,
          class Decomposer = KeyTraits<detail::ItemOf<Keys>>>
void radix_sort_copy(const Space& space, const Keys& keys, const SortedKeys& sorted_keys, Workspace<Space>& workspace,
                     SortOptions options = {}, const Decomposer& decomposer = {}) {
  constexpr const char* name = "coset::radix_sort_copy";
  detail::require_length(name, "sorted_keys", sorted_keys.size(), "keys", keys.size());
  detail::require_no_overlap(name,
                             {detail::input_argument("keys", keys), detail::output_argument("sorted_keys", sorted_keys),
                              detail::workspace_argument(workspace)});
  detail::sort_rows(name, space, detail::rows_of(keys).as_const(), detail::rows_of(sorted_keys), keys.size(), workspace,
                    options, decomposer);
}

/// Writes `keys`, sorted, to `sorted_keys`, and `values` in the same order to `sorted_values`.
template <class Space, detail::InputArray<Space> Keys, detail::InputArray<Space> Values,
          detail::OutputArrayFor<Space, Keys> SortedKeys, detail::OutputArrayFor<Space, Values> SortedValues,
          class Decomposer = KeyTraits<detail::ItemOf<Keys>>>
void radix_sort_copy(const Space& space, const Keys& keys, const Values& values, const SortedKeys& sorted_keys,
                     const SortedValues& sorted_values, Workspace<Space>& workspace, SortOptions options = {},
                     const Decomposer& decomposer = {}) {
  constexpr const char* name = "coset::radix_sort_copy";
  detail::require_length(name, "values", values.size(), "keys", keys.size());
  detail::require_length(name, "sorted_keys", sorted_keys.size(), "keys", keys.size());
  detail::require_length(name, "sorted_values", sorted_values.size(), "keys", keys.size());
  detail::require_no_overlap(
      name, {detail::input_argument("keys", keys), detail::input_argument("values", values),
             detail::output_argument("sorted_keys", sorted_keys),
             detail::output_argument("sorted_values", sorted_values), detail::workspace_argument(workspace)});
  detail::sort_rows(name, space, detail::rows_of(keys, values).as_const(), detail::rows_of(sorted_keys, sorted_values),
                    keys.size(), workspace, options, decomposer);
}

}  // namespace coset
