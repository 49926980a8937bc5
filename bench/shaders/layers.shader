// Albedo, normal, position, and gloss with fog.
@from world
@targets 4
@pixel
result = TEX0(v0.xy) * c[6];
result1 = float4(normalize(v1.xyz) * 0.5 + 0.5, 1.0);
result2 = v2;
result3 = float4(c[6].x * 0.5, saturate(v0.z / 160.0), 0.0, 1.0);
