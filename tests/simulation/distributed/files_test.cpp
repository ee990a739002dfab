// Checkpoints and result files that many ranks write.
#include <coset/io/checkpoint_file.hpp>
#include <coset/io/result_file.hpp>
#include <coset/simulation/run/stored_sum.hpp>

#include <doctest/doctest.h>
#include <sys/resource.h>

#include <csignal>
#include <fstream>
#include <numbers>

#include "groups.hpp"
#include "io/scratch_folder.hpp"
#include "simulation/support/compare.hpp"
#include "simulation/support/random_circuits.hpp"

namespace coset::test {
namespace {

/// A run, and a folder that all ranks use.
struct SharedRun {
  SharedRun() = default;
  SharedRun(const SharedRun&) = delete;
  SharedRun& operator=(const SharedRun&) = delete;
  ~SharedRun() { sum_over_world(0); }

  /// Resumes, and is stopped by the last rank alone after so many reports of progress, unless that is 0.
  std::optional<PropagateResult> go_on(const Communicator& ranks, std::size_t reports, const Engine& engine) const {
    std::atomic<bool> stop = false;
    CheckpointFile checkpoint(file, {.resume = true, .stop = &stop});
    PropagateOptions own = on(ranks, options, exchange);
    own.checkpoint = &checkpoint;
    own.on_progress = [&](const Progress&) { stop = stop || (--reports == 0 && ranks.rank() == ranks.size() - 1); };
    try {
      return engine(circuit, observable, own);
    } catch (const RunInterrupted&) {
      return std::nullopt;
    }
  }

  template <class Work>
  static std::string message_of(const Work& work) {
    try {
      work();
    } catch (const std::runtime_error& error) {
      return error.what();
    }
    return "no error";
  }

  ScratchFolder own_folder;
  std::filesystem::path folder = from_first_rank(own_folder.path());
  std::filesystem::path file = folder / "run.h5";
  Random random{7};
  Circuit circuit = cx_bricks(random, 8, 2, 0.5);
  PauliSum observable = local_observable(random, 8, 4);
  PropagateOptions options = {.repeat = 8, .cutoff = 2e-3};
  Exchange exchange = Exchange::automatic;
};

/// Limits the size of the files that one rank writes, for as long as it lives.
struct SizeLimit {
  SizeLimit(int rank, rlim_t bytes) {
    ::getrlimit(RLIMIT_FSIZE, &before);
    static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
    const rlimit lowered{bytes, before.rlim_max};
    if (world().rank() == rank) ::setrlimit(RLIMIT_FSIZE, &lowered);
  }
  SizeLimit(const SizeLimit&) = delete;
  SizeLimit& operator=(const SizeLimit&) = delete;
  ~SizeLimit() { ::setrlimit(RLIMIT_FSIZE, &before); }

