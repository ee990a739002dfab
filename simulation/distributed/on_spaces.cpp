// Connects the exchange to Kokkos's execution spaces.

#include <coset/core/spaces.hpp>
#include <coset/simulation/distributed/exchange/row_exchange.hpp>
#include <coset/simulation/distributed/exchange/tuning.hpp>
#include <coset/simulation/distributed/export/space_exporter.hpp>

namespace coset::detail {
namespace {

template <class Space>
class KokkosExchangeSpace final : public ExchangeSpace {
 public:
  KokkosExchangeSpace(const Space& space, Settings settings) : space_(space), settings_(settings) {}

  std::uint64_t chunk_bytes() const override {
    if (is_host_space<Space>) return exchange_tuning::chunk_bytes_per_thread * space_.concurrency();
    return exchange_tuning::device_chunk_bytes;
  }

  std::unique_ptr<MessageBuffer> make_buffer(MemoryBudget& budget) const override {
    return std::make_unique<SpaceBuffer<Space>>(space_, budget, settings_.is_staged);
  }

  std::unique_ptr<Exporter> make_exporter(MemoryBudget& budget) const override {
    return std::make_unique<SpaceExporter<Space>>(space_, budget, settings_.portable);
  }

 private:
  Space space_;
  Settings settings_;
};

}  // namespace

template <class Space>
std::unique_ptr<ExchangeSpace> make_exchange_space(const Space& space, ExchangeSpace::Settings settings) {
  return std::make_unique<KokkosExchangeSpace<Space>>(space, settings);
}

#define COSET_INSTANTIATE_EXCHANGE(Space) \
  template std::unique_ptr<ExchangeSpace> make_exchange_space(const Space&, ExchangeSpace::Settings);
COSET_DETAIL_FOR_EACH_SPACE(COSET_INSTANTIATE_EXCHANGE)

}  // namespace coset::detail
