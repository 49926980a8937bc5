/* Chooses among the builds of the vectorized code. */
#include "cpu/vectorized.h"

#include "cpu/simd.h"

extern const Vectorized vectorized_baseline, vectorized_avx2, vectorized_avx512;

const Vectorized *vectorized_for(Isa isa) {
#ifdef __x86_64__
    if (isa == ISA_AVX512) return &vectorized_avx512;
    if (isa == ISA_AVX2) return &vectorized_avx2;
#endif
    (void)isa;
    return &vectorized_baseline;
}

#define PLACE(bits, n) ((uint64_t)((bits) >> (n)&1) * (n) << 8 * __builtin_popcount((bits) & ((1 << (n)) - 1)))
#define SET_1(n) (PLACE(n, 1) | PLACE(n, 2) | PLACE(n, 3) | PLACE(n, 4) | PLACE(n, 5) | PLACE(n, 6) | PLACE(n, 7))
#define SET_4(n) SET_1(n), SET_1((n) + 1), SET_1((n) + 2), SET_1((n) + 3)
#define SET_16(n) SET_4(n), SET_4((n) + 4), SET_4((n) + 8), SET_4((n) + 12)
#define SET_64(n) SET_16(n), SET_16((n) + 16), SET_16((n) + 32), SET_16((n) + 48)
const uint64_t simd_set_bits[256] = {SET_64(0), SET_64(64), SET_64(128), SET_64(192)};