  rlimit before{};
};

TEST_CASE_FIXTURE(SharedRun, "a run that goes from one number of ranks to another has the bits of an unbroken one") {
  const Outcome unbroken(public_engines().front()(circuit, observable, options));
  std::size_t turn = 0;
  for (const Communicator& ranks : {groups()[0], groups()[1], Communicator(), groups()[2]}) {
    const Engine& engine = rank_engines()[turn++];
    if (world().rank() == ranks.rank()) CHECK(!go_on(ranks, 3, engine));
    sum_over_world(0);
  }
  CHECK(unbroken.bitwise_difference(go_on(world(), 0, rank_engines()[0]).value()) == "");
  if (world().rank() == 0) CHECK(own_folder.entries() == 1);
}

TEST_CASE_FIXTURE(SharedRun, "ranks that are stopped inside a window resume with the bits of an unbroken run") {
  options.repeat = 3;
  const Outcome unbroken(public_engines().front()(circuit, observable, options));
  for (const Exchange way : {Exchange::automatic, Exchange::regroup, Exchange::export_rows}) {
    for (std::size_t reports = 5; reports < 40; reports += 11) {
      CAPTURE(reports);
      if (world().rank() == 0) {
        std::filesystem::remove(file);
        CHECK(!go_on({}, reports, engines_with({.room = 16}).front()));
      }
      sum_over_world(0);
      exchange = way;
      go_on(world(), 2, rank_engines()[2 + reports % 2]);
      CHECK(unbroken.bitwise_difference(go_on(world(), 0, rank_engines()[reports % 2]).value()) == "");
    }
  }
}

TEST_CASE_FIXTURE(SharedRun, "a part of a checkpoint that is missing or damaged is named") {
  const PropagateResult first_half = public_engines().front()(circuit, observable, {.repeat = 4, .cutoff = 2e-3});
  observable = first_half.sum.to_pauli_sum();
  CHECK(!go_on(world(), 1, rank_engines()[0]));
  const std::string whole = world().rank() == 0 ? own_folder.read("run.h5") : "";

  // The run was saved before its first gate, so the file holds the coefficients of the observable.
  const auto place_of = [&](double coefficient) {
    const auto find = [&](double number) { return whole.find({reinterpret_cast<const char*>(&number), 8}); };
    return std::min(find(coefficient), find(-coefficient));
  };
  std::size_t last = 0;
  for (std::size_t term = 0; term < observable.size() && !whole.empty(); ++term) {
    last = std::max(last, place_of(observable.coefficient(term)));
  }
  const auto refusal = [&](const std::function<void(std::string&)>& damage, const Communicator& ranks) {
    if (std::string bytes = whole; !bytes.empty()) {
      damage(bytes);
      own_folder.write("run.h5", bytes);
    }
    sum_over_world(0);
    // A checkpoint is for one run at a time, so the groups take turns.
    std::string message;
    for (int size = 1; size <= world().size(); ++size) {
      if (ranks.size() == size) message = message_of([&] { go_on(ranks, 0, rank_engines()[0]); });
      sum_over_world(0);
    }
    return message;
  };
  for (const Communicator& ranks : std::span(groups()).first(2)) {
    const std::string blank = refusal([&](std::string& bytes) { bytes.replace(last - 168, 176, 176, '\0'); }, ranks);
    CHECK_MESSAGE(blank.ends_with(" is missing, in the part that rank 3 of 4 wrote"), blank);
    const std::string flipped = refusal([&](std::string& bytes) { bytes.at(last) ^= 1; }, ranks);
    CHECK(flipped ==
          file.string() + ": /sum/rows is damaged: it does not match its checksum, in the part that rank 3 of 4 wrote");
  }
}

TEST_CASE_FIXTURE(SharedRun, "a write that fails on one rank leaves the old file whole") {
  CHECK(!go_on(world(), 4, rank_engines()[0]));
  const PropagateResult result = rank_engines()[0](circuit, observable, on(world(), options));
  write_result(folder / "result.h5", {.qubits = 8}, result);
  const std::string before = own_folder.read("run.h5") + own_folder.read("result.h5");
  {
    const SizeLimit limit(2, 1000);
    const std::string saving = message_of([&] { go_on(world(), 4, rank_engines()[0]); });
    CHECK_MESSAGE(saving.ends_with("run.h5: cannot be written: cannot write /sum/rows (File too large)"), saving);
    const std::string writing = message_of([&] { write_result(folder / "result.h5", {.qubits = 8}, result); });
    CHECK_MESSAGE(writing.ends_with("(File too large)"), writing);
  }
  CHECK(own_folder.read("run.h5") + own_folder.read("result.h5") == before);
  if (world().rank() == 0) CHECK(own_folder.entries() == 2);
}

TEST_CASE_FIXTURE(SharedRun, "a result file has the terms of one rank in the same order") {
  SUBCASE("generic terms") {}
  SUBCASE("terms of one magnitude") {
    circuit = ising_step(1, 8, std::numbers::pi / 4, 0);
    observable = {{"Z0 Z1 Z2 Z3 Z4 Z5 Z6 Z7", 1}};
    options.repeat = 1;
  }
  SUBCASE("fewer terms than ranks") { circuit = Circuit(8), observable = {{"Z0", 1}}; }
  SUBCASE("no terms") { options.cutoff = 100; }
  const PropagateResult alone = public_engines().front()(circuit, observable, options);
  write_result(file, {.qubits = 8}, rank_engines()[0](circuit, observable, on(world(), options)));
  const SavedResult saved = read_result(file);
  CHECK(saved.sum == alone.sum.to_pauli_sum());
  CHECK(bitwise_difference(saved.steps, alone.steps) == "");
}

TEST_CASE_FIXTURE(SharedRun, "no rank holds more than its share of an eighth of a large sum while it is put in order") {
  const PauliSum expected = public_engines().front()(circuit, observable, options).sum.to_pauli_sum();
  const PropagateResult result = rank_engines()[0](circuit, observable, on(world(), options));
  const detail::StoredSum sum = detail::stored_sum_of(result.sum)->with_small_part_rows(1);
  std::uint64_t seen = 0;
  sum.take_turns([&](std::uint64_t position, const detail::StoredSum::ChunkSource& for_each_chunk) {
    for_each_chunk([&](const PauliSum& chunk) {
      CHECK(chunk.size() < 2 * expected.size() / 8 / world().size());
      PauliSum part;
      for (; part.size() < chunk.size(); ++position)
        part.add(expected.string(position), expected.coefficient(position));
      CHECK(chunk == part);
      seen += chunk.size();
    });
  });
  CHECK(sum_over_world(seen) == expected.size());
}

}  // namespace
}  // namespace coset::test
