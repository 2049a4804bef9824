#pragma once

#include <cstddef>
#include <optional>
#include <string>

// The CUDA side of kernels/core/device.hpp.
namespace fdsolve::cuda {

std::optional<std::string> why_unusable(int turn);
std::string describe();
std::size_t free_bytes();
std::string memory_name();
std::size_t total_bytes();
std::size_t peak_bytes();
void synchronize();
void* allocate(std::size_t bytes);
void release(void* memory, std::size_t bytes);
void set_bytes(void* memory, int value, std::size_t bytes);
void copy_bytes(void* to, const void* from, std::size_t bytes);

/// Locks the pages of host memory for good.
void pin(void* memory, std::size_t bytes);

/// Copies rows between the device and such memory, beside the work that is queued, and waits for
/// nothing but that copy.
void copy_rows_aside(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                     std::size_t row_bytes, std::size_t rows);

}  // namespace fdsolve::cuda
