@varyings 2
@vertex
hpos = float4((position.xy + c[4].xy) / float2(960.0, -540.0) + float2(-1.0, 1.0), 0.5, 1.0);
v0 = float4(uv, 0.0, 0.0);
v1 = color;
@pixel
result = float4(v1.xyz, v1.w * TEX0(v0.xy).w);
