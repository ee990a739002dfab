#pragma once

#include <coset/simulation/propagate.hpp>

namespace coset::perf {

/// The numbers that coset-perf-ranks prints for a step, in their order.
template <class Visit>
void for_each_field(StepReport& step, Visit&& visit) {
  ExchangeReport& sent = step.exchange;
  for (double* field : {&step.value, &step.seconds, &sent.packing_seconds, &sent.premerge_seconds,
                        &sent.waiting_seconds, &sent.receiving_seconds}) {
    visit(*field);
  }
  for (std::uint64_t* field :
       {&step.terms, &step.peak_bytes, &sent.bytes_sent, &sent.rows_sent, &sent.rounds, &sent.fullest_rank}) {
    visit(*field);
  }
}

}  // namespace coset::perf
