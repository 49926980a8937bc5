struct Point {
    float4 position : SV_Position;
    float3 color : COLOR;
};

Point vertex_main(float3 position : POSITION, float3 color : COLOR) {
    Point result = {float4(position, 1), color};
    return result;
}

float4 pixel_main(Point input) : SV_Target { return float4(input.color, 1); }
