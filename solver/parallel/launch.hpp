#pragma once

#include <string>

// The start and the end of a job's ranks.

namespace fdsolve::ranks {

/// Starts MPI if a launcher started this process.
void start();

/// Those that are idle included.
int launched();

/// Goes on with only the first `count` ranks. Returns false on the others, which should `finish`.
bool keep(int count);

void finish();

/// In place of `finish`, on one rank or on many. One of them prints its message. If any other is
/// still at work, this ends the whole job with `status`.
void fail(const std::string& message, int status);

}  // namespace fdsolve::ranks
