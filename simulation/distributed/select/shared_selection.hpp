#pragma once

#include <coset/simulation/comm/ranks.hpp>
#include <coset/simulation/store/row_port.hpp>

namespace coset::detail {

/// TermStore::find_priority for the terms of all ranks. No term moves: the ranks add up counts, one digit of the answer
/// at a time. What it returns need not be a term's, but parts the terms in the same place and has the same exponent.
/// With `is_rough` it stops at two digits, and fewer than `above` terms may then be above it.
Priority find_shared_priority(const Ranks& ranks, RowPort& port, std::uint64_t above, std::span<const Word> tie_hash,
                              bool is_rough);

}  // namespace coset::detail
