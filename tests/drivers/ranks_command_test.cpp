// The command under an MPI launcher.
#include <coset/io/result_file.hpp>

#include <sys/stat.h>

#include <csignal>
#include <fstream>

#include "command_fixture.hpp"

namespace coset::test {
namespace {

/// A `setup` that starts the command on some ranks. Each runs `script` first, in a shell that then becomes the command.
std::string on_ranks(int ranks, const std::string& script = ":") {
  return "launcher() { exec " COSET_MPIEXEC " " + std::to_string(ranks) + " sh -c 'rank=${PMIX_RANK:-$PMI_RANK}; " +
         script + "; exec \"$@\"' sh \"$@\"; }";
}

std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

TEST_CASE_FIXTURE(KickedIsing, "many ranks print one report and write the file of one rank") {
  const Json alone = report("Z62", {"--repeat", "5", "--cutoff", "1e-3", "--output", "alone.h5"});
  CHECK(alone.at("exchange").at("bytes_sent") == 0);
  for (const auto& [ranks, way] : {std::pair(3, "auto"), std::pair(2, "export")}) {
    const Outcome outcome = run(
        "Z62",
        {"--repeat", "5", "--cutoff", "1e-3", "--output", "shared.h5", "--exchange", way, "--no-premerge", "--json"},
        on_ranks(ranks));
    CAPTURE(outcome.err);
    REQUIRE(outcome.status == 0);
    const Json shared = Json::parse(outcome.out);
    for (const char* field : {"value", "terms", "dropped_l1", "dropped_l2"}) CHECK(shared.at(field) == alone.at(field));
    const Json& exchange = shared.at("exchange");
    CHECK(exchange.at("ranks") == ranks);
    CHECK(exchange.at("bytes_sent") > exchange.at("rows_sent"));
    CHECK(exchange.at("rounds") > 0);
    CHECK(exchange.at("waiting_seconds") >= 0);
    CHECK(exchange.at("rows_premerged") == 0);
    CHECK((exchange.at("rows_exported") > 0) == (ranks == 2));
    CHECK(read_result(folder / "shared.h5").sum == read_result(folder / "alone.h5").sum);
  }
  check_refused(run("Z62", {"--exchange", "both"}), 2, "--exchange must be auto, regroup or export");
}

TEST_CASE_FIXTURE(KickedIsing, "many ranks climb the ladder of one rank, and agree when its time is up") {
  subcommand = "converge";
  const auto on_two = [&](Words flags) {
    flags.emplace_back("--json");
    const Outcome outcome = run("Z62", flags, on_ranks(2));
    CAPTURE(outcome.err);
    REQUIRE(outcome.status == 0);
    return Json::parse(outcome.out);
  };
  const Words flags = {"--repeat=5", "--tolerance=0.05", "--max-seconds=1000"};
  const Json alone = report("Z62", flags);
  const Json shared = on_two(flags);
  for (const char* field : {"value", "uncertainty", "cutoff", "rule"}) CHECK(shared.at(field) == alone.at(field));
  // This run takes little memory and a very long time.
  CHECK(on_two({"--repeat=1000000", "--cutoffs=0", "--max-weight=3", "--max-seconds=0"}).at("ended_by") == "time");
}

TEST_CASE_FIXTURE(Command, "a file that one rank cannot read ends all with one message") {
  folder.write("elsewhere/empty", "");
  const Outcome outcome = run("Z0", {}, on_ranks(3, "[ $rank != 1 ] || cd elsewhere"));
  CAPTURE(outcome.err);
  CHECK(outcome.status == 1);
  CHECK(occurrences(outcome.err, "c.qasm") == 1);
  CHECK(contains(outcome.err, "coset: on rank 1: c.qasm: "));
}

TEST_CASE_FIXTURE(Command, "a signal to one rank saves the run of all") {
  const std::string unbroken = run("Z0", {"--repeat", "3", "--json"}).out;
  folder.write("held/empty", "");
  REQUIRE(::mkfifo((folder / "held/c.qasm").c_str(), 0600) == 0);
  const std::string checkpoint = folder / "c.h5";
  for (const int signal : {SIGUSR1, SIGTERM}) {
    const Outcome outcome = run_coset(
        folder, {"run", "c.qasm", "--observable", "Z0", "--repeat", "3", "--checkpoint", checkpoint, "--resume"},
        on_ranks(2, "[ $rank = 0 ] || { echo $$ >process; cd held; }"), [&](int /*launcher*/) {
          std::ofstream pipe(folder / "held/c.qasm");  // opens once rank 1 has started to read
          ::kill(std::stoi(folder.read("process")), signal);
          pipe << folder.read("c.qasm");
        });
    CAPTURE(outcome.err);
    CHECK(outcome.status == (signal == SIGUSR1 ? 0 : 4));
    CHECK(occurrences(outcome.err, "saved to " + checkpoint + " in step 1, with 1 term") == 1);
  }
  const Outcome resumed = run("Z0", {"--repeat", "3", "--checkpoint", "c.h5", "--resume", "--json"});
  CHECK(contains(resumed.err, "resumed from c.h5"));
  CHECK(Json::parse(resumed.out).at("value") == Json::parse(unbroken).at("value"));
}

TEST_CASE_FIXTURE(Command, "many ranks hold a checkpoint against many others, and keep a user's file") {
  const Words job = {"run",          circuit, "--observable",       "Z0", "--repeat", "1000000000",
                     "--checkpoint", "c.h5",  "--checkpoint-every", "0",  "--resume", "--json"};
  run_coset(folder, job, on_ranks(2, "[ $rank != 0 ] || echo $$ >process"), [&](int /*launcher*/) {
    CHECK(appears(folder / "c.h5"));
    const Outcome second = run("Z1", {"--checkpoint", "c.h5", "--resume"}, on_ranks(2));
    CHECK(second.status == 1);
    CHECK(occurrences(second.err, "c.h5: cannot be written: it is in use by another run") == 1);
    ::kill(std::stoi(folder.read("process")), SIGKILL);
  });
  std::filesystem::remove(folder / "c.h5");
  CHECK(run("Z0", {"--checkpoint", "c.h5"}, on_ranks(2)).status == 0);
  check_refused(run("Z0", {"--output", "process"}, on_ranks(2)), 1, "is not a result file");
}

TEST_CASE_FIXTURE(Command, "a rank that mpirun has bound to one core says how to get all") {
  const auto heading = [](const Outcome& outcome) { return outcome.out.substr(0, outcome.out.find("step")); };
  const Outcome alone = run("Z0");
  const Outcome launched = run("Z0", {}, on_ranks(1));
  CAPTURE(launched.err);
  REQUIRE(launched.status == 0);
  if (!contains(launched.err, "'mpirun --bind-to none'")) {
    CHECK(heading(launched) == heading(alone));
    return;
  }
  const auto bound_to = [&](const std::string& part) {
    return run("Z0", {}, "launcher() { exec " COSET_MPIEXEC " 1 --bind-to " + part + " \"$@\"; }");
  };
  CHECK(heading(bound_to("none")) == heading(alone));
  CHECK(heading(bound_to("core")) == heading(launched));
  CHECK(bound_to("core").err == "");
}

}  // namespace
}  // namespace coset::test
