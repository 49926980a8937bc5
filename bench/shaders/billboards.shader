@from place
@varyings 2
@vertex
hpos = project(position);
v0 = hpos;
v1 = color;
@geometry
for (int i = 0; i < 4; i++) {
    float2 corner = float2(i & 1, i >> 1);
    hpos = IN0(0) + float4((corner - 0.5) * float2(0.034, -0.06), 0.0, 0.0);
    v0 = float4(corner, 0.0, 0.0);
    v1 = IN1(0);
    EMIT();
}
@pixel
result = TEX0(v0.xy) * v1;
