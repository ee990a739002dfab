#include <coset/io/result_file.hpp>

#include <cmath>
#include <string>

#include "command_fixture.hpp"

namespace coset::test {
namespace {

/// A spin in the field (0.6, 0, 0.8), about which it turns at twice that rate.
struct Evolve : Command {
  Evolve() {
    subcommand = "evolve";
    circuit = "0.6 X0 + 0.8 Z0";
  }

  static double exact_z(double time) { return 0.64 + (0.36 * std::cos(2 * time)); }
};

TEST_CASE_FIXTURE(Evolve, "evolve reports each step with its time") {
  folder.write("h.txt", "0.5 X0\n3 I\n");
  circuit = "h.txt";
  const Json steps = report("Y0", {"--time", "-1.5", "--steps", "3", "--output", "r.h5"}).at("steps");
  REQUIRE(steps.size() == 3);
  for (int step = 0; step < 3; ++step) {
    CHECK(steps[step].at("time") == -0.5 * (step + 1));
    CHECK(steps[step].at("value").get<double>() == near(std::sin(0.5 * (step + 1))));
  }
  CHECK(read_result(folder / "r.h5").settings.evolution == Evolution{{{"X0", 0.5}, {"I", 3}}, -1.5, 2});
  CHECK(contains(run("Z0", {"--time", "1", "--steps", "4"}).out, "\n   2        0.5   0.877582561890 "));
}

TEST_CASE_FIXTURE(Evolve, "a Hamiltonian that starts with a minus sign is no flag") {
  for (const char* hamiltonian : {"-X0", "- X0", "-1 X0", "-.5 X0 - .5 X0"}) {
    circuit = hamiltonian;
    CHECK(value("Y0", {"--time", "0.25", "--steps", "1"}) == near(std::sin(0.5)));
  }
}

TEST_CASE_FIXTURE(Evolve, "the error of evolve falls as its order says") {
  // Y shows the error of the first order, which Z does not.
  for (const int order : {1, 2, 4}) {
    const auto error = [&](const std::string& steps) {
      const double exact = exact_z(1) - (0.6 * std::sin(2.0));
      return value("Z0 + Y0", {"--time", "1", "--steps", steps, "--order", std::to_string(order)}) - exact;
    };
    CAPTURE(order);
    CHECK(std::abs(std::log2(error("32") / error("64")) - order) < 0.1);
  }
}

TEST_CASE_FIXTURE(Evolve, "--group-terms brings commuting terms together") {
  const Words flags = {"--time", "1", "--steps", "2", "--order", "1"};
  Words grouping = flags;
  grouping.insert(grouping.end(), {"--group-terms", "--output", "r.h5"});
  circuit = "X0 + 2 Z0 Z1 + 3 X1";
  const double as_given = value("Y1", flags);
  const double grouped = value("Y1", grouping);
  CHECK(read_result(folder / "r.h5").settings.evolution->hamiltonian == PauliSum{{"X0", 1}, {"X1", 3}, {"Z0 Z1", 2}});
  circuit = "X0 + 3 X1 + 2 Z0 Z1";
  CHECK(grouped == value("Y1", flags));
  CHECK(grouped != near(as_given));
}

TEST_CASE_FIXTURE(Evolve, "evolve shares the flags of run") {
  circuit = "0.5 X0";
  folder.write("n.json", R"({"rules": [{"gates": "rotation", "channel": {"type": "depolarizing", "qubits": 1,
      "p": 0.1}}]})");
  const Json printed =
      report("Z0 X1", {"--time", "1", "--steps", "2", "--state", "1+", "--noise", "n.json", "--gradient"});
  CHECK(printed.at("value").get<double>() == near(-0.81 * std::cos(1.0)));
  check_near(printed.at("gradient"), {2 * 0.81 * std::sin(1.0)});
  CHECK(value("Z0", {"--time", "1", "--steps", "2", "--prepare", "c.qasm"}) == near(std::cos(1.3)));
}

TEST_CASE_FIXTURE(Evolve, "evolve refuses wrong flags") {
  check_refused(run("Z0", {"--steps", "2"}), 2, "--time is required\nSee 'coset evolve --help'.");
  check_refused(run("Z0", {"--time", "1"}), 2, "--steps is required");
  check_refused(run("Z0", {"--time", "nan", "--steps", "2"}), 2, "--time must be a finite number");
  check_refused(run("Z0", {"--time", "1", "--steps", "2", "--order", "3"}), 2, "--order must be 1, 2 or 4");
  check_refused(run("Z1", {"--time", "1", "--steps", "2"}), 2, "qubit 1 is outside the circuit");
  circuit = "absent.txt";
  check_refused(run("Z0", {"--time", "1", "--steps", "2"}), 2, "the Hamiltonian 'absent.txt' is neither a file nor");
}

