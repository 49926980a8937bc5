@from place
@vertex
hpos = float4(to_light(place(position)), 1.0);
