#include <coset/simulation/comm/ranks.hpp>

#include <algorithm>
#include <bit>
#include <exception>
#include <new>
#include <string_view>
#include <utility>

namespace coset::detail {

Ranks::Failure Ranks::Failure::current(int rank) {
  Failure failure{rank};
  std::string_view cause = "an unknown exception";
  try {
    throw;
  } catch (const std::exception& error) {
    failure.is_out_of_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    cause = error.what();
  } catch (...) {  // NOLINT(bugprone-empty-catch): it has no message.
  }
  cause.copy(failure.cause.data(), failure.cause.size() - 1);
  return failure;
}

void Ranks::Failure::raise() const {
  if (is_out_of_memory) throw std::bad_alloc();
  throw RankFailed(rank, cause.data());
}

Ranks::Ranks(std::unique_ptr<Transport> transport) : transport_(std::move(transport)) {
  if (!transport_) return;
  rank_ = transport_->rank();
  size_ = transport_->size();
}

const Ranks& Ranks::of(const Communicator& communicator) {
  static const Ranks alone;
  return communicator.ranks_ ? *communicator.ranks_ : alone;
}

bool Ranks::all_are_well(Call call, std::uint64_t words, const Failure* own) const {
  if (failure_) return false;
  constexpr std::uint64_t top = std::uint64_t{1} << 62;
  const std::uint64_t purpose = words << 8 | static_cast<std::uint64_t>(call);
  std::array answers{own != nullptr ? static_cast<std::uint64_t>(rank_) : top, purpose, top - purpose};
  transport_->keep_least(answers);
  if (answers[0] != top) {
    using Message = std::array<std::uint64_t, sizeof(Failure) / sizeof(std::uint64_t)>;
    Message message = own != nullptr ? std::bit_cast<Message>(*own) : Message{};
    transport_->broadcast(static_cast<int>(answers[0]), message);
    failure_ = std::bit_cast<Failure>(message);
    return false;
  }
  if (answers[1] != top - answers[2]) {
    throw std::logic_error("the ranks are out of step: all must make the same calls to Coset, in the same order");
  }
  return true;
}

void Ranks::roll_call(Call call, std::uint64_t words) const {
  if (!all_are_well(call, words, nullptr)) failure_->raise();
}

void Ranks::together(const std::function<void()>& work) const {
  if (size_ == 1) return work();
  roll_call(Call::begin);  // from here on, this call is the nearest on all ranks
  try {
    work();
    roll_call(Call::end);
  } catch (...) {
    const bool is_own = !failure_;
    const Failure own = Failure::current(rank_);
    all_are_well(Call::end, 0, &own);
    const Failure first = *std::exchange(failure_, std::nullopt);
    if (is_own && first.is_out_of_memory == own.is_out_of_memory) throw;
    first.raise();
  }
}

void Ranks::wait_for_all() const {
  if (size_ > 1) roll_call(Call::wait);
}

void Ranks::add(Words words) const {
  if (size_ == 1) return;
  roll_call(Call::add, words.size());
  transport_->add(words);
}

std::uint64_t Ranks::sum(std::uint64_t own) const {
  add({&own, 1});
  return own;
}

std::vector<std::uint64_t> Ranks::gather(ConstWords own) const {
  if (size_ == 1) return {own.begin(), own.end()};
  std::vector<std::uint64_t> all(own.size() * size_);
  roll_call(Call::gather, own.size());
  transport_->gather(own, all);
  return all;
}

std::uint64_t Ranks::least(std::uint64_t own) const { return std::ranges::min(gather({&own, 1})); }

std::uint64_t Ranks::most(std::uint64_t own) const { return std::ranges::max(gather({&own, 1})); }

std::vector<std::uint64_t> Ranks::broadcast(int from, ConstWords words) const {
  std::vector<std::uint64_t> copy(sum(rank_ == from ? words.size() : 0));
  if (rank_ == from) std::ranges::copy(words, copy.begin());
  if (size_ == 1) return copy;
  roll_call(Call::broadcast, copy.size());
  transport_->broadcast(from, copy);
  return copy;
}

std::string Ranks::broadcast(int from, const std::string& text) const {
  const std::vector<std::uint64_t> letters = broadcast(from, std::vector<std::uint64_t>(text.begin(), text.end()));
  return {letters.begin(), letters.end()};
}

std::vector<std::uint64_t> Ranks::transpose(ConstWords sent) const {
  std::vector<std::uint64_t> received(sent.begin(), sent.end());
  if (size_ == 1) return received;
  roll_call(Call::transpose, sent.size());
  transport_->transpose(sent, received);
  return received;
}

int Ranks::count_sharing(std::uint64_t resource) const {
  if (size_ == 1) return 1;
  const std::array own{transport_->machine(), resource};
  const std::vector<std::uint64_t> all = gather(own);
  int count = 0;
  for (std::size_t at = 0; at < all.size(); at += 2) count += all[at] == own[0] && all[at + 1] == own[1] ? 1 : 0;
  return count;
}

Ranks::Transfer::Transfer(const Ranks& ranks, const std::uint64_t* sent, ConstWords sent_words, std::uint64_t* received,
                          ConstWords received_words)
    : transport_(*ranks.transport_) {
  ranks.roll_call(Call::transfer);
  transport_.start_transfer(sent, sent_words, received, received_words);
}

}  // namespace coset::detail

namespace coset {

Communicator Communicator::from_fortran_handle(int handle) {
  Communicator communicator;
  communicator.ranks_ = std::make_shared<const detail::Ranks>(detail::make_mpi_transport(handle));
  return communicator;
}

int Communicator::rank() const { return detail::Ranks::of(*this).rank(); }

int Communicator::size() const { return detail::Ranks::of(*this).size(); }

}  // namespace coset
