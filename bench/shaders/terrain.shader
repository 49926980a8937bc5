@from city
@pixel
float3 detail = TEX1(v0.xy * 96.0).xyz;
float3 n = normalize(v1.xyz + float3(detail.x - 0.5, 0.0, detail.y - 0.5));
float3 ground = lerp(float3(0.2, 0.18, 0.17), TEX0(v0.xy).xyz, smoothstep(0.7, 0.85, n.y));
float3 lit = ground * (0.25 + saturate(dot(n, float3(0.36, 0.8, 0.48))));
result = float4(lerp(float3(0.08, 0.1, 0.15), lit, exp(-0.004 * v0.z)), 1.0);
