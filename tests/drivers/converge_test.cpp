#include <coset/io/circuit_file.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "command_fixture.hpp"
#include "common/converge/series.hpp"
#include "reference.hpp"

namespace coset::test {
namespace {

/// A ladder with this flag ends for another reason on any machine.
constexpr const char* without_hurry = "--max-seconds=1000";

struct Converge : Command {
  Converge() { subcommand = "converge"; }

  /// The JSON of a ladder that succeeds, whatever its notes.
  Json ladder(const std::string& observable, Words flags) const {
    flags.emplace_back("--json");
    const Outcome outcome = run(observable, flags);
    CAPTURE(outcome.err);
    REQUIRE(outcome.status == 0);
    return Json::parse(outcome.out);
  }

  /// What `run` gives without truncation.
  Json untruncated(const std::string& observable, Words flags) const {
    flags.insert(flags.begin(), {"run", circuit, "--observable", observable, "--cutoff=0", "--json"});
    return Json::parse(run_coset(folder, flags).out);
  }

  /// One step of an Ising model in a tilted field, on a ring of 9 qubits.
  void write_ring() const {
    std::string text = "OPENQASM 2.0;\ninclude \"qelib1.inc\";\nqreg q[9];\nrx(0.25) q;\nrz(0.15) q;\n";
    for (int qubit = 0; qubit < 9; ++qubit) {
      text += "rzz(0.3) q[" + std::to_string(qubit) + "], q[" + std::to_string((qubit + 1) % 9) + "];\n";
    }
    folder.write("c.qasm", text);
  }

