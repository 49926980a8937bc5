// The vertex shader of whatever is lit from its place in the world.
@from place
@varyings 3
@vertex
float3 world = place(position);
hpos = project(world);
v0 = float4(uv, hpos.w, 0.0);
v1 = float4(normal / c[5].xyz, 0.0);
v2 = float4(world, 0.0);
