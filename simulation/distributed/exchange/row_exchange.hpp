// Moves rows between the stores of all ranks.
#pragma once

#include <coset/simulation/comm/ranks.hpp>
#include <coset/simulation/propagate.hpp>
#include <coset/simulation/store/memory_budget.hpp>
#include <coset/simulation/store/row_port.hpp>
#include <coset/simulation/terms/row.hpp>

#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace coset::detail {

class Exporter;

/// Memory for rows on their way between kernels and MPI. It only grows. Where MPI cannot reach the memory of the
/// kernels, it has a second part in pinned host memory.
class MessageBuffer {
 public:
  virtual ~MessageBuffer() = default;

  /// Sets the length, and loses the contents. Returns the address for kernels. Throws BudgetReached.
  virtual Word* resize(std::uint64_t words) = 0;

  /// Returns the address for MPI.
  virtual Word* for_mpi() = 0;

  /// Makes what kernels have written visible to MPI.
  virtual void seal() = 0;

  /// Makes what MPI has written visible to kernels, and returns where they find it.
  virtual const Word* unseal() = 0;
};

/// What an exchange needs from the execution space, besides a RowPort. on_spaces.cpp implements it.
struct ExchangeSpace {
  struct Settings {
    /// Whether MPI is given copies in pinned host memory.
    bool is_staged = false;
    /// See EngineOverrides.
    bool portable = false;
  };

  /// How much a rank should send at a time if memory allows.
  std::uint64_t chunk_bytes;

  // The budget must outlive the results of these two.
  std::function<std::unique_ptr<MessageBuffer>(MemoryBudget&)> make_buffer;
  std::function<std::unique_ptr<Exporter>(MemoryBudget&)> make_exporter;
};

/// It is defined for the spaces that `propagate` takes, and only in a build with MPI.
template <class Space>
ExchangeSpace make_exchange_space(const Space& space, ExchangeSpace::Settings settings);

/// Adds the time that it lives to a number of seconds.
class Stopwatch {
 public:
  explicit Stopwatch(double& seconds) : seconds_(seconds) {}
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() { seconds_ += std::chrono::duration<double>(std::chrono::steady_clock::now() - began_).count(); }

 private:
  double& seconds_;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
};

/// Calls `work` with a port that has been opened, and closes it whatever happens.
void use_and_close(RowPort& port, const std::function<void()>& work);

/// Carries rows between all ranks, a chunk at a time. While one chunk is on its way, the one before is unpacked and the
/// one after is packed.
class RowExchange {
 public:
  /// Fills a buffer, and returns the number of rows in each block for each rank in turn. Returning nothing ends the
  /// exchange, and must happen on all ranks or on none.
  using Pack = std::function<std::optional<std::vector<std::uint64_t>>(MessageBuffer&)>;
  /// Receives the rows that came, and how many of them are in each block from each rank in turn.
  using Unpack = std::function<void(const Word* rows, std::span<const std::uint64_t> blocks)>;

  /// `ranks` and `budget` must outlive this object. Constructing it is a collective call.
  RowExchange(const Ranks& ranks, const ExchangeSpace& space, MemoryBudget& budget, std::uint64_t chunk_bytes = 0);

  /// How many rows to pack at a time.
  std::uint64_t chunk_rows(RowShape shape) const;

  /// Packs, sends and unpacks up to `chunks` chunks. All ranks must give the same number.
  void carry(std::uint64_t chunks, RowShape shape, const Pack& pack, const Unpack& unpack);

  /// Sends the rows of each bucket to its owner. No rank has more than `fullest` rows.
  void deliver(RowPort& port, RowShape shape, const Route& route, std::span<const std::uint32_t> owners,
               std::uint64_t fullest);

  /// What this rank has sent since the report was last cleared.
  ExchangeReport traffic;

 private:
  const Ranks& ranks_;
  std::uint64_t chunk_bytes_;
  std::array<std::unique_ptr<MessageBuffer>, 2> outgoing_;
  std::array<std::unique_ptr<MessageBuffer>, 2> incoming_;
};

}  // namespace coset::detail
