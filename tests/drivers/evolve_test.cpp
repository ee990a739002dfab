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

}  // namespace
}  // namespace coset::test