TEST_CASE_FIXTURE(KickedIsing, "each run of converge is what run gives at its cutoff") {
  const double coarse = value("Z62", {"--repeat", "5", "--cutoff", "0.01"});
  const Json fine = report("Z62", {"--repeat", "5", "--cutoff", "0.001"});
  subcommand = "converge";
  const Words flags = {"--repeat", "5", "--cutoffs", "0.01,1e-3"};
  const Json printed = report("Z62", flags);
  const Json& runs = printed.at("runs");
  REQUIRE(runs.size() == 2);
  CHECK(runs[0].at("value") == coarse);
  CHECK(runs[0].at("change").is_null());
  CHECK(runs[1].at("cutoff") == 1e-3);
  CHECK(runs[1].at("terms") == fine.at("terms"));
  CHECK(runs[1].at("change") == fine.at("value").get<double>() - coarse);
  CHECK(printed.at("value") == fine.at("value"));
  CHECK(printed.at("ended_by") == "cutoffs");
  CHECK(contains(run("Z62", flags).out, "\n   0.001   0."));
}

TEST_CASE_FIXTURE(Command, "the default ladder follows the scale of the observable, down to an exact value") {
  subcommand = "converge";
  write_circuit("rx(0.002) q[0];");
  const Json printed = report("1e-4 Y0 + 5");
  std::vector<double> cutoffs;
  for (const Json& rung : printed.at("runs")) cutoffs.push_back(rung.at("cutoff"));
  CHECK(cutoffs == std::vector{1e-6, 3e-7, 1e-7});
  CHECK(printed.at("ended_by") == "exact");
  CHECK(printed.at("value").get<double>() == near(5 - (1e-4 * std::sin(0.002))));
}

TEST_CASE_FIXTURE(KickedIsing, "converge ends at its tolerance, its time and its memory") {
  subcommand = "converge";
  const Json settled = report("Z62", {"--repeat", "6", "--tolerance", "0.5"});
  CHECK(settled.at("ended_by") == "tolerance");
  CHECK(settled.at("runs").size() == 3);
  CHECK(report("Z62", {"--repeat", "6", "--max-seconds", "0"}).at("ended_by") == "time");

  const Json full = report("Z62", {"--repeat", "8", "--cutoffs", "0.01,1e-12,0", "--max-memory", "48M"});
  CHECK(full.at("ended_by") == "memory");
  CHECK(full.at("runs").size() == 1);
  const Outcome none = run("Z62", {"--repeat", "8", "--cutoffs", "1e-12", "--max-memory", "48M", "--json"});
  CHECK(none.status == 3);
  CHECK_FALSE(Json::parse(none.out).contains("value"));
}

TEST_CASE_FIXTURE(Command, "a value that is 0 because all was dropped does not pass for converged") {
  subcommand = "converge";
  write_circuit("rx(0.0005) q[0];");
  CHECK(value("Y0", {"--tolerance", "1e-6"}) == near(-std::sin(0.0005)));
}

TEST_CASE_FIXTURE(Command, "dropped L1 ends a ladder only where it bounds the error") {
  subcommand = "converge";
  write_circuit("rx(0.3) q[0]; ry(0.009) q[1];");
  CHECK(report("Z1", {"--tolerance", "0.01"}).at("runs").size() == 1);
  // The first cutoff drops 0.009 I, whose value each reset would have doubled.
  write_circuit("rx(0.3) q[0]; reset q[0]; reset q[1];");
  CHECK(value("X0 + 0.009", {"--direction", "schrodinger", "--tolerance", "0.01"}) == near(0.036));
}

TEST_CASE_FIXTURE(Evolve, "converge does not call a Trotterized value exact") {
  subcommand = "converge";
  const std::string note = "No cutoff removes the Trotter error";
  const std::string text = run("Z0", {"--time", "1", "--steps", "1"}).out;
  CHECK(contains(text, note));
  CHECK_FALSE(contains(text, "exact"));
  CHECK(contains(run("Z0", {"--time", "1", "--steps", "1", "--json"}).err, note));
  circuit = "c.qasm";
  CHECK_FALSE(contains(run("Z0").out, note));
}

TEST_CASE_FIXTURE(Evolve, "converge takes a Hamiltonian too, and refuses wrong flags") {
  subcommand = "converge";
  CHECK(std::abs(value("Z0", {"--time", "1", "--steps", "20", "--order", "4"}) - exact_z(1)) < 1e-6);
  check_refused(run("Z0", {"--time", "1"}), 2, "--time needs --steps");
  check_refused(run("Z0", {"--steps", "1"}), 2, "need --time");
  check_refused(run("Z0", {"--time", "1", "--steps", "2", "--repeat", "2"}), 2, "--repeat cannot be combined");
  check_refused(run("Z0", {"--observable", "X0"}), 2, "converge takes one --observable");
  for (const char* ladder : {"1e-4,1e-3", "0,1", "1e-3,", "", "-1"}) {
    check_refused(run("Z0", {"--cutoffs", ladder}), 2, "--cutoffs must be falling numbers");
  }
}

}  // namespace
}  // namespace coset::test
