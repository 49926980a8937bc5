// Each group counts 64x64 texels. c[0].x shifts the bins.
@group 16 16
@functions
SHARED uint bins[256];
@compute
bins[local] = 0u;
BARRIER();
for (int i = 0; i < 16; i++) {
    int2 at = group * 64 + int2((local & 15) + (i & 3) * 16, (local >> 4) + (i >> 2) * 16);
    int3 bytes = int3(FETCH(at).xyz * 255.0 + 0.5);
    ATOMIC_ADD(bins[(((bytes.x * 54 + bytes.y * 183 + bytes.z * 19) >> 8) + int(c[0].x)) & 255], 1u);
}
BARRIER();
ATOMIC_ADD(counters[local], bins[local]);
