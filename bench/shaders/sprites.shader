@varyings 2
@vertex
hpos = float4(position.x / 960.0 - 1.0 + c[4].x, 1.0 - position.y / 540.0, 0.5, 1.0);
v0 = float4(uv, 0.0, 0.0);
v1 = color;
@pixel
result = TEX0(v0.xy) * v1;
