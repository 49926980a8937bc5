// The scene defines GAIN.
@from world
@pixel
float4 bump = TEX1(v0.xy);
float3 albedo = pow(TEX0(v0.xy).xyz * c[6].xyz, float3(2.2, 2.2, 2.2));
float3 n = normalize(normalize(v1.xyz) + float3(bump.x - 0.5, 0.0, bump.y - 0.5));
float3 l = float3(0.36, 0.8, 0.48);
float3 e = normalize(c[7].xyz - v2.xyz);
float3 h = normalize(l + e);
float nl = saturate(dot(n, l));
float ne = saturate(dot(n, e));
float nh = saturate(dot(n, h));
float a2 = bump.w * bump.w * bump.w * bump.w;
float d = nh * nh * (a2 - 1.0) + 1.0;
float fresnel = 0.04 + 0.96 * pow(1.001 - saturate(dot(h, e)), 5.0);
float visibility = 0.5 / (nl * sqrt(ne * ne * (1.0 - a2) + a2) + ne * sqrt(nl * nl * (1.0 - a2) + a2) + 0.001);
float specular = a2 / (3.14159 * d * d) * fresnel * visibility;
float3 s = to_light(v2.xyz);
float2 at = s.xy * float2(0.5, -0.5) + 0.5;
float z = s.z - 0.002;
float sun = SHADOW(at + float2(0.0004, 0.0002), z) + SHADOW(at + float2(-0.0002, 0.0004), z)
          + SHADOW(at - float2(0.0004, 0.0002), z) + SHADOW(at - float2(-0.0002, 0.0004), z);
result = float4(albedo * 0.25 + (albedo + specular) * (nl * sun * GAIN), 1.0);
