#include <cstddef>
#include <cstdint>
#include <string>

#include "../targets.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  coset::test::fuzz(COSET_FUZZ_TARGET, std::string(data, data + size));
  return 0;
}
