// When operations on tables allocate, free and wait, watched through Kokkos's tool callbacks.
#include <doctest/doctest.h>
#include <coset/algorithms/group_by.hpp>
#include <coset/algorithms/project.hpp>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <functional>
#include <map>
#include <new>
#include <optional>
#include <thread>

#include "transfer.hpp"

#ifdef COSET_SANITIZE
#include <sanitizer/lsan_interface.h>
#endif

namespace coset::test {
namespace {

using Space = Kokkos::DefaultExecutionSpace;
const std::vector<Aggregate> aggregates = {{Statistic::max, "float64"}, {Statistic::count}};

/// Follows Coset's allocations while it lives, and can make one fail. The failed one is never freed.
class Allocations {
 public:
  explicit Allocations(int failing = -1) : failing_(failing) {
    current = this;
    Kokkos::Tools::Experimental::set_allocate_data_callback(on_allocate);
    Kokkos::Tools::Experimental::set_deallocate_data_callback(on_free);
  }
  Allocations(const Allocations&) = delete;
  Allocations& operator=(const Allocations&) = delete;
  ~Allocations() { Kokkos::Tools::Experimental::set_callbacks(before_); }

  [[nodiscard]] auto live(const std::string& label) const {
    return std::ranges::count_if(labels, [&](const auto& entry) { return entry.second == label; });
  }

  int made = 0;
  std::map<const void*, std::string> labels;
  std::function<void()> before_free = [] {};

 private:
  static void on_allocate(Kokkos::Tools::SpaceHandle /*space*/, const char* label, const void* address,
                          std::uint64_t /*bytes*/) {
    if (!std::string_view(label).starts_with("coset::")) return;
    if (current->made++ == current->failing_) {
#ifdef COSET_SANITIZE
      __lsan_ignore_object(address);
#endif
      throw std::bad_alloc();
    }
    current->labels[address] = label;
  }

  static void on_free(Kokkos::Tools::SpaceHandle /*space*/, const char* /*label*/, const void* address,
                      std::uint64_t /*bytes*/) {
    if (current->labels.erase(address) != 0) current->before_free();
  }

  static inline Allocations* current = nullptr;
  Kokkos::Tools::Experimental::EventSet before_ = Kokkos::Tools::Experimental::get_callbacks();
  int failing_;
};

/// Makes each allocation of `operation` fail in turn. Returns how many it has.
int fail_each_allocation(const std::function<void()>& operation, const std::function<void()>& before_free = [] {}) {
  for (int failing = 0;; ++failing) {
    Allocations allocations(failing);
    allocations.before_free = before_free;
    try {
      operation();
      return failing;
    } catch (const std::bad_alloc&) {
      CHECK(allocations.labels.empty());
    }
  }
}

TEST_CASE("a failed allocation leaks nothing and harms no input") {
  const Space space;
  const PlainTable plain = table_of_every_type(5000, 1);
  const Table<Space> table = to_table(space, plain);
  CHECK(fail_each_allocation([&] { project(space, table, {6, 5, 4}); }) == 4);
  Table<Space> kept = table;
  CHECK(fail_each_allocation([&] {
          CHECK(kept.schema() == table.schema());
          project_into(space, table, {6}, kept);
        }) == 2);
  CHECK(fail_each_allocation([&] {
          Workspace<Space> workspace;
          group_by(space, table, {1, 2}, aggregates, workspace);
        }) >= 6);
  CHECK((to_plain(space, table) == plain));
}

TEST_CASE("checks come before any allocation, and an empty table allocates only its count") {
  const Space space;
  const Table<Space> table = to_table(space, table_of_every_type(10, 1));
  const Table<Space> empty = to_table(space, table_of_every_type(0, 1));
  Workspace<Space> workspace;
  const Allocations allocations;
  CHECK_THROWS(project(space, table, {0, 1, 99}));
  CHECK_THROWS(group_by(space, table, {0}, {{Statistic::count}, {Statistic::sum, 99}}, workspace));
  CHECK(allocations.made == 0);
  CHECK(project(space, empty, {0, 1}).known_rows() == 0);
  CHECK(group_by(space, empty, {0}, aggregates, workspace).known_rows() == 0);
  CHECK(allocations.made == 2);
}

TEST_CASE("with a warm workspace a group-by allocates only its result, which lets go of its source") {
  const Space space;
  Workspace<Space> workspace;
  const Allocations allocations;
  std::optional<Table<Space>> table = to_table(space, table_of_every_type(5000, 1));
  group_by(space, *table, {1, 2}, aggregates, workspace);
  const int before = allocations.made;
  const Table<Space> result = group_by(space, *table, {1, 2}, aggregates, workspace);
  CHECK(allocations.made - before == 5);
  CHECK(allocations.live("coset::Table::float32") == 1);
  table.reset();
  result.wait();
  CHECK(allocations.live("coset::Table::float32") == 0);
}

#ifdef KOKKOS_ENABLE_CUDA
/// An instance on a stream of its own, whose work can be held up.
class Lane {
 public:
  Lane() {
    REQUIRE(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking) == cudaSuccess);
    space_.emplace(stream_);
  }
  Lane(const Lane&) = delete;
  Lane& operator=(const Lane&) = delete;
  ~Lane() {
    open();
    space_->fence();
    space_.reset();
    cudaStreamDestroy(stream_);
  }

