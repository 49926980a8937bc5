@from copy
@functions
float field(float3 p) {
    float3 q = float3(frac(p.x * 0.25) * 4.0 - 2.0, p.y - 1.0, frac(p.z * 0.25) * 4.0 - 2.0);
    return min(length(q) - 0.9, p.y + 0.1 * sin(p.x * 2.0 + c[4].w) * cos(p.z * 2.0));
}
@pixel
float3 ray = normalize(float3((v0.x - 0.5) * 1.78, 0.1 - v0.y, 1.0));
float3 p = float3(c[4].w, 4.0, 0.0);
float travelled = 0.0;
for (int i = 0; i < 48; i++) {
    float gap = field(p);
    if (gap < 0.01 || travelled > 50.0) break;
    p += ray * gap;
    travelled += gap;
}
float here = field(p);
float3 n = normalize(float3(field(p + float3(0.02, 0.0, 0.0)) - here, field(p + float3(0.0, 0.02, 0.0)) - here,
                            field(p + float3(0.0, 0.0, 0.02)) - here));
result = float4((n * 0.4 + 0.5) * exp(-0.04 * travelled), 1.0);
