// Four floats at a time, in the vector registers that every 64-bit processor has.
#pragma once

#include <cstddef>
#include <cstdint>

namespace selection {

constexpr size_t kLanes = 4;
using Lanes = float __attribute__((vector_size(4 * kLanes)));
using IntLanes = int32_t __attribute__((vector_size(4 * kLanes)));

inline Lanes NotNegative(Lanes x) { return x > 0 ? x : 0; }

// log(1 + step / base), by the first two terms of 2 atanh. Good to 1% up to step = 1.5 base.
inline Lanes LogGrowth(Lanes base, Lanes step) {
  Lanes z = step / (2 * base + step);
  return z * (2 + z * z * (2.0f / 3));
}

// log x for x > 0, good to 0.02%: a power of two, and a factor between the roots of 1/2 and 2.
inline Lanes Log(Lanes x) {
  constexpr int32_t kRootOfHalf = 0x3f3504f3, kMantissaBits = 23;
  IntLanes bits = reinterpret_cast<IntLanes>(x);
  IntLanes power = (bits - kRootOfHalf) >> kMantissaBits;
  Lanes factor = reinterpret_cast<Lanes>(bits - (power << kMantissaBits));
  return __builtin_convertvector(power, Lanes) * 0.69314718f + LogGrowth(Lanes{} + 1, factor - 1);
}

}  // namespace selection
