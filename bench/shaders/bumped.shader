@from city
@pixel
float4 bump = TEX1(v0.xy);
float3 n = normalize(normalize(v1.xyz) + float3(bump.x - 0.5, 0.0, bump.y - 0.5));
float light = 0.6 * bump.w + 0.7 * saturate(dot(n, float3(0.36, 0.8, 0.48)) + 0.3);
result = float4(lerp(TEX0(v0.xy).xyz * c[6].xyz * light, float3(0.08, 0.1, 0.15), saturate(v0.z / 160.0)), 1.0);
