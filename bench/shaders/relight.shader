@from copy
@pixel
float3 n = normalize(TEX1(v0.xy).xyz - 0.5);
float3 l = float3(0.36, 0.8, 0.48);
float3 h = normalize(l + normalize(c[7].xyz - TEX2(v0.xy).xyz));
float2 surface = TEX3(v0.xy).xy;
float3 lit = TEX0(v0.xy).xyz * (0.3 + 0.7 * saturate(dot(n, l))) + surface.x * pow(saturate(dot(n, h)) + 0.001, 30.0);
result = float4(lerp(lit, float3(0.08, 0.1, 0.15), surface.y), 1.0);
