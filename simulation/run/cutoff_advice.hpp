#pragma once

#include <coset/simulation/store/term_store.hpp>

namespace coset::detail {

/// A round cutoff, above `cutoff`, at which a run that outgrew the budget of `store` is expected to finish.
///
/// `norm` is the L2 norm of the observable, and `fraction` the share of the gates that the run got through.
double advise_cutoff(const TermStore& store, double cutoff, double norm, double fraction);

}  // namespace coset::detail
