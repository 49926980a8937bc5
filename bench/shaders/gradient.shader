@from copy
@pixel
result = float4(v0.xy, c[0].x / 64.0, 1.0);
