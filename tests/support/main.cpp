// The main function of every test program. A test that checks nothing does not pass.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdlib>
#include <iostream>

#include "kokkos_session.hpp"
#include "skip.hpp"

namespace {

constexpr int skipped_status = 77;
bool has_checked_nothing = false;

/// Finds the test cases that neither assert nor skip, and a filter that leaves no case.
class EmptinessCheck : public doctest::IReporter {
 public:
  explicit EmptinessCheck(const doctest::ContextOptions& /*options*/) {}

  void test_case_start(const doctest::TestCaseData& test) override {
    name_ = test.m_name;
    skips_before_ = coset::test::skips_so_far();
  }

  void test_case_end(const doctest::CurrentTestCaseStats& stats) override {
    if (stats.numAssertsCurrentTest > 0 || stats.failure_flags != 0 || coset::test::skips_so_far() > skips_before_)
      return;
    std::cout << "FAILED: '" << name_ << "' asserted nothing\n";
    has_checked_nothing = true;
  }

  void test_run_end(const doctest::TestRunStats& stats) override {
    if (stats.numTestCasesPassingFilters > 0) return;
    std::cout << "FAILED: no test case was run\n";
    has_checked_nothing = true;
  }

  void report_query(const doctest::QueryData& /*query*/) override {}
  void test_run_start() override {}
  void test_case_reenter(const doctest::TestCaseData& /*test*/) override {}
  void test_case_exception(const doctest::TestCaseException& /*exception*/) override {}
  void subcase_start(const doctest::SubcaseSignature& /*subcase*/) override {}
  void subcase_end() override {}
  void log_assert(const doctest::AssertData& /*assertion*/) override {}
  void log_message(const doctest::MessageData& /*message*/) override {}
  void test_case_skipped(const doctest::TestCaseData& /*test*/) override {}

 private:
  const char* name_ = "";
  int skips_before_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
  doctest::registerReporter<EmptinessCheck>("emptiness-check", 1, /*isReporter=*/false);
  doctest::Context context(argc, argv);
  const int status = coset::test::run_with_kokkos([&] { return context.run(); });
  if (status != 0 || has_checked_nothing) return EXIT_FAILURE;
  return coset::test::skips_so_far() > 0 ? skipped_status : EXIT_SUCCESS;
}
