#pragma once

#include <coset/simulation/distributed/exchange_space.hpp>
#include <coset/simulation/distributed/ranks.hpp>
#include <coset/simulation/distributed/row_port.hpp>
#include <coset/simulation/propagate.hpp>

#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace coset::detail {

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
class Courier {
 public:
  /// Fills a parcel, and returns how many of its rows are in each block for each rank in turn. If it returns nothing,
  /// which it must on all ranks or on none, the chunks end there.
  using Pack = std::function<std::optional<std::vector<std::uint64_t>>(Parcel&)>;
  /// Is given the rows that came, and their numbers by rank and block.
  using Unpack = std::function<void(const Word* rows, std::span<const std::uint64_t> blocks)>;

  /// The arguments must outlive it. It makes a collective call.
  Courier(const Ranks& ranks, const ExchangeSpace& space, MemoryBudget& budget, std::uint64_t chunk_bytes = 0);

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
  std::array<std::unique_ptr<Parcel>, 2> outgoing_;
  std::array<std::unique_ptr<Parcel>, 2> incoming_;
};

}  // namespace coset::detail
