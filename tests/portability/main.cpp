// The portability run: the same cases on every back end that is built, with a digest of all the bits of each result.
#include <iomanip>
#include <iostream>
#include <sstream>

#include "../support/kokkos_session.hpp"
#include "cases.hpp"

namespace coset::test {
namespace {

constexpr int column_width = 18;
constexpr int nothing_to_compare = 77;

std::string in_hex(const Digest& digest) {
  std::ostringstream text;
  text << std::hex << std::setfill('0') << std::setw(16) << digest.hash();
  return text.str();
}

/// Prints one row, and returns whether all back ends agree in it.
bool compare_case(const std::vector<BackendResults>& backends, std::size_t index) {
  const CaseResult& first = backends.front().cases[index];
  std::cout << std::left << std::setw(column_width) << first.name << std::right << std::setw(9) << first.digest.words();
  bool agree = true;
  for (const BackendResults& backend : backends) {
    std::cout << std::setw(column_width) << in_hex(backend.cases[index].digest);
    agree = agree && backend.cases[index].digest == first.digest;
  }
  std::cout << (agree ? "\n" : "  DIFFERENT\n");
  return agree;
}

int compare_backends() {
  const std::vector<BackendResults> backends = run_on_every_backend();
  std::cout << "Kokkos " << kokkos_version() << "\n\n";
  std::cout << std::left << std::setw(column_width) << "case" << std::right << std::setw(9) << "numbers";
  for (const BackendResults& backend : backends) std::cout << std::setw(column_width) << backend.name;
  std::cout << '\n';

  const std::vector<CaseResult>& cases = backends.front().cases;
  Digest whole;
  std::size_t failures = 0;
  for (std::size_t index = 0; index < cases.size(); ++index) {
    whole.add(cases[index].digest.hash());
    if (!compare_case(backends, index)) ++failures;
  }
  if (failures > 0) {
    std::cout << "\nThe back ends differ in " << failures << " of " << cases.size() << " cases.\n";
    return 1;
  }
  std::cout << (backends.size() > 1 ? "\nThe back ends agree in every bit." : "\nOnly one back end is built.")
            << " Another build should give the same digest: " << in_hex(whole) << '\n';
  return backends.size() > 1 ? 0 : nothing_to_compare;
}

}  // namespace
}  // namespace coset::test

int main() { return coset::test::run_with_kokkos(coset::test::compare_backends); }
