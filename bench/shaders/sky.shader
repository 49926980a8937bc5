@from city
@pixel
float up = normalize(v1.xyz).y;
result = float4(lerp(float3(0.5, 0.35, 0.3), float3(0.05, 0.1, 0.3), saturate(0.6 + up)), 1.0);
