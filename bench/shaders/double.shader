// c[0].xy is the size of a texel of the smaller source.
@from copy
@pixel
float4 sum = float4(0.0, 0.0, 0.0, 0.0);
for (int y = -1; y <= 1; y++)
    for (int x = -1; x <= 1; x++)
        sum += TEX0(v0.xy + float2(x, y) * c[0].xy) * float((2 - x * x) * (2 - y * y));
result = lerp(TEX1(v0.xy), sum / 16.0, 0.7);
