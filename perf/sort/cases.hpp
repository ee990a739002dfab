// The two halves of the suite `sort`.
#pragma once

#include "harness.hpp"

namespace coset::perf {

void measure_host_sorts(Session& session);

/// Only a CUDA build has this.
void measure_cuda_sorts(Session& session);

}  // namespace coset::perf
