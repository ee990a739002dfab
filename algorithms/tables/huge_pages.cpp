#include <coset/algorithms/tables/huge_pages.hpp>

#include <sys/mman.h>

#include <memory>

namespace coset::detail::tables {

void prefer_huge_pages([[maybe_unused]] void* block, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  if (bytes < 4 * huge_page || std::align(huge_page, huge_page, block, bytes) == nullptr) return;
  madvise(block, bytes / huge_page * huge_page, MADV_HUGEPAGE);
#endif
}

}  // namespace coset::detail::tables
