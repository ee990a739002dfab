// Device-wide selection of the k largest or smallest keys, where k is the length of the output. Among equal keys the
// earliest are taken, and the selection keeps its input order. decomposer.hpp says how keys are ordered.
//
// Arrays are contiguous views of rank 1 that `space` can access. The work is queued on `space`, and the call waits for
// it only to grow `workspace`. Nothing else is allocated.
//
// Each form throws std::invalid_argument, before it writes anything, if k exceeds the number of keys, if keys and
// values differ in length, if an output overlaps another array or the workspace, or if `options.bits` is not within the
// key.
#pragma once

#include <coset/algorithms/decomposer.hpp>
#include <coset/algorithms/detail/views.hpp>
#include <coset/algorithms/portable/radix_select.hpp>
#include <coset/algorithms/sort_options.hpp>
#include <coset/core/workspace.hpp>

#include <cstddef>

namespace coset {
namespace detail {

inline constexpr const char* top_k_name = "coset::top_k";

template <class Space, class Key, class Value, class Decomposer>
void select_rows(const Space& space, Rows<const Key, const Value> input, std::size_t count, Rows<Key, Value> output,
                 std::size_t k, Workspace<Space>& workspace, TopKOptions options, const Decomposer& decomposer) {
  require_no_longer(top_k_name, "top_keys", k, "keys", count);
  require_bits_within_key(top_k_name, options.bits, Decomposer::bits);
  if (k == 0) return;
  lay_out<portable::RadixSelect<TeamsOn<Space>, Key, Decomposer>>(space, workspace, TeamsOn<Space>{space}, count)
      .run(input, output, k, {decomposer, options.bits, !options.smallest});
}

}  // namespace detail

/// The size that a selection grows its workspace to. It does not depend on the number of keys.
template <class Key, class Space, class Decomposer = KeyTraits<Key>>
std::size_t top_k_workspace_bytes(const Space& space, const Decomposer& /*decomposer*/ = {}) {
  using Teams = detail::TeamsOn<Space>;
  return detail::layout_bytes<detail::portable::RadixSelect<Teams, Key, Decomposer>>(Teams{space}, std::size_t{0});
}

/// Fills `top_keys` with the largest of `keys`, or the smallest.
template <class Space, detail::InputArray<Space> Keys, detail::OutputArrayFor<Space, Keys> TopKeys,
          class Decomposer = KeyTraits<detail::ItemOf<Keys>>>
void top_k(const Space& space, const Keys& keys, const TopKeys& top_keys, Workspace<Space>& workspace,
           TopKOptions options = {}, const Decomposer& decomposer = {}) {
  detail::require_no_overlap(detail::top_k_name,
                             {detail::input_argument("keys", keys), detail::output_argument("top_keys", top_keys),
                              detail::workspace_argument(workspace)});
  detail::select_rows(space, detail::rows_of(keys).as_const(), keys.size(), detail::rows_of(top_keys), top_keys.size(),
                      workspace, options, decomposer);
}

/// Fills `top_keys` with the largest of `keys`, or the smallest, and `top_values` with their values.
template <class Space, detail::InputArray<Space> Keys, detail::InputArray<Space> Values,
          detail::OutputArrayFor<Space, Keys> TopKeys, detail::OutputArrayFor<Space, Values> TopValues,
          class Decomposer = KeyTraits<detail::ItemOf<Keys>>>
void top_k(const Space& space, const Keys& keys, const Values& values, const TopKeys& top_keys,
           const TopValues& top_values, Workspace<Space>& workspace, TopKOptions options = {},
           const Decomposer& decomposer = {}) {
  constexpr const char* name = detail::top_k_name;
  detail::require_length(name, "values", values.size(), "keys", keys.size());
  detail::require_length(name, "top_values", top_values.size(), "top_keys", top_keys.size());
  detail::require_no_overlap(
      name, {detail::input_argument("keys", keys), detail::input_argument("values", values),
             detail::output_argument("top_keys", top_keys), detail::output_argument("top_values", top_values),
             detail::workspace_argument(workspace)});
  detail::select_rows(space, detail::rows_of(keys, values).as_const(), keys.size(),
                      detail::rows_of(top_keys, top_values), top_keys.size(), workspace, options, decomposer);
}

}  // namespace coset
