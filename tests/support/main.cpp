// The main function of every test program.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include "kokkos_session.hpp"
#include "shared_folder.hpp"

namespace {

constexpr int skipped_status = 77;
int assertions = 0;

class AssertionCounter : public doctest::IReporter {
 public:
  explicit AssertionCounter(const doctest::ContextOptions& /*options*/) {}

  void test_run_end(const doctest::TestRunStats& stats) override { assertions = stats.numAsserts; }

  void report_query(const doctest::QueryData& /*query*/) override {}
  void test_run_start() override {}
  void test_case_start(const doctest::TestCaseData& /*test*/) override {}
  void test_case_reenter(const doctest::TestCaseData& /*test*/) override {}
  void test_case_end(const doctest::CurrentTestCaseStats& /*stats*/) override {}
  void test_case_exception(const doctest::TestCaseException& /*exception*/) override {}
  void subcase_start(const doctest::SubcaseSignature& /*subcase*/) override {}
  void subcase_end() override {}
  void log_assert(const doctest::AssertData& /*assertion*/) override {}
  void log_message(const doctest::MessageData& /*message*/) override {}
  void test_case_skipped(const doctest::TestCaseData& /*test*/) override {}
};

}  // namespace

int main(int argc, char** argv) {
  doctest::registerReporter<AssertionCounter>("assertion-counter", 1, /*isReporter=*/false);
  doctest::Context context(argc, argv);
  const int status = coset::test::run_with_kokkos([&] { return context.run(); });
  return status == 0 && assertions == 0 && coset::test::shared_file_was_missing() ? skipped_status : status;
}
