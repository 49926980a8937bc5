@from place
@varyings 1
@vertex
hpos = project(position);
v0 = lerp(color * 0.6, float4(0.08, 0.1, 0.15, 1.0), saturate(hpos.w / 250.0));
@pixel
result = v0;
