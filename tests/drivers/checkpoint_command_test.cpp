#include <coset/io/result_file.hpp>

#include <sys/stat.h>

#include <chrono>
#include <csignal>
#include <fstream>
#include <random>
#include <thread>

#include "command_fixture.hpp"

namespace coset::test {
namespace {

Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

/// A report without what depends on the machine.
Json lasting_part(const std::string& printed) {
  Json steps = Json::parse(printed).at("steps");
  for (Json& step : steps) {
    step.erase("seconds");
    step.erase("peak_bytes");
  }
  return steps;
}

/// Kills runs at random moments. Each goes on from the one before, until one finishes and the next starts afresh.
void check_kills(int kills) {
  const ScratchFolder folder;
  const Words job = {"run",          example_file("kicked_ising/step.qasm"),
                     "--observable", "Z62",
                     "--repeat",     "8",
                     "--cutoff",     "6e-4",
                     "--overlap",    "Z62 + Y62",
                     "--json"};
  const auto began = std::chrono::steady_clock::now();
  const Outcome unbroken = run_coset(folder, job + Words{"--output", "whole.h5", "--backend", "serial"});
  const auto length = std::chrono::steady_clock::now() - began;
  REQUIRE(unbroken.status == 0);
  const PauliSum expected = read_result(folder / "whole.h5").sum;

  const Words saved_job =
      job + Words{"--checkpoint", "c.h5", "--checkpoint-every", "0.002", "--resume", "--output", "r.h5"};
  std::mt19937_64 random(1);
  int resumed = 0;
  for (bool is_finished = false; kills > 0 || !is_finished;) {
    const Words place =
        random() % 3 == 0 ? Words{"--backend", "serial"} : Words{"--threads", std::to_string(1 + random() % 3)};
    const Outcome outcome = run_coset(folder, saved_job + place, ":", [&](int process) {
      if (kills == 0) return;
      if (kills > 1) std::this_thread::sleep_for(length * (random() % 1000) / 1000);
      // On a busy machine all other kills may come before the first checkpoint, so the last one waits for it.
      for (int waited = 0; kills == 1 && waited < 60'000 && !std::filesystem::exists(folder / "c.h5"); ++waited) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
      }
      ::kill(process, SIGKILL);
    });
    CAPTURE(outcome.err);
    resumed += contains(outcome.err, "resumed from c.h5") ? 1 : 0;
    is_finished = outcome.status == 0;
    if (std::filesystem::exists(folder / "r.h5")) CHECK(read_result(folder / "r.h5").sum == expected);
    if (!is_finished) {
      REQUIRE(outcome.status == 128 + SIGKILL);
      --kills;
      continue;
    }
    CHECK(lasting_part(outcome.out) == lasting_part(unbroken.out));
    CHECK(std::filesystem::remove(folder / "r.h5"));
    std::filesystem::remove(folder / "c.h5");
  }
  MESSAGE(resumed, " runs went on from a checkpoint");
  CHECK(resumed > 0);
}

TEST_CASE("a run that is killed at random moments resumes to the same bits") { check_kills(12); }
TEST_CASE("large: so does one that is killed a hundred times" * doctest::skip()) { check_kills(100); }

TEST_CASE_FIXTURE(Command, "SIGUSR1 saves a run, and SIGTERM and SIGINT save it and stop") {
  const Words job = {"run", "pipe", "--observable", "Z0", "--repeat", "3", "--checkpoint", "c.h5", "--json"};
  REQUIRE(::mkfifo((folder / "pipe").c_str(), 0600) == 0);
  const std::string unbroken = run("Z0", {"--repeat", "3", "--json"}).out;
  for (const int signal : {SIGUSR1, SIGTERM, SIGINT}) {
    CAPTURE(signal);
    const Outcome outcome = run_coset(folder, job, ":", [&](int process) {
      std::ofstream pipe(folder / "pipe");  // opens once the command has started to read
      ::kill(process, signal);
      pipe << folder.read("c.qasm");
    });
    CHECK(outcome.status == (signal == SIGUSR1 ? 0 : 4));
    CHECK(contains(outcome.err, "saved to c.h5 in step 1, with 1 term"));
    CHECK(Json::parse(outcome.out).contains("value") == (signal == SIGUSR1));

    check_refused(run("Z1", {"--repeat", "3", "--checkpoint", "c.h5", "--resume", "--json"}), 1,
                  "c.h5: is the checkpoint of another run: the observable differs");
    const Outcome resumed = run("Z0", {"--repeat", "3", "--checkpoint", "c.h5", "--resume", "--json"});
    CHECK(contains(resumed.err, "resumed from c.h5"));
    CHECK(lasting_part(resumed.out) == lasting_part(unbroken));
    std::filesystem::remove(folder / "c.h5");
  }
}

TEST_CASE_FIXTURE(Command, "checkpoint flags that would lose something are refused") {
  check_refused(run("Z0", {"--resume"}), 2, "need --checkpoint");
  check_refused(run("Z0", {"--checkpoint", "c.h5", "--checkpoint-every", "-1"}), 2, "--checkpoint-every must be");
  check_refused(run("Z0", {"--checkpoint", "c.h5", "--gradient"}), 2, "--gradient cannot be combined");
  check_refused(run("Z0", {"--checkpoint", "c.h5", "--observable", "Z1"}), 2, "more than one --observable");
  check_refused(run("Z0", {"--checkpoint", "c.h5", "--output", "./c.h5"}), 2, "must be different files");
  check_refused(run("Z0", {"--checkpoint", "no/c.h5", "--json"}), 1, "there is no folder 'no'");
  check_refused(run("Z0", {"--checkpoint", "c.qasm", "--json"}), 1, "is there already");
  check_refused(run("Z0", {"--checkpoint", "c.qasm", "--resume", "--json"}), 1, "cannot be opened as an HDF5 file");
  CHECK(folder.entries() == 1);
}

TEST_CASE_FIXTURE(KickedIsing, "a result file is the observable of a new run") {
  report("Z62", {"--repeat", "3", "--cutoff", "1e-3", "--output", "r.h5"});
  const Json whole = report("Z62", {"--repeat", "5", "--cutoff", "1e-3"});
  const Json in_two = report("r.h5", {"--repeat", "2", "--cutoff", "1e-3"});
  CHECK(in_two.at("value") == whole.at("value"));
  CHECK(in_two.at("terms") == whole.at("terms"));
  circuit = "c.qasm";
  check_refused(run("r.h5"), 1, "but the circuit has 2 qubits");
}

TEST_CASE("a signal to stop is answered while a file is still being read") {
  const ScratchFolder folder;
  REQUIRE(::mkfifo((folder / "c.qasm").c_str(), 0600) == 0);
  std::ofstream unfinished;
  const Outcome outcome =
      run_coset(folder, {"run", "c.qasm", "--observable", "Z0", "--checkpoint", "c.h5"}, ":", [&](int process) {
        unfinished.open(folder / "c.qasm");
        ::kill(process, SIGTERM);
      });
  CHECK(outcome.status == 4);
  CHECK(contains(outcome.err, "had nothing to save"));
}

}  // namespace
}  // namespace coset::test
