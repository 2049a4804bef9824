#pragma once

#include "solver/model/case.hpp"

// The device and the memory that a case needs.

namespace fdsolve {

/// Of one rank.
struct MemoryNeed {
  double device;  ///< Bytes where the case is solved.
  double files;   ///< On the host, for the files that wait to be written.
};

MemoryNeed memory_need(const Case& spec, Method method);

/// By all the memory that there is, as what is free may be less at a restart.
bool can_hold(const Case& spec, Method method, Device device);

/// The device that a case asks for, or the best there is. Refuses a case that it cannot hold.
Device choose_device(const Case& spec);

/// The same refusal, once the state is set up and an automatic method is known.
void require_memory_for(const Case& spec, Method method, Device device);

}  // namespace fdsolve
