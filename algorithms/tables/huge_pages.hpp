#pragma once

#include <cstddef>

namespace coset::detail::tables {

/// Asks the system to back a large block of host memory with huge pages. Filling a new column otherwise spends more
/// time in page faults than in copying.
void prefer_huge_pages(void* block, std::size_t bytes);

}  // namespace coset::detail::tables
