@from shiny
@functions
float3 turn(float3 p, float angle) {
    return float3(p.x * cos(angle) - p.z * sin(angle), p.y, p.x * sin(angle) + p.z * cos(angle));
}
@vertex
float k = float(instance);
float angle = float(instance * 97 % 628) * 0.01;
float3 home = float3(float(instance % 200) * 1.5 - 150.0, float(instance * 7 % 5), float(instance / 200) * 2.0 - 130.0);
hpos = project(home + turn(position * float3(0.9, 0.5, 0.6), angle));
v0 = float4(turn(normal, angle), 0.0);
v1 = float4(0.7, 0.5 + k / 50000.0, 0.5, 1.0);
