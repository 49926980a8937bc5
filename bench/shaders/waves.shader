@from shiny
@functions
float edge_factor(float4 a, float4 b) { return clamp(floor(1700.0 / distance((a.xyz + b.xyz) * 0.5, c[7].xyz)), 1.0, 32.0); }
@vertex
hpos = float4(position, 1.0);
v0 = hpos;
v1 = color;
@hull
edges = float4(edge_factor(IN0(0), IN0(2)), edge_factor(IN0(0), IN0(1)), edge_factor(IN0(1), IN0(3)),
               edge_factor(IN0(2), IN0(3)));
inside = max(edges.x, edges.z);
@domain
float3 p = lerp(lerp(IN0(0), IN0(1), uv.x), lerp(IN0(2), IN0(3), uv.x), uv.y).xyz;
float phase = p.x * 0.5 + p.z * 0.3;
hpos = project(p + float3(0.0, 0.8 * sin(phase), 0.0));
v0 = float4(-0.4 * cos(phase), 1.0, -0.24 * cos(phase), 0.0);
v1 = lerp(lerp(IN1(0), IN1(1), uv.x), lerp(IN1(2), IN1(3), uv.x), uv.y);
