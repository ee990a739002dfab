// The export way through a gate: each term stays on the rank that owns its key, and only what the gate makes of it is
// sent.
#pragma once

#include <coset/simulation/distributed/exchange/row_exchange.hpp>
#include <coset/simulation/distributed/export/export_gate.hpp>
#include <coset/simulation/store/term_store.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace coset::detail {

/// The kernels that apply one gate to terms that stay with their owners, a batch at a time. A batch must hold whole
/// classes, counting the batches of all ranks together. Addresses are in the memory where the terms lie.
///
/// What a rank sends to another is `ExportTables::blocks` blocks of rows. Block d holds rows whose keys are the gate's
/// step d times those of their sources. Its scratch only grows. Every function may throw BudgetReached.
class Exporter {
 public:
  struct Emission {
    /// The rows of each block for each rank in turn, this one included.
    std::vector<std::uint64_t> blocks;
    std::uint64_t rows_premerged = 0;  ///< of those for other ranks
    std::uint64_t fallbacks = 0;
  };

  struct Terms {
    const Word* rows;
    std::uint64_t count;
  };

  /// What all batches of a gate did on this rank.
  struct Yield {
    Dropped dropped;
    std::uint64_t slope = 0;  ///< see PassOutcome
    std::vector<Word> support;
  };

  virtual ~Exporter() = default;

  /// `gate` must last until `end`.
  virtual void begin(const ExportGate& gate) = 0;

  /// Returns room for the source rows of a batch. Each of them must meet the gate, unless the gate is always active.
  virtual Word* room_for_sources(std::uint64_t rows) = 0;

  /// Fills `buffer` with what the gate makes of those sources. Nothing is truncated.
  virtual Emission emit(std::uint64_t rows, MessageBuffer& buffer) = 0;

  /// Sums and truncates all that the ranks emitted for this one from a batch. The result lasts until the next call.
  virtual Terms absorb(const Word* rows, std::span<const std::uint64_t> blocks) = 0;

  virtual Yield end() = 0;
};

/// Cuts a window so that each gate that crosses ranks is a part of its own, and all that lies between two such gates is
/// one part.
std::vector<Window> cut_at_crossings(const Window& window, const std::function<bool(const WindowGate&)>& crosses_ranks);

/// Takes terms that are with their owners through a gate whose outputs cross ranks.
///
/// The rows that meet the gate are set aside in batches of whole classes. Batch by batch, all ranks emit, exchange and
/// absorb, so that what a gate multiplies its input by is only ever held for one batch.
class ExportWay {
 public:
  /// The arguments must outlive it.
  ExportWay(const Ranks& ranks, RowExchange& exchange, std::unique_ptr<Exporter> exporter)
      : ranks_(ranks), exchange_(exchange), exporter_(std::move(exporter)) {}

  struct Job {
    const Window& window;  ///< a window that holds only this gate
    const ExportGate& gate;
    std::uint64_t seed;
    std::uint64_t fullest;  ///< the most rows that a rank has
    /// If set, it stops before a batch that could take this rank past so many rows.
    std::optional<std::uint64_t> most_rows;
  };

  /// Returns this rank's part of what the batches yielded. If it has stopped, the next call must be for the same gate,
  /// and goes on with the batch that was next.
  Exporter::Yield apply(const Job& job, RowPort& port);

  bool has_stopped() const { return next_batch_ < route_.buckets; }

  /// The share of the rows to be sent that was left after premerge, at the last gate that merged any.
  double share_left_by_premerge() const { return share_left_; }

 private:
  /// Does the next `batches` batches. Returns false if it stopped for lack of room.
  bool sweep(const Job& job, RowPort& port, std::uint32_t batches);

  const Ranks& ranks_;
  RowExchange& exchange_;
  std::unique_ptr<Exporter> exporter_;
  Route route_{.buckets = 0};  // a bucket is a batch
  std::uint32_t next_batch_ = 0;
  double share_left_ = 1;
};

}  // namespace coset::detail
