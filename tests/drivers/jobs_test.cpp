// The command as a batch job: beside other runs, among a user's files, and under a scheduler.
#include <coset/io/result_file.hpp>

#include <csignal>

#include "command_fixture.hpp"

namespace coset::test {
namespace {

TEST_CASE_FIXTURE(Command, "a second run is refused the files of a first, and a killed one leaves them free") {
  std::filesystem::create_symlink("c.h5", folder / "link.h5");
  const Words endless = {"run",      circuit, "--observable", "Z0",   "--repeat",           "1000000000",
                         "--output", "r.h5",  "--checkpoint", "c.h5", "--checkpoint-every", "0",
                         "--json"};
  const Outcome first = run_coset(folder, endless, ":", [&](int process) {
    CHECK(appears(folder / "c.h5"));
    ::kill(process, SIGSTOP);
    for (const Words& flags : {Words{"--checkpoint", "c.h5", "--resume"}, Words{"--checkpoint", "link.h5"},
                               Words{"--checkpoint", "r.h5"}, Words{"--output", "./r.h5"}, Words{"--output", "c.h5"}}) {
      Words with_json = flags;
      with_json.emplace_back("--json");
      check_refused(run("Z0", with_json), 1, flags[1] + ": cannot be written: it is in use by another run");
    }
    CHECK(value("Z0", {"--output", "other.h5"}) == near(std::cos(0.3)));
    ::kill(process, SIGKILL);
  });
  CHECK(first.status == 128 + SIGKILL);

  std::filesystem::remove(folder / "c.h5");
  CHECK(value("Z0", {"--checkpoint", "c.h5", "--output", "r.h5"}) == near(std::cos(0.3)));
  CHECK(folder.entries() == 4);  // the circuit, the link and two results, with no lock or draft
}

TEST_CASE_FIXTURE(Command, "a run replaces only a file of the kind that it writes") {
  folder.write("notes.txt", "a week of work");
  REQUIRE(run("Z0", {"--checkpoint", "c.h5", "--checkpoint-every", "0", "--output", "r.h5"}).status == 0);
  for (const auto& [flag, file, kind] : {std::array<std::string, 3>{"--output", "notes.txt", "result"},
                                         {"--output", "c.h5", "result"},
                                         {"--checkpoint", "notes.txt", "checkpoint"},
                                         {"--checkpoint", "r.h5", "checkpoint"}}) {
    const std::string before = folder.read(file);
    check_refused(run("Z0", {flag, file, "--json"}), 1, "is not a " + kind + " file");
    CHECK(folder.read(file) == before);
  }
  folder.write("from-mktemp", "");
  for (const char* file : {"r.h5", "from-mktemp"}) {
    report("Z1", {"--output", file});
    CHECK(read_result(folder / file).sum == PauliSum{{"Z1", 1}});
  }
}

TEST_CASE_FIXTURE(Command, "tasks that MPI cannot join are refused, but the one process of a batch script is not") {
  for (const std::string variables :
       {"SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=0", "SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=3", "PMI_SIZE=4 PMI_RANK=1",
        "PALS_RANKID=3", "FLUX_JOB_SIZE=4 FLUX_TASK_RANK=0", "JSM_NAMESPACE_SIZE=4 JSM_NAMESPACE_RANK=0"}) {
    CAPTURE(variables);
    const Outcome outcome = run("Z0", {}, "export " + variables);
    check_refused(outcome, 1, "was started as one of 4 tasks");
    CHECK(contains(outcome.err, "COSET_MPI=0"));
    CHECK(run("Z0", {}, "export COSET_MPI=0 " + variables).status == 0);
  }
  CHECK(run("Z0", {}, "export SLURM_NTASKS=4 SLURM_PROCID=0").status == 0);
  CHECK(run("Z0", {}, "export SLURM_NTASKS=4 SLURM_STEP_NUM_TASKS=1").status == 0);
}

}  // namespace
}  // namespace coset::test
