@group 256 1
@compute
counters[local] = 0u;
