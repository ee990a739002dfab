#pragma once

#include <coset/simulation/store/tiled/budgeted_buffer.hpp>
#include <coset/simulation/store/tiled/port_kernels.hpp>

#include <algorithm>
#include <bit>
#include <vector>

namespace coset::detail {

/// The port of a TiledStore. It sorts the numbers of the rows by lot, in the store's scratch. Rows that are taken leave
/// holes, which those that come in fill, and `close` fills the rest from the end.
template <class Space, class Store>
class TiledPort final : public RowPort {
 public:
  TiledPort(const Space& space, Store& store, MemoryBudget& budget) : space_(space), store_(store), budget_(budget) {}

  std::uint64_t rows() const override { return store_.current_rows(); }
  std::uint32_t most_lots() const override {
    return static_cast<std::uint32_t>(std::clamp<std::uint64_t>(budget_.limit() / 256, 1, 1 << 20));
  }

  BucketCounts sample(const Route& route, std::uint64_t wanted) override {
    const std::uint64_t stride = std::max<std::uint64_t>(1, rows() / wanted);
    std::vector<Word> arrays;
    ClassRoute followed = ClassRoute::of(route, store_.format(), arrays);
    std::vector<std::uint32_t> counts(route.buckets + 1);
    const Sent sent = send(arrays, counts);
    followed.tables = sent.words;
    kernels().count_buckets(followed, narrow(rows() / stride), narrow(stride), sent.numbers);
    copy_to_host(space_, "coset::read_counts", sent.numbers, counts.size(), counts.data());
    return {counts.begin(), counts.end()};
  }

  BucketCounts count(const PriorityDigit& digit, std::span<const Word> tie_hash) override {
    const std::uint32_t stripes = store_.size_ < 1U << 20 ? 1 : 32;
    std::vector<std::uint32_t> counts(std::size_t{stripes} * PriorityDigit::values);
    const Sent sent = send(tie_hash, counts);
    kernels_from(0).count_digits(digit, store_.format(), sent.words, store_.size_, stripes, sent.numbers);
    copy_to_host(space_, "coset::read_counts", sent.numbers, counts.size(), counts.data());
    BucketCounts by_bucket(PriorityDigit::values + 1);
    for (std::size_t at = 0; at < counts.size(); ++at) by_bucket[at % PriorityDigit::values] += counts[at];
    return by_bucket;
  }

  void open(const Route& route, std::span<const std::uint32_t> lot_of_bucket, std::uint32_t lots,
            std::uint32_t rounds) override {
    lots_ = lots;
    next_label_ = taken_ = filled_ = 0;
    label_ends_.assign(std::size_t{lots} * rounds, 0);
    const std::uint32_t count = narrow(rows());
    if (count == 0) return;

    std::vector<Word> arrays;
    ClassRoute followed = ClassRoute::of(route, store_.format(), arrays);
    std::vector<std::uint32_t> numbers(lot_of_bucket.begin(), lot_of_bucket.end());
    numbers.resize(std::max(numbers.size() + 1, label_ends_.size()), stays);
    const Sent sent = send(arrays, numbers);
    followed.tables = sent.words;
    store_.scratch_.reserve(count, store_.most_rows(store_.format()));
    kernels().label_rows({followed, sent.numbers, lots, rounds}, count, labels(), order());
    store_.scratch_.sort(count, static_cast<int>(std::bit_width(label_ends_.size())));
    kernels().find_label_ends(labels(), count, narrow(label_ends_.size()), sent.numbers);
    copy_to_host(space_, "coset::read_label_ends", sent.numbers, label_ends_.size(), label_ends_.data());
  }

  std::vector<std::uint64_t> next_round() override {
    std::vector<std::uint64_t> sizes(lots_);
    for (std::uint32_t lot = 0, begin = taken_; lot < lots_; begin = label_ends_[next_label_ + lot++]) {
      sizes[lot] = label_ends_[next_label_ + lot] - begin;
    }
    return sizes;
  }

  void take(std::uint32_t lots, Word* to) override {
    const std::uint32_t end = label_ends_[(next_label_ += lots) - 1];
    kernels().gather(order() + taken_, end - taken_, to);
    taken_ = end;
    fence(space_, "coset::take_rows");
  }

  void put(const Word* from, std::uint64_t count) override {
    const std::uint32_t holes = narrow(std::min<std::uint64_t>(count, taken_ - filled_));
    const std::uint64_t size = store_.size_ + count - holes;
    store_.reserve_rows(size, size);
    kernels().scatter(from, count, order() + filled_, holes, narrow(rows()));
    filled_ += holes;
    store_.size_ = narrow(size);
    fence(space_, "coset::put_rows");
  }

  void close() override {
    const std::uint32_t holes = taken_ - filled_;
    if (holes == 0) return;
    kernels().copy_numbers(order() + filled_, holes, labels());
    store_.scratch_.sort(holes, static_cast<int>(std::bit_width(rows())));
    store_.size_ -= holes;
    kernels().fill_holes(labels(), holes, narrow(rows()));
    filled_ = taken_;
  }

 private:
  struct Sent {
    const Word* words;
    std::uint32_t* numbers;
  };

  static std::uint32_t narrow(std::uint64_t count) { return static_cast<std::uint32_t>(count); }

  std::uint32_t* labels() const { return store_.scratch_.arrays().hashes; }
  std::uint32_t* order() const { return store_.scratch_.arrays().order; }

  PortKernels<Space> kernels() const { return kernels_from(store_.group_starts_.back()); }
  PortKernels<Space> kernels_from(std::uint32_t first) const {
    return {space_, {store_.rows_.table(), first, store_.format().row_words()}};
  }

  Sent send(std::span<const Word> words, std::span<const std::uint32_t> numbers) {
    const std::size_t bytes = words.size_bytes() + numbers.size_bytes();
    if (bytes > tables_.workspace().bytes()) tables_.reserve(space_, budget_, bytes + bytes / 4);
    auto* const sent_words = reinterpret_cast<Word*>(tables_.data());
    auto* const sent_numbers = reinterpret_cast<std::uint32_t*>(sent_words + words.size());
    copy_to_space(space_, "coset::send_route", words.data(), words.size(), sent_words);
    copy_to_space(space_, "coset::send_route", numbers.data(), numbers.size(), sent_numbers);
    return {sent_words, sent_numbers};
  }

  Space space_;
  Store& store_;
  MemoryBudget& budget_;
  BudgetedBuffer<Space> tables_;

  std::uint32_t lots_ = 0;
  std::vector<std::uint32_t> label_ends_;  // in the sorted order
  std::uint32_t next_label_ = 0;
  std::uint32_t taken_ = 0;  // the holes are those in the sorted order from `filled_` up to here
  std::uint32_t filled_ = 0;
};

}  // namespace coset::detail
