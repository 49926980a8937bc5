// A buffer holds 4,096 positions with masses, and then their velocities. c[0].x is the time step.
@group 64 1
@functions
SHARED float4 tile[64];
@compute
float4 body = before[id.x];
float3 pull = float3(0.0, 0.0, 0.0);
for (int first = 0; first < 4096; first += 64) {
    tile[local] = before[first + local];
    BARRIER();
    for (int i = 0; i < 64; i++) {
        float4 other = tile[i];
        float3 d = other.xyz - body.xyz;
        float closeness = rsqrt(dot(d, d) + 0.01);
        pull += d * (other.w * closeness * closeness * closeness);
    }
    BARRIER();
}
float3 velocity = before[4096 + id.x].xyz + pull * (c[0].x / 400.0);
after[id.x] = float4(body.xyz + velocity * c[0].x, body.w);
after[4096 + id.x] = float4(velocity, 0.0);
STORE(int2(local, group.x), float4(0.5 + velocity, 1.0));
