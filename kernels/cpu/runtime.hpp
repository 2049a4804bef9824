#pragma once

#include <cstddef>
#include <string>

// The CPU side of kernels/core/device.hpp.
namespace fdsolve::cpu {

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

}  // namespace fdsolve::cpu
