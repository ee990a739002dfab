#pragma once

#include <coset/simulation/store/host/workers.hpp>
#include <coset/simulation/store/row_port.hpp>
#include <coset/simulation/store/term_store.hpp>

#include <memory>
#include <vector>

namespace coset::detail {

/// The port of a host store, given its parts. Rows that are set aside lie in the workers' bins.
std::unique_ptr<RowPort> make_host_port(const TermStore& store, std::vector<PageGroup>& groups, Workers& workers,
                                        const PagePool& pool, InstructionSet instructions);

}  // namespace coset::detail
