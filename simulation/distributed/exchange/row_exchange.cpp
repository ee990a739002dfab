#include <coset/simulation/distributed/exchange/row_exchange.hpp>
#include <coset/simulation/distributed/exchange/tuning.hpp>

#include <algorithm>
#include <utility>

namespace coset::detail {
namespace {

std::vector<std::uint64_t> words_by_rank(std::span<const std::uint64_t> blocks, int ranks, RowShape shape) {
  std::vector<std::uint64_t> words(ranks);
  const std::size_t each = blocks.size() / ranks;
  for (int rank = 0; rank < ranks; ++rank)
    words[rank] = total_of(blocks.subspan(rank * each, each)) * shape.row_words();
  return words;
}

}  // namespace

void use_and_close(RowPort& port, const std::function<void()>& work) {
  try {
    work();
  } catch (...) {
    port.close();
    throw;
  }
  port.close();
}

RowExchange::RowExchange(const Ranks& ranks, const ExchangeSpace& space, MemoryBudget& budget,
                         std::uint64_t chunk_bytes)
    : ranks_(ranks),
      outgoing_{space.make_buffer(budget), space.make_buffer(budget)},
      incoming_{space.make_buffer(budget), space.make_buffer(budget)} {
  if (chunk_bytes == 0) chunk_bytes = std::max(space.chunk_bytes, exchange_tuning::least_message_bytes * ranks.size());
  chunk_bytes_ = ranks.least(std::min(chunk_bytes, budget.limit() / exchange_tuning::chunks_in_budget));
}

std::uint64_t RowExchange::chunk_rows(RowShape shape) const {
  return std::max<std::uint64_t>(1, chunk_bytes_ / sizeof(Word) / shape.row_words());
}

void RowExchange::carry(std::uint64_t chunks, RowShape shape, const Pack& pack, const Unpack& unpack) {
  std::optional<Ranks::Transfer> transfer;
  std::vector<std::uint64_t> awaited;  // the blocks of that transfer
  const auto unpack_from = [&](MessageBuffer& buffer, std::span<const std::uint64_t> blocks) {
    const Stopwatch stopwatch(traffic.receiving_seconds);
    if (!blocks.empty()) unpack(buffer.unseal(), blocks);
  };

  std::size_t side = 0;
  for (; chunks > 0; --chunks, side ^= 1) {
    const std::optional<std::vector<std::uint64_t>> blocks = pack(*outgoing_[side]);
    if (!blocks) break;
    std::vector<std::uint64_t> arrived;
    {
      const Stopwatch stopwatch(traffic.waiting_seconds);
      outgoing_[side]->seal();
      transfer.reset();
      arrived = std::exchange(awaited, ranks_.transpose(*blocks));
      const std::vector<std::uint64_t> sent = words_by_rank(*blocks, ranks_.size(), shape);
      const std::vector<std::uint64_t> received = words_by_rank(awaited, ranks_.size(), shape);
      incoming_[side]->resize(total_of(received));
      transfer.emplace(ranks_, outgoing_[side]->for_mpi(), sent, incoming_[side]->for_mpi(), received);
      const std::uint64_t words = total_of(sent) - sent[ranks_.rank()];
      traffic.bytes_sent += words * sizeof(Word);
      traffic.rows_sent += words / shape.row_words();
    }
    unpack_from(*incoming_[side ^ 1], arrived);
  }
  {
    const Stopwatch stopwatch(traffic.waiting_seconds);
    transfer.reset();
  }
  unpack_from(*incoming_[side ^ 1], awaited);
}

// Every rank takes the same number of chunks, so each one's sum moves evenly from its old size to its new one.
void RowExchange::deliver(RowPort& port, RowShape shape, const Route& route, std::span<const std::uint32_t> owners,
                          std::uint64_t fullest) {
  const auto ranks = static_cast<std::uint32_t>(ranks_.size());
  const auto chunks = static_cast<std::uint32_t>(
      std::clamp<std::uint64_t>(divide_up(fullest, chunk_rows(shape)), 1, (RowPort::stays - 1) / ranks));
  std::vector<std::uint32_t> batch_of_bucket(owners.begin(), owners.end());
  std::ranges::replace(batch_of_bucket, static_cast<std::uint32_t>(ranks_.rank()), RowPort::stays);
  ++traffic.rounds;

  const auto pack = [&](MessageBuffer& buffer) {
    const Stopwatch stopwatch(traffic.packing_seconds);
    std::vector<std::uint64_t> rows = port.next_round();
    port.take(ranks, buffer.resize(total_of(rows) * shape.row_words()));
    return std::optional(std::move(rows));
  };
  const auto unpack = [&](const Word* rows, std::span<const std::uint64_t> counts) {
    port.put(rows, total_of(counts));
  };
  {
    const Stopwatch stopwatch(traffic.packing_seconds);
    port.open(route, batch_of_bucket, ranks, chunks);
  }
  use_and_close(port, [&] { carry(chunks, shape, pack, unpack); });
}

}  // namespace coset::detail
