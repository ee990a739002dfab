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
  MessageBuffer() = default;
  MessageBuffer(const MessageBuffer&) = delete;
  MessageBuffer& operator=(const MessageBuffer&) = delete;
  virtual ~MessageBuffer() = default;

  /// Gives it this length, and loses what it held. Returns where kernels find it. Throws BudgetReached.
  virtual Word* resize(std::uint64_t words) = 0;

  /// Where MPI reads or writes it.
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

  ExchangeSpace() = default;
  ExchangeSpace(const ExchangeSpace&) = delete;
  ExchangeSpace& operator=(const ExchangeSpace&) = delete;
  virtual ~ExchangeSpace() = default;

  /// How much a rank should send at a time if memory allows.
  virtual std::uint64_t chunk_bytes() const = 0;

  // The budget must outlive what these make.
  virtual std::unique_ptr<MessageBuffer> make_buffer(MemoryBudget& budget) const = 0;
  virtual std::unique_ptr<Exporter> make_exporter(MemoryBudget& budget) const = 0;
};

/// For the spaces that `propagate` takes.
template <class Space>
std::unique_ptr<ExchangeSpace> make_exchange_space(const Space& space, ExchangeSpace::Settings settings);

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
  /// Fills a parcel, and returns how many of its rows are in each block for each rank in turn. If it returns nothing,
  /// which it must on all ranks or on none, the chunks end there.
  using Pack = std::function<std::optional<std::vector<std::uint64_t>>(MessageBuffer&)>;
  /// Is given the rows that came, and their numbers by rank and block.
  using Unpack = std::function<void(const Word* rows, std::span<const std::uint64_t> blocks)>;

  /// The arguments must outlive it. It makes a collective call.
  RowExchange(const Ranks& ranks, const ExchangeSpace& space, MemoryBudget& budget, std::uint64_t chunk_bytes = 0);

  /// How many rows to pack at a time.
  std::uint64_t chunk_rows(RowShape shape) const;

  void carry(std::uint64_t chunks, RowShape shape, const Pack& pack, const Unpack& unpack);

  /// Sends the rows of each bucket to its owner. No rank has more than `fullest` rows.
  void deliver(RowPort& port, RowShape shape, const Route& route, std::span<const std::uint32_t> owners,
               std::uint64_t fullest);

  /// This rank's part, since it was last cleared.
  ExchangeReport traffic;

 private:
  const Ranks& ranks_;
  std::uint64_t chunk_bytes_;
  std::array<std::unique_ptr<MessageBuffer>, 2> outgoing_;
  std::array<std::unique_ptr<MessageBuffer>, 2> incoming_;
};

}  // namespace coset::detail
