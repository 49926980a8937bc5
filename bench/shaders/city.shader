@from place
@varyings 2
@vertex
hpos = project(place(position));
v0 = float4(uv, hpos.w, 0.0);
v1 = float4(normal / c[5].xyz, 0.0);
@pixel
float light = 0.3 + 0.7 * saturate(dot(normalize(v1.xyz), float3(0.36, 0.8, 0.48)) + 0.3);
float3 lit = TEX0(v0.xy).xyz * c[6].xyz * light;
result = float4(lerp(lit, float3(0.08, 0.1, 0.15), saturate(v0.z / 160.0)), 1.0);
