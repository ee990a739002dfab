// What the system says that the command held, against its budget.
#include "command_fixture.hpp"

namespace coset::test {
namespace {

constexpr std::uint64_t mebibyte = 1 << 20;

TEST_CASE_FIXTURE(KickedIsing, "a sum that fills the budget is written, saved and resumed within it") {
  const auto peak = [&](const std::string& observable, Words flags) {
    flags.insert(flags.end(), {"--backend", "serial", "--max-memory", "100M", "--output", "r.h5", "--json"});
    const Outcome outcome = run(observable, flags);
    CAPTURE(outcome.err);
    REQUIRE(outcome.status == 0);
    return std::pair(outcome.peak_resident_bytes, Json::parse(outcome.out).at("peak_bytes").get<std::uint64_t>());
  };
  const std::uint64_t base = peak("Z62", {}).first;
  const auto check = [&](const std::string& observable, const Words& flags) {
    const auto [resident, of_sum] = peak(observable, flags);
    CHECK(of_sum > 50 * mebibyte);
    CHECK(resident <= base + 100 * mebibyte);
  };

  SUBCASE("terms of many magnitudes") {
    const Words flags = {"--repeat", "8", "--checkpoint", "c.h5", "--checkpoint-every", "0.3", "--resume"};
    check("Z62", flags);
    REQUIRE(std::filesystem::exists(folder / "c.h5"));
    check("Z62", flags);
  }
  SUBCASE("three million terms of one magnitude") {
    circuit = "c.qasm";
    folder.write(circuit, "include \"qelib1.inc\"; qreg q[22]; t q;");
    std::string product;
    for (int qubit = 0; qubit < 20; ++qubit) product += 'X' + std::to_string(qubit) + ' ';
    check(product + "+ " + product + "Z20 + " + product + "Z21", {});
  }
}

TEST_CASE_FIXTURE(KickedIsing, "a run stops within the memory of its Slurm job") {
  const Outcome outcome =
      run("Z62", {"--repeat", "20", "--backend", "serial"}, "unset COSET_MEMORY_BUDGET; export SLURM_MEM_PER_NODE=300");
  CHECK(outcome.status == 3);
  CHECK(outcome.peak_resident_bytes < 300 * mebibyte);
}

TEST_CASE_FIXTURE(Command, "a long circuit is read and planned within the budget, or the run stops with a message") {
  constexpr std::uint64_t budget = 20 << 20;
  const std::uint64_t base = run("Z0").peak_resident_bytes;
  for (const auto& [gates, cause] : {std::pair{"100000", "with its plan"}, {"5000000", "reading 'c.qasm'"}}) {
    folder.write("c.qasm",
                 std::string("OPENQASM 3;\nqubit[2] q;\nfor int i in [1:") + gates + "] { U(0.1, 0.2, 0.3) q[0]; }");
    const Outcome outcome = run("Z0", {"--max-memory", "20M"});
    CAPTURE(outcome.err);
    CHECK(outcome.status == 3);
    CHECK(contains(outcome.err, cause));
    CHECK(!contains(outcome.err, "--cutoff"));
    CHECK(outcome.peak_resident_bytes <= base + budget + (8 << 20));
  }
}

}  // namespace
}  // namespace coset::test
