// Cases for main.cpp to judge. CMakeLists.txt runs some at a time, and expects an exit status of each choice.
#include <doctest/doctest.h>

#include "shared_folder.hpp"

namespace coset::test {
namespace {

TEST_CASE("passes") { CHECK(shared_file("/").has_value()); }
TEST_CASE("fails" * doctest::skip()) { FAIL("as it should"); }
TEST_CASE("asserts nothing" * doctest::skip()) {}
TEST_CASE("lacks its data" * doctest::skip()) { shared_file("no such file"); }

}  // namespace
}  // namespace coset::test
