// c[0].xy is the direction, and c[0].z the falloff of the weights.
@group 128 1
@functions
SHARED float4 strip[144];
@compute
int2 along = int2(c[0].xy);
int2 at = along * id.x + along.yx * id.y;
int2 last = int2(1919, 1079);
strip[local] = FETCH(clamp(at - along * 8, int2(0, 0), last));
if (local < 16) strip[local + 128] = FETCH(min(at + along * 120, last));
BARRIER();
float4 sum = float4(0.0, 0.0, 0.0, 0.0);
float weights = 0.0;
for (int i = -8; i <= 8; i++) {
    float weight = exp2(c[0].z * float(i * i));
    sum += strip[local + 8 + i] * weight;
    weights += weight;
}
if (at.x <= last.x && at.y <= last.y) STORE(at, sum / weights);
