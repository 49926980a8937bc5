@varyings 1
@vertex
hpos = float4(position.xy + c[4].xy, 0.5, 1.0);
v0 = color;
@pixel
result = v0;
