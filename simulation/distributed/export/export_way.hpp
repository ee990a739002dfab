#pragma once

#include <coset/simulation/distributed/exchange/row_exchange.hpp>
#include <coset/simulation/distributed/export/exporter.hpp>
#include <coset/simulation/store/term_store.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

namespace coset::detail {

/// Each gate that crosses ranks alone, and all that lies between two of them as one.
std::vector<Window> cut_at_crossings(const Window& window, const std::function<bool(const WindowGate&)>& crosses_ranks);

/// Takes terms that are at their homes through a gate whose outputs cross ranks.
///
/// The rows that meet the gate are set aside in batches of whole classes. Batch by batch, all ranks emit, exchange and
/// absorb, so that what a gate multiplies its input by is only ever held for one batch.
class ExportWay {
 public:
  /// The arguments must outlive it.
  ExportWay(const Ranks& ranks, RowExchange& exchange, std::unique_ptr<Exporter> exporter)
      : ranks_(ranks), exchange_(exchange), exporter_(std::move(exporter)) {}

  struct Job {
    const Window& window;  ///< of this gate alone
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

  /// What premerge has left of the rows that it could have merged, lately.
  double share_left_by_premerge() const { return share_left_; }

 private:
  /// Returns false if it stopped.
  bool sweep(const Job& job, RowPort& port, std::uint32_t batches);

  const Ranks& ranks_;
  RowExchange& exchange_;
  std::unique_ptr<Exporter> exporter_;
  Route route_{.buckets = 0};  // a bucket is a batch
  std::uint32_t next_batch_ = 0;
  double share_left_ = 1;
};

}  // namespace coset::detail
