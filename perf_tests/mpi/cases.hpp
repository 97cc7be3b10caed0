// Every rank runs every case, and rank 0 reports.
#pragma once

#include "spaces.hpp"

#include <mpi.h>

namespace bench {

void add_checkpoint_cases();
void add_halo_cases();

} // namespace bench
