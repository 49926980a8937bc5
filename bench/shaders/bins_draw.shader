// A bar for each bin, tinted by its count's low bits so that any miscount shows.
@group 256 1
@compute
uint count = counters[id.x];
float bar = float(count) > float(255 - id.y) * 2000.0 ? 1.0 : 0.0;
STORE(id, float4(bar, float(count * 37u & 255u) / 255.0, bar, 1.0));
