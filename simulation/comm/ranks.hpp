// The collective calls of a run. They end on all ranks if one fails, so that no rank waits for ever.
#pragma once

#include <coset/simulation/comm/transport.hpp>
#include <coset/simulation/communicator.hpp>

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace coset::detail {

/// What the other ranks throw when one has failed, unless it ran out of memory.
class RankFailed : public std::runtime_error {
 public:
  RankFailed(int rank, const std::string& cause)
      : std::runtime_error("on rank " + std::to_string(rank) + ": " + cause) {}
};

/// The ranks of a communicator.
///
/// Each operation begins with a roll call, which is always the same message. A rank that has thrown unwinds to the
/// nearest `together`, and from there answers the next roll call with its failure. All others then unwind too.
/// With one rank, nothing is sent.
class Ranks {
 public:
  using Words = Transport::Words;
  using ConstWords = Transport::ConstWords;

  explicit Ranks(std::unique_ptr<Transport> transport = nullptr);

  /// The result lasts as long as the communicator or a copy of it.
  static const Ranks& of(const Communicator& communicator);

  int rank() const { return rank_; }
  int size() const { return size_; }
  bool reaches_device_memory() const { return transport_ && transport_->reaches_device_memory(); }

  /// Calls `work`, and returns once all ranks have. If it throws on any, this throws on all: std::bad_alloc if that was
  /// the lowest such rank's failure, and otherwise a rank's own exception or RankFailed.
  void together(const std::function<void()>& work) const;

  // All other collective calls must be made within `together`.

  void wait_for_all() const;

  /// Adds the words of all ranks, modulo 2^64.
  void add(Words words) const;
  std::uint64_t sum(std::uint64_t own) const;

  /// Returns the words of each rank in turn. All must give the same number of words.
  std::vector<std::uint64_t> gather(ConstWords own) const;
  std::uint64_t least(std::uint64_t own) const;
  std::uint64_t most(std::uint64_t own) const;

  /// Returns what rank `from` gave. The arguments of the others are ignored.
  std::vector<std::uint64_t> broadcast(int from, ConstWords words) const;
  std::string broadcast(int from, const std::string& text) const;

  /// Sends the r-th of `size()` equal parts to rank r, and returns those that came.
  std::vector<std::uint64_t> transpose(ConstWords sent) const;

  /// Counts the ranks on this machine that give the same number as this one does, itself included.
  int count_sharing(std::uint64_t resource) const;

  /// An exchange of words that is under way. The destructor waits until this rank has sent and received all of its own.
  class Transfer {
   public:
    /// See Transport::start_transfer.
    Transfer(const Ranks& ranks, const std::uint64_t* sent, ConstWords sent_words, std::uint64_t* received,
             ConstWords received_words);
    Transfer(const Transfer&) = delete;
    Transfer& operator=(const Transfer&) = delete;
    ~Transfer() { transport_.finish_transfer(); }

   private:
    Transport& transport_;
  };

 private:
  enum class Call : std::uint8_t { begin, end, wait, add, gather, broadcast, transpose, transfer };

  /// An exception as it travels between ranks. It has a fixed size, so that passing it on needs no memory.
  struct Failure {
    int rank = 0;
    bool is_out_of_memory = false;
    std::array<char, 2043> cause{};

    /// Describes the exception that is being handled.
    static Failure current(int rank);
    [[noreturn]] void raise() const;
  };

  /// Holds a roll call, which tells the others of `own` if that is not null. Returns whether no rank has failed, and
  /// otherwise sets `failure_` to the failure of the lowest.
  bool all_are_well(Call call, std::uint64_t words, const Failure* own) const;
  void roll_call(Call call, std::uint64_t words = 0) const;

  std::unique_ptr<Transport> transport_;
  int rank_ = 0;
  int size_ = 1;
  /// This is set from the roll call that tells of it until the nearest `together` ends. Every call throws meanwhile, so
  /// it makes no difference if a user's callback catches an exception on the way.
  mutable std::optional<Failure> failure_;
};

}  // namespace coset::detail
