#pragma once

#include <ctime>
#include <iostream>

template <typename T> T next() {
  T value;
  std::cin >> value;
  return value;
}

inline double seconds(clockid_t clock) {
  timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec + 1e-9 * now.tv_nsec;
}