  [[nodiscard]] const Space& space() const { return *space_; }
  [[nodiscard]] bool is_idle() const { return cudaStreamQuery(stream_) == cudaSuccess; }

  /// Nothing that is queued from now on runs before `open`, or before the time is up.
  void close(std::chrono::milliseconds longest = std::chrono::seconds(20)) {
    longest_ = longest;
    is_open_ = false;
    REQUIRE(cudaLaunchHostFunc(stream_, hold, this) == cudaSuccess);
  }
  void open() { is_open_ = true; }

 private:
  static void hold(void* lane) {
    const Lane& self = *static_cast<Lane*>(lane);
    const auto deadline = std::chrono::steady_clock::now() + self.longest_;
    while (!self.is_open_ && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
  }

  cudaStream_t stream_ = nullptr;
  std::optional<Space> space_;
  std::atomic<bool> is_open_ = true;
  std::chrono::milliseconds longest_{};
};

TEST_CASE("a chain of operations waits for nothing, across instances, and keeps dropped inputs alive") {
  Lane first;
  Lane second;
  const PlainTable plain = table_of_every_type(50'000, 1);
  Workspace<Space> workspace;
  const auto chain = [&](const Table<Space>& source) {
    const auto narrow = project(first.space(), source, {"int64", "float64"});
    const auto groups = group_by(second.space(), narrow, {0}, aggregates, workspace, {.inspect_keys = false});
    return project(second.space(), groups, {0, 1, 2});
  };
  chain(to_table(first.space(), plain)).wait();  // The first launch of a kernel may wait, to load it.

  const Allocations allocations;
  std::optional<Table<Space>> source = to_table(first.space(), plain);
  first.close();
  const Table<Space> result = chain(*source);
  source.reset();
  CHECK(!first.is_idle());
  CHECK(!second.is_idle());
  CHECK(!result.known_rows());
  CHECK(allocations.live("coset::Table::float32") == 1);
  first.open();
  CHECK(group_by_fault(plain, {"int64"}, aggregates, to_plain(second.space(), result)) == "");
  CHECK(allocations.live("coset::Table::float32") == 0);
}

TEST_CASE("after a failure in mid-flight the queued work drains before anything is freed") {
  Lane lane;
  const Table<Space> table = to_table(lane.space(), table_of_every_type(5000, 1));
  int frees = 0;
  const auto project_late = [&] {
    lane.close(std::chrono::milliseconds(30));
    project(lane.space(), table, {6, 5, 4});
  };
  fail_each_allocation(project_late, [&] {
    CHECK(lane.is_idle());
    ++frees;
  });
  CHECK(frees == 1 + 2 + 3 + 4);
}
#endif

}  // namespace
}  // namespace coset::test
