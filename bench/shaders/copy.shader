// What passes over a whole target start from.
@varyings 1
@vertex
hpos = float4(position, 1.0);
v0 = float4(uv, 0.0, 0.0);
@pixel
result = TEX0(v0.xy);
