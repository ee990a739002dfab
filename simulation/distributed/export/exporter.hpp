#pragma once

#include <coset/simulation/distributed/exchange/row_exchange.hpp>
#include <coset/simulation/distributed/export/export_gate.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace coset::detail {

/// The kernels that apply one gate to terms that stay at their homes, a batch at a time. A batch must hold whole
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

  /// Of all batches.
  struct Yield {
    Dropped dropped;
    std::uint64_t slope = 0;  ///< see PassOutcome
    std::vector<Word> support;
  };

  Exporter() = default;
  Exporter(const Exporter&) = delete;
  Exporter& operator=(const Exporter&) = delete;
  virtual ~Exporter() = default;

  /// `gate` must last until `end`.
  virtual void begin(const ExportGate& gate) = 0;

  /// Room for the sources of a batch. Each must meet the gate, unless that is always active.
  virtual Word* room_for_sources(std::uint64_t rows) = 0;

  /// Fills `parcel` with what the gate makes of those sources. Nothing is truncated.
  virtual Emission emit(std::uint64_t rows, MessageBuffer& buffer) = 0;

  /// Sums and truncates all that the ranks emitted for this one from a batch. The result lasts until the next call.
  virtual Terms absorb(const Word* rows, std::span<const std::uint64_t> blocks) = 0;

  virtual Yield end() = 0;
};

}  // namespace coset::detail
