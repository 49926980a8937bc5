/* Valid shaders of every stage. The number 21845 says that four components are floats, and 17476 unsigned. */
#include "assembly.h"

const char *const sample_shaders[] = {
    "vs_4_0; in A 0 xyzw; in I 1 x 6; in C 2 xy; in C 3 xy 0 1; out SV_Position 0 xyzw 1; out D 1 xy; out D 2 xy 0 1;"
    "customdata:3 1 2 3 4 5 6 7 8; dcl_constantbuffer:1 cb2[9]; dcl_constantbuffer cb3[1]; dcl_temps 3;"
    "dcl_indexableTemp 0 4 4; dcl_indexrange v2.xy 2; dcl_indexrange o1.xy 2;"
    "mov r0.x, v1.x; dp4 o0.x, v0.xyzw, cb2[r0.x + 1].xyzw; mov x0[r0.x + 0].xy, v[r0.x + 2].xyxx;"
    "switch r0.x; case l(1); call l0; break; case l(2); default; callc_z v0.y, l0; retc_nz v0.z; break; endswitch;"
    "loop; iadd r1.x, r1.x, l(1); ilt r2.x, r1.x, icb[r0.x + 0].y; continuec_nz r2.x; break; endloop;"
    "mov o[r0.x + 1].xy, x0[r1.x + 1].xyxx; ret;"
    "label l0; if_nz v0.w; sincos r1.x, null, v0.x; ret; else; udiv null, r1.x, v1.x, l(7); endif; ret;",

    "hs_5_0; in A 0 xyzw; out B 0 xyzw; patch SV_TessFactor 0 x 11 0; patch SV_TessFactor 1 x 11 1;"
    "patch SV_TessFactor 2 x 11 2; patch SV_InsideTessFactor 3 x 12;"
    "hs_decls; dcl_input_control_point_count:4; dcl_output_control_point_count:3; dcl_tessellator_domain:2;"
    "dcl_tessellator_partitioning:3; dcl_tessellator_output_primitive:4; dcl_hs_max_tessfactor 9.0;"
    "hs_control_point_phase; dcl_temps 1; mov r0.x, vOutputControlPointID; mov o0.xyz, v[r0.x + 0][0].xyzx; ret;"
    "hs_fork_phase; dcl_hs_fork_phase_instance_count 3; dcl_temps 1; dcl_indexrange o0.x 3;"
    "mov r0.x, vForkInstanceID.x; add o[r0.x + 0].x, vocp[r0.x + 0][0].y, vicp[3][0].w; ret;"
    "hs_join_phase; max o3.x, vpc0.x, vpc2.x; ret;",

    "ds_5_0; in B 0 xyzw; out SV_Position 0 xyzw 1; patch SV_TessFactor 0 x 11; patch K 1 xy;"
    "dcl_input_control_point_count:3; dcl_tessellator_domain:2; dcl_temps 1;"
    "mad r0.xyzw, vicp[2][0].xyzw, vDomain.xyzx, vpc1.yyyy; ftod r0.xy, r0.x; dfma r0.zw, r0.xyxy, -r0.xyxy, r0.zwzw;"
    "dtof o0.x, r0.zwzw; utof o0.w, vPrim; ret;",

    "gs_5_0; in P 0 xyzw 1; in SV_PrimitiveID - x 7; out SV_Position 0 xyzw 1; out L 1 x 4;"
    "dcl_temps 1; dcl_inputprimitive:7; dcl_gsinstances 5; dcl_stream m0; dcl_outputtopology:3; dcl_maxout 6;"
    "mov r0.x, vGSInstanceID; mov o0.xyzw, v[r0.x + 1][0].xyzw; mov o1.x, vPrim; emit_stream m0;"
    "emit_then_cut_stream m0; ret;",

    "ps_5_0; in P 0 xyzw 1; in U 1 xyz; in F 2 x 9; out SV_Target 0 xyzw 13; out SV_Depth - x 14;"
    "dcl_globalFlags:5; dcl_sampler s1; dcl_sampler:1 s2; dcl_resource:3 t0 21845; dcl_resource:10 t1 21845;"
    "dcl_resource:132 t2 21845; dcl_uav_typed:3 u1 17476;"
    "dcl_input_ps:6 v1.xyz; dcl_input_ps_sgv:1 v2.x 9; dcl_temps 3;"
    "discard_z v2.x; sample r0.xyzw, v1.xyxx, t0.wzyx, s1; sample_d r1.xyzw, r0.xyzw, t1.xyzw, s1, v1.xyzx, v0.xyzx;"
    "gather4_po_c r0.xyzw, r1.xyxx, r1.zwzz, t0.xyzw, s2.x, v1.z; sample_c_lz r1.x, r0.xyxx, t0.xxxx, s2, r0.w;"
    "ldms r2.xy, r0.xyxx, t2.xyzw, r1.x; resinfo:1 r2.zw, l(0), t0.xxxy; lod r1.y, r2.xyxx, t0.xyzw, s1;"
    "samplepos r1.zw, rasterizer.xxxy, r2.w; eval_snapped r0.x, v1.y, r1.xyxx; deriv_rtx_fine oDepth, r0.x;"
    "imm_atomic_cmp_exch r0.y, u1, r1.zwzz, l(1), vCoverage.x; sampleinfo r0.z, t2.xxxx; ld r0.w, r0.xyzw, t0.xxxx;"
    "store_uav_typed u1.xyzw, r1.xyxx, r0.xyzw; mov_sat o0.xyzw, r0.xyzw; ret;",

    "cs_5_0; dcl_resource_raw t0; dcl_resource_structured t1 12; dcl_uav_structured:32 u0 8; dcl_uav_raw u7;"
    "dcl_tgsm_raw g0 64; dcl_tgsm_structured g1 8 16; dcl_tgsm_raw g2 4; dcl_temps 2; dcl_thread_group 8 4 2;"
    "ld_raw r0.xy, vThreadID.x, t0.zyxx; ld_structured r0.z, r0.x, l(4), t1.yyyy; bufinfo r0.w, u7.xxxx;"
    "store_structured g1.xy, vThreadIDInGroupFlattened.x, l(0), r0.zwzz; sync:3; atomic_imax g2, l(0), r0.y;"
    "ld_structured r1.x, vThreadIDInGroup.y, l(4), g1.xxxx; imm_atomic_consume r1.y, u0;"
    "store_structured u0.x, r1.y, l(4), r1.x; store_raw u7.xyz, vThreadGroupID.z, r0.xyzx; ret;",

    "ps_5_1; in U 0 xy; out SV_Target 0 xyzw 13; dcl_constantbuffer cb0[2][5] 4 1; dcl_sampler s0[3][3] 0;"
    "dcl_resource:3 t0[10][4294967295] 21845 7; dcl_input_ps:2 v0.xy; dcl_temps 1;"
    "mov r0.x, cb0[4][3].y; sample o0.xyzw, v0.xyxx, t0[r0.x + 12].xyzw, s0[3]; ret;",
};
