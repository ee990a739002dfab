#include <coset/simulation/distributed/export/export_way.hpp>

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace coset::detail {

std::vector<Window> cut_at_crossings(const Window& window,
                                     const std::function<bool(const WindowGate&)>& crosses_ranks) {
  std::vector<Window> parts(1);
  auto noise = window.noise.begin();
  for (std::size_t gate = 0; gate <= window.gates.size(); ++gate) {
    for (; noise != window.noise.end() && noise->gates_before == gate; ++noise) {
      parts.back().noise.emplace_back(*noise).gates_before = parts.back().gates.size();
    }
    if (gate == window.gates.size()) break;
    const bool crosses = crosses_ranks(window.gates[gate]);
    (crosses ? parts.emplace_back() : parts.back()).gates.push_back(window.gates[gate]);
    if (crosses) parts.emplace_back();
  }
  std::erase_if(parts, std::mem_fn(&Window::empty));
  return parts;
}

Exporter::Yield ExportWay::apply(const Job& job, RowPort& port) {
  ExchangeReport& traffic = exchange_.traffic;
  const ExchangeReport before = traffic;
  if (!has_stopped()) {
    const std::uint64_t chunk_rows = exchange_.chunk_rows(job.gate.tables().shape);
    const std::uint64_t batches = divide_up(job.fullest * job.gate.most_rows_per_source(), chunk_rows);
    route_ = {nullptr, job.seed, static_cast<std::uint32_t>(std::clamp<std::uint64_t>(batches, 1, 1 << 24))};
    next_batch_ = 0;
    ++traffic.rounds;
  }
  route_.window = &job.window;

  exporter_->begin(job.gate);
  const auto most_batches = static_cast<std::uint32_t>(ranks_.least(port.most_batches()));
  while (has_stopped() && sweep(job, port, std::min(most_batches, route_.buckets - next_batch_))) {
  }
  traffic.rows_exported += traffic.rows_sent - before.rows_sent;
  if (job.gate.merges()) {
    std::array rows{traffic.rows_sent - before.rows_sent, traffic.rows_premerged - before.rows_premerged};
    ranks_.add(rows);
    if (rows[0] > 0) share_left_ = static_cast<double>(rows[0]) / static_cast<double>(rows[0] + rows[1]);
  }
  return exporter_->end();
}

bool ExportWay::sweep(const Job& job, RowPort& port, std::uint32_t batches) {
  ExchangeReport& traffic = exchange_.traffic;
  const std::uint32_t first = next_batch_;
  std::vector<std::uint32_t> batch_of_bucket(route_.buckets, RowPort::stays);
  std::iota(batch_of_bucket.begin() + first, batch_of_bucket.begin() + first + batches, 0);
  std::uint64_t held = port.rows();
  std::vector<std::uint64_t> sizes;

  const auto pack = [&](MessageBuffer& buffer) -> std::optional<std::vector<std::uint64_t>> {
    const std::uint64_t sources = sizes[next_batch_ - first];
    // Two batches are still on their way.
    const bool is_full = job.most_rows && held + 3 * sources * job.gate.most_rows_per_source() > *job.most_rows;
    if (job.most_rows && ranks_.sum(is_full ? 1 : 0) > 0) return std::nullopt;
    {
      const Stopwatch stopwatch(traffic.packing_seconds);
      port.take(1, exporter_->room_for_sources(sources));
    }
    held -= sources;
    ++next_batch_;
    const Stopwatch stopwatch(traffic.premerge_seconds);
    Exporter::Emission emission = exporter_->emit(sources, buffer);
    traffic.rows_premerged += emission.rows_premerged;
    traffic.fallbacks += emission.fallbacks;
    return std::move(emission.blocks);
  };
  const auto unpack = [&](const Word* rows, std::span<const std::uint64_t> blocks) {
    const Exporter::Terms terms = exporter_->absorb(rows, blocks);
    port.put(terms.rows, terms.count);
    held += terms.count;
  };

  std::optional<Stopwatch> stopwatch(std::in_place, traffic.packing_seconds);
  port.open(route_, batch_of_bucket, batches, 1);
  use_and_close(port, [&] {
    sizes = port.next_round();
    stopwatch.reset();
    exchange_.carry(batches, job.gate.tables().shape, pack, unpack);
  });
  return next_batch_ == first + batches;
}

}  // namespace coset::detail
