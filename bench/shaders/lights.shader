// c[6].w picks the material, and c[4].w is the time.
@from world
@functions
float highlight(float3 n, float3 l, float3 e, float sharpness) {
    return pow(saturate(dot(n, normalize(l + e))) + 0.0001, sharpness) * (sharpness + 8.0) / 50.0;
}
@pixel
float3 n = normalize(v1.xyz);
float3 e = normalize(c[7].xyz - v2.xyz);
float3 albedo = c[6].xyz;
float sharpness = 24.0;
if (c[6].w < 0.5) {
    albedo *= TEX0(v0.xy).xyz;
} else if (c[6].w < 1.5) {
    albedo *= 0.65 + 0.35 * sin(v2.y * 9.0 + 2.0 * sin(v2.x * 4.0));
} else if (c[6].w < 2.5) {
    sharpness = 90.0;
    albedo = lerp(albedo, float3(1.0, 1.0, 1.0), pow(1.001 - saturate(dot(n, e)), 3.0));
}
float3 total = albedo * (0.06 + 0.04 * n.y);
for (int i = 0; i < 24; i++) {
    float k = float(i);
    float3 lamp = float3(cos(k * 2.4 + c[4].w), 0.0, sin(k * 2.4 + c[4].w)) * sqrt(k + 0.5) * 3.2;
    float3 l = lamp + float3(0.0, 3.5, 0.0) - v2.xyz;
    float squared = dot(l, l);
    if (squared > 49.0) continue;
    l *= rsqrt(squared);
    float strength = saturate(dot(n, l)) * (1.0 - squared / 49.0) * 6.0 / (squared + 1.0);
    if (i % 3 == 0) strength *= 2.0 * smoothstep(0.6, 0.8, l.y);
    if (strength > 0.0) {
        float3 tint = 0.6 + 0.4 * cos(k + float3(0.0, 2.0, 4.0));
        total += tint * strength * (albedo + highlight(n, l, e, sharpness));
    }
}
result = float4(sqrt(total / (total + 1.0)), 1.0);
