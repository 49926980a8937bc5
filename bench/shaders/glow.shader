@from copy
@pixel
float3 x = lerp(TEX0(v0.xy).xyz, TEX1(v0.xy).xyz, 0.3);
float2 from_middle = v0.xy - 0.5;
x = x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14) * (1.0 - dot(from_middle, from_middle));
result = float4(sqrt(saturate(x)), 1.0);
