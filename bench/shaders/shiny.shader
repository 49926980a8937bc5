@from place
@varyings 2
@vertex
hpos = project(place(position));
v0 = float4(normal, 0.0);
v1 = color * c[6];
@pixel
float facing = saturate(dot(normalize(v0.xyz), float3(0.36, 0.8, -0.48)));
result = float4(v1.xyz * (0.2 + 0.8 * facing) + 0.5 * pow(facing + 0.001, 40.0), 1.0);
