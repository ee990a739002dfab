// How `run`, `evolve` and `inspect` report the uncertainty and the guided rule. The simulator's tests check the
// figures.
#include <chrono>
#include <cmath>
#include <csignal>
#include <iterator>
#include <random>
#include <sstream>
#include <string>
#include <thread>

#include "command_fixture.hpp"
#include "common/value_text.hpp"

namespace coset::test {
namespace {

using drivers::value_text;

/// The words of each line of a table that starts with a step's number.
std::vector<Words> rows_of(const std::string& table) {
  std::vector<Words> rows;
  std::istringstream lines(table);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream stream(line);
    const Words words(std::istream_iterator<std::string>{stream}, {});
    if (!words.empty() && words[0].find_first_not_of("0123456789") == std::string::npos) rows.push_back(words);
  }
  return rows;
}

/// Checks that a row starts with this step's number, and then shows what the JSON has for it.
void check_row(const Words& row, std::size_t number, const Json& step) {
  REQUIRE(row.size() > 4);
  CHECK(row[0] == std::to_string(number));
  CHECK(row[1] + ' ' + row[2] + ' ' + row[3] == value_text(step.at("value"), step.at("uncertainty")));
  CHECK(row[4] == step.at("uncertainty_kind").get<std::string>());
}

TEST_CASE("a value has the digits that its uncertainty supports") {
  CHECK(value_text(0.158791633132, 0.107) == "0.16 +- 0.11");
  CHECK(value_text(0.16, 0.11) == "0.16 +- 0.11");
  CHECK(value_text(-0.001, 0.995) == "0.0 +- 1.0");
  CHECK(value_text(1234.5678, 230) == "1230 +- 240");
  CHECK(value_text(0.5, 1.234e-9) == "0.5000000000 +- 1.3e-09");
  CHECK(value_text(-1.234e-7, 4.5e-8) == "-1.23e-07 +- 4.6e-08");
  CHECK(value_text(1, 0) == "1.000000000000 +- 0");
  CHECK(value_text(std::cos(0.5), 0) == "0.877582561890 +- 1e-12");
  CHECK(value_text(std::cos(0.5)) == "0.877582561890");
  CHECK(value_text(0.5, HUGE_VAL) == "0.500000000000 +- inf");
}

TEST_CASE("the printed interval covers the computed one, and is not much wider") {
  std::mt19937_64 random(1);
  const auto between = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  for (int trial = 0; trial < 4000; ++trial) {
    const double scale = std::pow(10, trial % 2 == 0 ? between(-6, 6) : between(-280, 280));
    const double value = scale * between(-1, 1);
    const double uncertainty = scale * std::pow(10, between(-6, 2));
    const std::string text = value_text(value, uncertainty);
    CAPTURE(text);
    const double reach = std::stod(text.substr(text.find("+-") + 2));
    REQUIRE(reach >= uncertainty + std::abs(std::stod(text) - value));
    REQUIRE(reach <= 1.2 * uncertainty);
  }
}

TEST_CASE_FIXTURE(KickedIsing, "the table, the JSON and the result file give each step the same uncertainty") {
  const Words flags = {"--repeat", "5", "--cutoff", "3e-4", "--output", "r.h5"};
  const Json printed = report("Z62", flags);
  CHECK(printed.at("uncertainty_kind") == "estimate");
  CHECK(std::abs(printed.at("value").get<double>() - 0.519411017552) <
        printed.at("uncertainty"));  // with no truncation
  CHECK(printed.at("uncertainty") < 0.5);

  const std::vector<Words> rows = rows_of(run("Z62", flags).out);
  REQUIRE(rows.size() == 5);
  for (std::size_t step = 0; step < 5; ++step) check_row(rows[step], step + 1, printed.at("steps").at(step));
  CHECK(rows[0][4] == "bound");

  check_row(rows_of(run_coset(folder, {"inspect", "r.h5"}).out).at(0), 5, printed);
  const Json inspected = Json::parse(run_coset(folder, {"inspect", "r.h5", "--json"}).out);
  for (const char* key : {"value", "uncertainty", "uncertainty_kind", "meetings"}) {
    CHECK(inspected.at(key) == printed.at(key));
  }
}

TEST_CASE_FIXTURE(KickedIsing, "--no-uncertainty changes no value, and prints all digits") {
  const Words flags = {"--repeat", "5", "--cutoff", "1e-3", "--overlap", "Z62", "--no-uncertainty", "--output", "r.h5"};
  const Json without = report("Z62", flags);
  CHECK_FALSE(contains(without.dump(), "uncertainty"));
  const Json with = report("Z62", {"--repeat", "5", "--cutoff", "1e-3", "--overlap", "Z62"});
  for (const char* key : {"value", "overlaps", "terms", "meetings"}) CHECK(without.at(key) == with.at(key));
  for (const std::string& table : {run("Z62", flags).out, run_coset(folder, {"inspect", "r.h5"}).out}) {
    CHECK(contains(table, "\nstep            value         terms  dropped L1  dropped L2  seconds     memory\n"));
    CHECK(contains(table, "\n   5   0.506851931046        23,556    4.60e+01 "));
    CHECK_FALSE(contains(table, "+-"));
  }
}

TEST_CASE_FIXTURE(KickedIsing, "each of several observables, and each overlap, gets the estimate of a run of its own") {
  const Words flags = {"--repeat", "5", "--cutoff", "1e-3", "--overlap", "Z62 + 2 Y62"};
  Words both = flags;
  both.insert(both.end(), {"--observable", "Z62"});
  const Json alone = report("Z62", flags);
  const std::string table = run("Z0", both).out;
  both.emplace_back("--json");
  const Json second = Json::parse(run("Z0", both).out).at("observables").at(1);
  for (const char* key : {"uncertainty", "uncertainty_kind", "overlap_uncertainty", "overlap_uncertainty_kind"}) {
    CHECK(second.at(key) == alone.at(key));
  }
  CHECK(alone.at("overlap_uncertainty_kind") == Json{"estimate", "estimate"});

  // Each observable has five rows of steps, and then five of overlaps.
  const std::vector<Words> rows = rows_of(table);
  REQUIRE(rows.size() == 20);
  check_row(rows[14], 5, alone);
  CHECK(rows[19][5] + " +- " + rows[19][7] == value_text(alone.at("overlaps")[1], alone.at("overlap_uncertainty")[1]));
  CHECK(rows[19][8] == "e");
}

TEST_CASE_FIXTURE(Command, "a run that drops every term claims no digit") {
  const Json printed = report("Z0", {"--cutoff", "2"});
  CHECK(printed.at("terms") == 0);
  CHECK(printed.at("uncertainty") == 1);
  CHECK(contains(run("Z0", {"--cutoff", "2"}).out, " 0.0 +- 1.0 "));
}

TEST_CASE_FIXTURE(Command, "a truncated gradient is said to have no uncertainty") {
  CHECK(contains(run("Z0", {"--gradient", "--cutoff", "0.3"}).out, "does not cover the derivatives"));
  CHECK_FALSE(contains(run("Z0", {"--gradient"}).out, "does not cover the derivatives"));
}

TEST_CASE_FIXTURE(Command, "a guided run reports its last step, under its number and time") {
  const Words flags = {"--rule", "guided", "--guide-factor", "0.25", "--repeat", "3"};
  const Json printed = report("Z0", flags);
  CHECK(printed.at("value").get<double>() == near(std::cos(0.9)));
  CHECK(printed.at("step") == 3);
  CHECK(printed.at("steps").size() == 1);
  const std::string table = run("Z0", flags).out;
  CHECK(contains(table, "guided by a factor of 0.25"));
  REQUIRE(rows_of(table).size() == 1);
  check_row(rows_of(table)[0], 3, printed);

  subcommand = "evolve";
  circuit = "0.5 X0";
  const Words evolution = {"--rule", "guided", "--time", "2", "--steps", "4"};
  CHECK(report("Z0", evolution).at("steps").at(0).at("time") == 2);
  const Outcome outcome = run("Z0", evolution);
  CHECK(contains(outcome.out, "\n   4          2 "));
  CHECK(contains(outcome.out, "The uncertainty covers truncation only."));
}

TEST_CASE_FIXTURE(Command, "what a guided run cannot give is refused") {
  for (Words flags : std::vector<Words>{{"--overlap", "Z0"}, {"--output", "r.h5"}, {"--direction", "schrodinger"}}) {
    flags.insert(flags.end(), {"--rule", "guided"});
    check_refused(run("Z0", flags), 2, "--rule guided cannot be combined with " + flags[0]);
  }
  check_refused(run("Z0", {"--rule", "guided", "--gradient"}), 2, "--gradient cannot be combined with --rule guided");
  check_refused(run("Z0", {"--rule", "guided", "--guide-factor", "2"}), 2, "--guide-factor must be over 0 and at most");
  check_refused(run("Z0", {"--rule", "plain", "--guide-factor", "0.5"}), 2, "--guide-factor needs --rule guided");
  CHECK(folder.entries() == 1);
}

TEST_CASE_FIXTURE(KickedIsing,
                  "at the budget, the rows that waited are printed, and only a bare run hears of converge") {
  const std::string budget = "export COSET_MEMORY_BUDGET=8M";
  const Words flags = {"--repeat", "20", "--cutoff", "2e-4", "--backend", "serial"};
  const Outcome stopped = run("Z62", flags, budget);
  CHECK(stopped.status == 3);
  Words json_flags = flags;
  json_flags.emplace_back("--json");
  const Json steps = Json::parse(run("Z62", json_flags, budget).out).at("steps");
  REQUIRE(rows_of(stopped.out).size() == steps.size());
  check_row(rows_of(stopped.out).back(), steps.size(), steps.back());
  CHECK(steps.back().at("uncertainty_kind") == "estimate");
  CHECK_FALSE(contains(stopped.err, "No truncation was asked for"));
  CHECK(contains(run("Z62", {"--repeat", "20"}, budget).err, "No truncation was asked for. 'coset converge'"));
}

TEST_CASE_FIXTURE(KickedIsing, "a signal prints the rows that waited, and then ends the command") {
  // The first step drops nothing, so its row shows that the run is under way. The third drops much.
  const Words job = {"run", circuit, "--observable", "Z62", "--repeat", "1000000", "--max-terms", "20"};
  std::size_t waited = 0;
  for (auto pause = std::chrono::milliseconds(20); waited == 0 && pause.count() < 10'000; pause *= 4) {
    std::filesystem::remove(folder / "table");
    const Outcome outcome = run_coset(folder, job, "exec >table", [&](int process) {
      REQUIRE(appears(folder / "table"));
      for (int wait = 0; wait < 6000 && rows_of(folder.read("table")).empty(); ++wait) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
      }
      std::this_thread::sleep_for(pause);
      ::kill(process, SIGTERM);
      std::this_thread::yield();
      ::kill(process, SIGTERM);  // as `timeout` does
    });
    CHECK(outcome.status == 128 + SIGTERM);
    for (const Words& row : rows_of(folder.read("table"))) waited += row.at(4) == "range" ? 1 : 0;
  }
  CHECK(waited > 0);
}

}  // namespace
}  // namespace coset::test
