// What an exchange needs from the execution space, besides a RowPort. on_spaces.cpp implements it.
#pragma once

#include <coset/simulation/distributed/exporter.hpp>
#include <coset/simulation/distributed/parcel.hpp>
#include <coset/simulation/engine/memory_budget.hpp>

#include <cstdint>
#include <memory>

namespace coset::detail {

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
  virtual std::unique_ptr<Parcel> make_parcel(MemoryBudget& budget) const = 0;
  virtual std::unique_ptr<Exporter> make_exporter(MemoryBudget& budget) const = 0;
};

/// For the spaces that `propagate` takes.
template <class Space>
std::unique_ptr<ExchangeSpace> make_exchange_space(const Space& space, ExchangeSpace::Settings settings);

}  // namespace coset::detail
