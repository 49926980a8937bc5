/* The processor's instruction sets and floating-point mode. */
#include "base/system.h"

const char *isa_name(Isa isa) {
    static const char *const names[ISA_COUNT] = {
        [ISA_PORTABLE] = "portable", [ISA_NEON] = "neon", [ISA_AVX2] = "avx2", [ISA_AVX512] = "avx512"};
    return names[isa];
}

#if defined(__x86_64__)
#include <cpuid.h>
#include <stdatomic.h>
#include <xmmintrin.h>

enum { SAVES_YMM = 0x06, SAVES_ZMM = 0xe6 };
enum { MXCSR_DENORMALS_ARE_ZERO = 0x0040, MXCSR_NO_TRAPS = 0x1f80, MXCSR_FLUSH_TO_ZERO = 0x8000 };

static bool has_all(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

/* Asks the processor and not the system, since Wine's system calls hide AVX-512. */
static Isa widest_isa(void) {
    unsigned eax, ebx, ecx, edx, saved;
    if (!__get_cpuid(1, &eax, &ebx, &ecx, &edx) || !has_all(ecx, bit_OSXSAVE | bit_AVX | bit_FMA | bit_F16C))
        return ISA_PORTABLE;
    __asm__("xgetbv" : "=a"(saved), "=d"(edx) : "c"(0));
    if (!has_all(saved, SAVES_YMM) || !__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) ||
        !has_all(ebx, bit_AVX2 | bit_BMI | bit_BMI2))
        return ISA_PORTABLE;
    bool avx512 = has_all(saved, SAVES_ZMM) && has_all(ebx, bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL);
    return avx512 ? ISA_AVX512 : ISA_AVX2;
}

bool isa_is_available(Isa isa) {
    /* CPUID traps in a virtual machine, and takes tens of microseconds there. */
    static _Atomic Isa widest = ISA_COUNT;
    if (widest == ISA_COUNT) widest = widest_isa();
    return isa != ISA_NEON && isa <= widest;
}

uint64_t float_mode_enter(void) {
    uint64_t mode = _mm_getcsr();
    _mm_setcsr(MXCSR_NO_TRAPS | MXCSR_FLUSH_TO_ZERO | MXCSR_DENORMALS_ARE_ZERO);
    return mode;
}

void float_mode_restore(uint64_t mode) { _mm_setcsr((unsigned)mode); }

#elif defined(__aarch64__)
enum { FPCR_FLUSH_TO_ZERO = 1 << 24 };

bool isa_is_available(Isa isa) { return isa == ISA_PORTABLE || isa == ISA_NEON; }

uint64_t float_mode_enter(void) {
    uint64_t mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    float_mode_restore(FPCR_FLUSH_TO_ZERO);
    return mode;
}

void float_mode_restore(uint64_t mode) { __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory"); }

#else
#error "Weft runs on x86-64 and AArch64"
#endif