  /// The Hamiltonian of a Heisenberg chain of 50 sites. Returns the Neel state.
  std::string write_chain() {
    std::string text;
    std::string state;
    for (int site = 0; site < 50; ++site) {
      for (const char letter : std::string(site < 49 ? "XYZ" : "")) {
        text += std::string("0.25 ") + letter + std::to_string(site) + ' ' + letter + std::to_string(site + 1) + '\n';
      }
      state += site % 2 == 0 ? '0' : '1';
    }
    folder.write("h.txt", text);
    circuit = "h.txt";
    return state;
  }
};

struct ConvergeKicked : Converge {
  ConvergeKicked() { circuit = example_file("kicked_ising/step.qasm"); }
};

double error_of(const Json& report, double exact) { return std::abs(report.at("value").get<double>() - exact); }

/// Checks the answer of a ladder and each of its runs. `slack` is the error of `exact`.
void check_covers(const Json& printed, double exact, double slack = 1e-12) {
  CHECK(error_of(printed, exact) <= printed.at("uncertainty").get<double>() + slack);
  for (const Json& rung : printed.at("runs")) {
    CHECK(error_of(rung, exact) <= rung.at("uncertainty").get<double>() + slack);
  }
}

void check_met(const Json& printed, double exact, double tolerance, double slack = 1e-12) {
  CHECK(printed.at("ended_by") == "tolerance");
  CHECK(printed.at("tolerance_met") == true);
  CHECK(printed.at("uncertainty").get<double>() <= tolerance);
  check_covers(printed, exact, slack);
}

/// Checks a list of overlaps or derivatives, and returns their largest error.
double check_list(const Json& values, const Json& uncertainties, const Json& exact, double tolerance) {
  REQUIRE(values.size() == exact.size());
  double largest = 0;
  for (std::size_t i = 0; i < exact.size(); ++i) {
    const double error = std::abs(values[i].get<double>() - exact[i].get<double>());
    CHECK(error <= uncertainties.at(i).get<double>() + 1e-12);
    CHECK(uncertainties.at(i).get<double>() <= tolerance);
    largest = std::max(largest, error);
  }
  return largest;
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
  CHECK(contains(run("Z62", flags).out, "\nplain         0.001 "));
}

TEST_CASE_FIXTURE(Converge, "the default ladder follows the scale of the observable, down to an exact value") {
  write_circuit("rx(0.002) q[0];");
  const Json printed = report("1e-4 Y0 + 5");
  CHECK(printed.at("runs").at(0).at("cutoff") == 5e-6);
  CHECK(printed.at("cutoff").get<double>() > 1e-8);
  CHECK(printed.at("ended_by") == "exact");
  CHECK(printed.at("uncertainty_kind") == "bound");
  CHECK(printed.at("value").get<double>() == near(5 - (1e-4 * std::sin(0.002))));
}

TEST_CASE_FIXTURE(Converge, "a ladder tries several rules, and its best run can be made again") {
  write_ring();
  const Json exact = untruncated("Z4", {"--repeat=14"});
  const Words flags = {"--repeat=14", "--tolerance=0.02", without_hurry};
  const Json printed = ladder("Z4", flags);
  check_met(printed, exact.at("value"), 0.02);
  CHECK(printed.at("uncertainty_kind") == "estimate");
  REQUIRE(printed.at("steps").size() == 14);
  for (std::size_t step = 0; step < 14; ++step) {
    const Json& own = printed.at("steps")[step];
    CHECK(error_of(own, exact.at("steps")[step].at("value")) <= own.at("uncertainty").get<double>() + 1e-12);
  }
  std::set<double> factors;
  for (const Json& rung : printed.at("runs")) factors.insert(rung.value("guide_factor", 0.0));
  CHECK(factors.size() == 3);

  Words on_one_thread = flags;
  on_one_thread.emplace_back("--threads=1");
  CHECK(ladder("Z4", on_one_thread).at("uncertainty") == printed.at("uncertainty"));

  subcommand = "run";
  Words again = {"--repeat=14", "--cutoff", printed.at("cutoff").dump(), "--rule", printed.at("rule")};
  if (printed.contains("guide_factor")) again.push_back("--guide-factor=" + printed.at("guide_factor").dump());
  CHECK(ladder("Z4", again).at("value") == printed.at("value"));
}

TEST_CASE_FIXTURE(Converge, "a ladder covers the error under noise, for each of several observables") {
  write_ring();
  folder.write("n.json", R"({"rules": [{"gates": "rx", "channel": {"type": "amplitude_damping", "gamma": 0.02}}]})");
  const Words noisy = {"--repeat=8", "--noise=n.json", "--state=01+01-01r"};
  Words flags = noisy;
  flags.insert(flags.end(), {"--observable", "2 X1 X2 + 7", "--tolerance=0.02", without_hurry});
  const Json printed = ladder("Z4", flags).at("observables");
  REQUIRE(printed.size() == 2);
  for (const Json& one : printed) check_met(one, untruncated(one.at("observable"), noisy).at("value"), 0.02);
}

TEST_CASE_FIXTURE(Converge, "a tolerance holds for overlaps and derivatives too") {
  write_ring();
  const std::string strings = "--overlap=Z4 + 3 Z5 + Y4 Z5";
  const Json overlaps = ladder("Z4", {"--repeat=10", strings, "--tolerance=0.02", without_hurry});
  const Json exact = untruncated("Z4", {"--repeat=10", strings});
  check_met(overlaps, exact.at("value"), 0.02);
  CHECK(check_list(overlaps.at("overlaps"), overlaps.at("overlap_uncertainty"), exact.at("overlaps"), 0.02) > 1e-9);

  const Json gradient = ladder("Z4", {"--repeat=8", "--gradient", "--tolerance=0.05", without_hurry});
  const Json slopes = untruncated("Z4", {"--repeat=8", "--gradient"}).at("gradient");
  CHECK(check_list(gradient.at("gradient"), gradient.at("gradient_uncertainty"), slopes, 0.05) > 1e-9);
  CHECK(contains(run("Z4", {"--gradient"}).out, "derivative +- uncertainty"));
}

TEST_CASE_FIXTURE(Converge, "a run that drops nothing of the value may still drop a derivative") {
  write_circuit("rx(0.001) q[0]; rx(0) q[0];");
  const Json printed = ladder("Z0", {"--gradient"});
  CHECK(printed.at("ended_by") == "exact");
  check_near(printed.at("gradient"), {-std::sin(0.001), -std::sin(0.001)});
}

TEST_CASE_FIXTURE(Converge, "a ladder does not certify past the error of a weight limit") {
  write_ring();
  const double exact = untruncated("Z4", {"--repeat=8"}).at("value");
  const double limited = untruncated("Z4", {"--repeat=8", "--max-weight=2"}).at("value");
  REQUIRE(std::abs(limited - exact) > 0.01);

  const Words flags = {"--repeat=8", "--max-weight=2", "--tolerance=1e-3", without_hurry};
  const Json printed = ladder("Z4", flags);
  CHECK(printed.at("ended_by") == "weight");
  CHECK(printed.at("tolerance_met") == false);
  check_covers(printed, exact);
  CHECK(error_of(printed, limited) < 0.3 * std::abs(limited - exact));
  CHECK(printed.at("uncertainty").get<double>() < 2 * std::abs(limited - exact));
  CHECK(contains(run("Z4", flags).out, "The tolerance of 0.001 was NOT met"));

  const Json given = ladder("Z4", {"--repeat=8", "--max-weight=2", "--cutoffs=1e-3,1e-6,1e-9,0", "--tolerance=1e-3"});
  CHECK(given.at("runs").size() == 4);
  CHECK(given.at("value") == limited);
  check_covers(given, exact);
}

// The exact value is that of the middle 18 sites, from perf/accuracy/exact.csv. They hold the light cone.
constexpr double chain_value = 0.279243394831;

TEST_CASE_FIXTURE(Converge, "a value that stands still while nothing branches is no evidence") {
  const Words flags = {"--state", write_chain(), "--time=1", "--steps=400"};
  const auto with = [&](Words more) {
    more.insert(more.end(), flags.begin(), flags.end());
    return ladder("Z24", more);
  };
  const Json stalled = with({"--cutoffs=1e-2,3e-3,1e-3", "--tolerance=1e-4"});
  CHECK(stalled.at("value").get<double>() > 0.999);
  CHECK(stalled.at("ended_by") == "cutoffs");
  CHECK(stalled.at("uncertainty_kind") == "range");
  check_met(with({"--tolerance=0.05", without_hurry}), chain_value, 0.05, 1e-6);
}

TEST_CASE_FIXTURE(Converge, "without --steps, the uncertainty includes the Trotter error") {
  for (const std::string order : {"--order=1", "--order=2", "--order=4"}) {
    circuit = "0.6 X0 + 0.8 Z0";
    const Json spin = ladder("Z0 + Y0", {"--time=3", order, "--tolerance=1e-6", without_hurry});
    check_met(spin, 0.64 + (0.36 * std::cos(6.0)) - (0.6 * std::sin(6.0)), 1e-6);
    CHECK(spin.at("trotter_steps").get<int>() > 8);
  }
  const std::string state = write_chain();
  check_met(ladder("Z24", {"--state", state, "--time=1", "--tolerance=1e-4", without_hurry}), chain_value, 1e-4);
}

// The exact value is that of exact.csv in https://github.com/tbegusic/arxiv-2308.05077-data.
TEST_CASE_FIXTURE(Converge, "a value that stands still while the work grows is not certified") {
  write_kicked_step(folder, "13*pi/32");
  circuit = "step.qasm";
  const std::string observable = "X37 Z38 Z40 X41 Z42 X52 X56 X57 X58 X62 Z63 Z72 Y75 X79 Z80 Z90 Z91";
  const double exact = -0.33026718156699403;
  const Json still = ladder(observable, {"--repeat=5", "--cutoffs=0.03,0.01,3e-3", "--tolerance=1e-6"});
  CHECK(still.at("change") == 0);
  CHECK(still.at("tolerance_met") == false);
  check_covers(still, exact);
  check_met(ladder(observable, {"--repeat=5", "--tolerance=0.03", without_hurry}), exact, 0.03);
}

// The value is that of the method MIX for figure 4b, in the same repository. The methods differ by up to 0.045.
TEST_CASE_FIXTURE(Converge, "a value that rests at a turning point is not certified") {
  write_kicked_step(folder, "6*pi/32");
  circuit = "step.qasm";
  const double published = 0.6809;
  const Json printed = ladder("Z62", {"--repeat=20", "--cutoffs=5e-3,1.5e-3,5e-4,2.5e-4,1.4e-4,1e-4,7e-5"});
  CHECK(error_of(printed, published) > 0.15);
  check_covers(printed, published);
}

TEST_CASE_FIXTURE(ConvergeKicked, "what an earlier run has dropped from the observable stays in the uncertainty") {
  const double exact = untruncated("Z62", {"--repeat=4"}).at("value");
  REQUIRE(
      run_coset(folder, {"run", circuit, "--observable=Z62", "--repeat=3", "--cutoff=0.13", "--output=a.h5"}).status ==
      0);
  const Json printed = ladder("a.h5", {"--tolerance=1e-6"});
  CHECK(error_of(printed, exact) > 1e-3);
  CHECK(printed.at("tolerance_met") == false);
  check_covers(printed, exact);
}

TEST_CASE_FIXTURE(Converge, "a value that creeps while nearly all of the norm is lost gets no estimate") {
  folder.write("c.qasm", "OPENQASM 2.0;\ninclude \"qelib1.inc\";\nqreg q[30];\nry(-0.4) q; rz(0.01) q; ry(0.5) q;\n");
  std::string parity;
  for (int qubit = 0; qubit < 30; ++qubit) parity += " Z" + std::to_string(qubit);
  const double each = (std::cos(0.4) * std::cos(0.5)) + (std::sin(0.4) * std::sin(0.5) * std::cos(0.01));
  const Json printed = ladder(parity, {"--tolerance=0.5", "--max-memory=48M", without_hurry});
  CHECK(printed.at("tolerance_met") == false);
  check_covers(printed, std::pow(each, 30));
}

TEST_CASE_FIXTURE(Converge, "a run that would pass the time limit is stopped, even the first") {
  write_ring();
  const Json empty = ladder("Z4 + 2", {"--repeat=1000000", "--cutoffs=0", "--max-seconds=0"});
  CHECK(empty.at("ended_by") == "time");
  CHECK(empty.at("runs").empty());
  CHECK(empty.at("value") == 2);
  CHECK(empty.at("uncertainty") == 1);
  CHECK(empty.at("uncertainty_kind") == "range");
}

TEST_CASE_FIXTURE(ConvergeKicked, "converge ends at its time and its memory") {
  const Json hurried = ladder("Z62", {"--repeat=6", "--max-seconds=0", "--tolerance=1e-3"});
  CHECK(hurried.at("ended_by") == "time");
  CHECK(hurried.at("tolerance_met") == false);

  const Json full = report("Z62", {"--repeat", "8", "--cutoffs", "0.01,1e-12,0", "--max-memory", "48M"});
  CHECK(full.at("ended_by") == "memory");
  CHECK(full.at("runs").size() == 1);
  const Json chosen = report("Z62", {"--repeat=12", "--max-memory=2M", without_hurry});
  CHECK(chosen.at("ended_by") == "memory");
  const Outcome none = run("Z62", {"--repeat", "8", "--cutoffs", "1e-12", "--max-memory", "48M", "--json"});
  CHECK(none.status == 3);
  CHECK_FALSE(Json::parse(none.out).contains("value"));
}

TEST_CASE("a ladder comes near its memory budget with each rule, and loses no run to it") {
  const Circuit circuit = read_circuit(example_file("kicked_ising/step.qasm"));
  const std::vector<PauliSum> observables{{{"Z62", 1}}};
  const drivers::Backend backend(drivers::built_backends()[0], 0);
  std::size_t begun = 0;
  double fraction = HUGE_VAL;
  double fullness = 0;
  std::map<std::pair<TruncationRule, double>, double> last_fullness;
  PropagateOptions options{.repeat = 12, .memory_budget = 64 << 20};
  options.on_progress = [&](const Progress& progress) {
    if (progress.fraction < std::exchange(fraction, progress.fraction)) ++begun;
    fullness = std::max(fullness, progress.fullness);
  };
  const auto on_rung = [&](const drivers::Rung& rung) {
    last_fullness[{rung.settings.rule, rung.settings.guide_factor}] = std::exchange(fullness, 0);
  };
  const drivers::Convergence result =
      drivers::converge(backend, circuit, observables, options, {.max_seconds = 1000}, {.on_rung = on_rung})[0];
  CHECK(result.ending == drivers::Ending::memory);
  CHECK(begun == result.runs.size());
  CHECK(last_fullness.size() == drivers::tuning::candidates.size());
  for (const auto& rule : last_fullness) CHECK(rule.second > 0.4);
}

TEST_CASE("a series foresees the memory of its next run from that of its last ones") {
  const auto growth_after = [](double earlier_fullness, double fullness) {
    drivers::FinishedRun earlier;
    drivers::FinishedRun last;
    earlier.rung.steps = {{.meetings = 1000}};
    last.rung.steps = {{.meetings = 4000}};
    earlier.fullness = earlier_fullness;
    last.fullness = fullness;
    return drivers::Series{drivers::tuning::candidates[0], {&earlier, &last}}.growth_that_fits();
  };
  const double planned = drivers::tuning::planned_fullness;
  CHECK(growth_after(planned / 20, planned / 5) == doctest::Approx(5));
  CHECK(growth_after(planned / 10, planned / 5) == doctest::Approx(25));
  CHECK(growth_after(0.2, 0.8) < drivers::tuning::least_step);
  // A sum that has all but stopped growing may go on, however full it is.
  CHECK(growth_after(0.79, 0.8) > 100);
  CHECK(growth_after(0.8, 0.8) == HUGE_VAL);
}

TEST_CASE_FIXTURE(Converge, "a value that is 0 because all was dropped does not pass for converged") {
  write_circuit("rx(0.0005) q[0];");
  CHECK(value("Y0", {"--tolerance", "1e-6"}) == near(-std::sin(0.0005)));
}

TEST_CASE_FIXTURE(Converge, "dropped L1 ends a ladder only where it bounds the error") {
  write_circuit("rx(0.3) q[0]; ry(0.009) q[1];");
  CHECK(report("Z1", {"--tolerance", "0.01"}).at("runs").size() == 1);
  // The first cutoff drops 0.009 I, whose value each reset would have doubled.
  write_circuit("rx(0.3) q[0]; reset q[0]; reset q[1];");
  CHECK(value("X0 + 0.009", {"--direction", "schrodinger", "--tolerance", "0.01"}) == near(0.036));
}

TEST_CASE_FIXTURE(Converge, "converge does not call a Trotterized value exact") {
  const std::string note = "No cutoff removes the Trotter error";
  CHECK_FALSE(contains(run("Z0").out, note));
  circuit = "0.6 X0 + 0.8 Z0";
  const std::string text = run("Z0", {"--time", "1", "--steps", "1"}).out;
  CHECK(contains(text, note));
  CHECK_FALSE(contains(text, "exact"));
  CHECK(contains(run("Z0", {"--time", "1", "--steps", "1", "--json"}).err, note));
}

TEST_CASE_FIXTURE(Converge, "converge takes a Hamiltonian too, and refuses wrong flags") {
  circuit = "0.6 X0 + 0.8 Z0";
  const double exact = 0.64 + (0.36 * std::cos(2.0));
  CHECK(std::abs(value("Z0", {"--time", "1", "--steps", "20", "--order", "4"}) - exact) < 1e-6);
  for (const std::string flag : {"--cutoffs=1e-3", "--gradient", "--noise=n.json"}) {
    check_refused(run("Z0", {"--time", "1", flag}), 2, flag.substr(0, flag.find('=')) + " needs --steps");
  }
  check_refused(run("Z0", {"--steps", "1"}), 2, "need --time");
  check_refused(run("Z0", {"--time", "1", "--steps", "2", "--repeat", "2"}), 2, "--repeat cannot be combined");
  for (const char* text : {"0.6 X0 + 0.8 Z0\n", "4.0 [0^ 0 1^ 1] +\n-1.0 [0^ 0]\n", "XZ 0.5\n"}) {
    folder.write("h.txt", text);
    check_refused(run_coset(folder, {"converge", "h.txt", "--observable", "Z0"}), 2, "for a Hamiltonian, give --time");
  }
  for (const char* cutoffs : {"1e-4,1e-3", "0,1", "1e-3,", "", "-1"}) {
    check_refused(run("Z0", {"--cutoffs", cutoffs}), 2, "--cutoffs must be falling numbers");
  }
}

}  // namespace
}  // namespace coset::test
