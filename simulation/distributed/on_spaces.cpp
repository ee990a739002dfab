// Connects the exchange to Kokkos's execution spaces.

#include <coset/simulation/distributed/exchange_space.hpp>
#include <coset/simulation/distributed/space_exporter.hpp>
#include <coset/simulation/distributed/tuning.hpp>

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

  std::unique_ptr<Parcel> make_parcel(MemoryBudget& budget) const override {
    return std::make_unique<SpaceParcel<Space>>(space_, budget, settings_.is_staged);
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

#ifdef KOKKOS_ENABLE_SERIAL
template std::unique_ptr<ExchangeSpace> make_exchange_space(const Kokkos::Serial&, ExchangeSpace::Settings);
#endif
#ifdef KOKKOS_ENABLE_OPENMP
template std::unique_ptr<ExchangeSpace> make_exchange_space(const Kokkos::OpenMP&, ExchangeSpace::Settings);
#endif
#ifdef KOKKOS_ENABLE_CUDA
template std::unique_ptr<ExchangeSpace> make_exchange_space(const Kokkos::Cuda&, ExchangeSpace::Settings);
#endif
#ifdef KOKKOS_ENABLE_THREADS
template std::unique_ptr<ExchangeSpace> make_exchange_space(const Kokkos::Threads&, ExchangeSpace::Settings);
#endif

}  // namespace coset::detail
