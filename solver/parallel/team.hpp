#pragma once

#include <mpi.h>

namespace fdsolve::ranks {

/// What the few files that call MPI share. Without a launcher its communicators are null.
struct Team {
  MPI_Comm all = MPI_COMM_NULL;
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm failures = MPI_COMM_NULL;  ///< All again, for a rank that has left the others' order.
  int count = 1;
  int own = 0;
  int launched = 1;
};

Team& team();

}  // namespace fdsolve::ranks
