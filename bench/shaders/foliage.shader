@from place
@varyings 2
@vertex
float sway = 0.15 * position.y * sin(position.x * 0.7 + position.z * 0.4 + c[4].w);
hpos = project(position + float3(sway, 0.0, 0.0));
v0 = float4(uv, hpos.w, 0.0);
v1 = color;
@pixel
float4 blade = TEX0(v0.xy);
if (blade.w < 0.5) discard;
result = float4(lerp(blade.xyz * v1.xyz, float3(0.3, 0.4, 0.25), saturate(v0.z / 40.0)), 1.0);
