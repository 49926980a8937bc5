@from copy
@pixel
float3 x = TEX0(v0.xy).xyz;
result = float4(pow(x / (x + 1.0), float3(0.4545, 0.4545, 0.4545)), 1.0);
