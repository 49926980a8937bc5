// c[0].xy is the size of a texel of the source.
@from copy
@pixel
float2 d = c[0].xy;
result = 0.5 * TEX0(v0.xy) + 0.125 * (TEX0(v0.xy + d) + TEX0(v0.xy - d) + TEX0(v0.xy + float2(d.x, -d.y))
                                      + TEX0(v0.xy + float2(-d.x, d.y)));
