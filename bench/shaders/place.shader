// What shaders of 3D scenes start from. c[0] to c[3] project, c[4] moves, c[5] scales, c[6] tints, c[7] is the eye.
@functions
float3 place(float3 p) { return p * c[5].xyz + c[4].xyz; }
float4 project(float3 p) {
    float4 h = float4(p, 1.0);
    return float4(dot(c[0], h), dot(c[1], h), dot(c[2], h), dot(c[3], h));
}
float3 to_light(float3 p) {
    return float3(dot(p, float3(0.8, 0.0, -0.6)) / 90.0, dot(p, float3(-0.48, 0.6, -0.64)) / 90.0,
                  0.5 - dot(p, float3(0.36, 0.8, 0.48)) / 240.0);
}
