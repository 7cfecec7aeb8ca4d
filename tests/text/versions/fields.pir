=== widths follow the target, in gradient and in-place ops too
%t = test.value() : f32[2]
%a = leaky_relu_(%t, negative_slope = 0.1) : f32[2]
%b = leaky_relu_grad(%t, %t, negative_slope = 0.1) : f32[2]
%c = expand_as(%t, _, target_shape = [2]) : f32[2]
$ pirkit convert in.pir out.json --program-only --target paddle-3.0
wrote out.json
$ json out.json
version 1, trainable True
%1 = test.value()
%2 = 1.leaky_relu_(%1, negative_slope = 0.10000000149011612:f32)
%3 = 1.leaky_relu_grad(%1, %1, negative_slope = 0.10000000149011612:f32)
%4 = 1.expand_as(%1, %0, target_shape = [2:i32])
$ pirkit convert in.pir out.json --program-only --target paddle-3.2
wrote out.json
$ json out.json
version 3, trainable True
%1 = test.value()
%2 = 1.leaky_relu_(%1, negative_slope = 0.10000000149011612:f32)
%3 = 1.leaky_relu_grad(%1, %1, negative_slope = 0.10000000149011612:f32)
%4 = 1.expand_as(%1, %0, target_shape = [2:i64])
$ pirkit print out.json
pir 1, json_version = 3
%value_0 = test.value() : f32[2]
%leaky_relu_0 = leaky_relu_(%value_0, negative_slope = 0.10000000149011612) : f32[2]
%leaky_relu_grad_0 = leaky_relu_grad(%value_0, %value_0, negative_slope = 0.10000000149011612) : f32[2]
%expand_as_0 = expand_as(%value_0, _, target_shape = [2]) : f32[2]

=== a gained attribute goes if it is neutral, and comes back
%t = test.value() : f32[2]
%y = repeat_interleave(%t, repeats = 2, axis = 0) : f32[4]
$ pirkit convert in.pir out.json --program-only --target paddle-3.1
wrote out.json
$ json out.json
version 2, trainable True
%1 = test.value()
%2 = 1.repeat_interleave(%1, repeats = 2:i32, axis = 0:i32)
$ pirkit diff in.pir out.json --program-only
no differences

=== every value that does not fit is listed
%t = test.value() : f32[2]
%x = data(name = "x", shape = [2], dtype = float64, place = anywhere)
%a = repeat_interleave(%t, repeats = 2, axis = 0, output_size = 4) : f32[4]
%b = expand_as(%t, _, target_shape = [4294967296, 2]) : f32[4294967296,2]
%c = leaky_relu(%t, negative_slope = 1e300)
%d = leaky_relu(%t, negative_slope = 1e-300)
%e = logit(%x, eps = 0.1)
%f = logit(%t, eps = 0.1)
%g = logit(%x, eps = 0.125)
%h = random(%t, from = 0, to = 1) : f32[2]
pd_op.unheard_of()
$ pirkit convert in.pir out.json --program-only --target paddle-3.0
pirkit: error: in.pir: cannot convert for Paddle 3.0:
  pd_op.expand_as (1 op, at line 5, column 1, %b): attribute "target_shape": 4294967296 does not fit in an i32
  pd_op.leaky_relu (1 op, at line 6, column 1, %c): attribute "negative_slope": 1e+300 does not fit in an f32
  pd_op.leaky_relu (1 op, at line 7, column 1, %d): attribute "negative_slope": 1e-300 is 0 as an f32
  pd_op.logit (1 op, at line 8, column 1, %e): attribute "eps": 0.1 is a threshold for f64 values, and would move as an f32
  pd_op.random (1 op, at line 11, column 1, %h): the op came with Paddle 3.3
  pd_op.repeat_interleave (1 op, at line 4, column 1, %a): it needs attribute "output_size", which came with Paddle 3.2
  pd_op.unheard_of (1 op, at line 12, column 1): no record says whether Paddle 3.0 has this op
[exit 1]

=== a gained operand and a gained result
%t = test.value() : f32[2]
%a, %b = fused_transpose_split_quant(%t, _, tokens_per_expert = [1]) : vec<>, vec<>
%c = moe_permute(%t, _, %t, %t, num_experts = 1, tokens_per_expert = [1], padding_alignment = 1, do_gather = true) : f32[2], f32[2], f32[2], f32[2], null (!stop_gradient)
$ pirkit convert in.pir out.json --program-only --target paddle-3.1
wrote out.json
$ json out.json
version 2, trainable True
%1 = test.value()
%2, %3 = 1.fused_transpose_split_quant(%1, tokens_per_expert = [1], pow_2_scales = false)
%4, %5, %6, %7 = 1.moe_permute(%1, %0, %1, %1, num_experts = 1:i32, tokens_per_expert = [1:i32], padding_alignment = 1:i32)
$ pirkit diff in.pir out.json --program-only
no differences

=== irregular changes, down and up again
%t = test.value() : f32[2]
%a = instance_norm_grad(%t, _, _, %t, %t, %t) : f32[2], null, null
%m, %i = nanmedian(%t, axis = [], keepdim = false, mode = "min") : f32[], i64[]
%b = nanmedian_grad(%t, %m, %i, %m, axis = [], keepdim = false, mode = "min") : f32[2]
%c = weight_dequantize(%t, %t) : f16[2]
$ pirkit convert in.pir out.json --program-only --target paddle-3.0
wrote out.json
$ json out.json
version 1, trainable True
%1 = test.value()
%2, %3, %4 = 1.instance_norm_grad(%1, %0, %1, %1, %1, epsilon = 9.999999747378752e-06:f32)
%5, %6 = 1.nanmedian(%1, axis = [], keepdim = false, mode = "min")
%7 = 1.nanmedian_grad(%1, %6, %5, axis = [], keepdim = false, mode = "min")
%8 = 1.weight_dequantize(%1, %1, algo = "weight_only_int8", out_dtype = "float16", group_size = -1:i32)
$ pirkit diff in.pir out.json --program-only
no differences

=== attributes that became operands
%t = test.value() : f32[2]
%a = flash_attn_v3_varlen(%t, %t, %t, %t, %t, max_seqlen_q = 7, max_seqlen_k = 9, softmax_scale = 1, causal = true, window_size_left = -1, window_size_right = -1, softcap = 0, num_splits = 1, manual_set_pack_gqa = false, pack_gqa = false, sm_margin = 0) : f32[2], f32[2]
$ pirkit convert in.pir out.json --program-only --target paddle-3.2
wrote out.json
$ json out.json
version 3, trainable True
%1 = test.value()
%2, %3 = 1.flash_attn_v3_varlen(%1, %1, %1, %1, %1, %0, %0, %0, %0, %0, %0, max_seqlen_q = 7:i32, max_seqlen_k = 9:i32, softmax_scale = 1.0:f32, causal = true, window_size_left = -1:i32, window_size_right = -1:i32, softcap = 0.0:f32, num_splits = 1:i32, manual_set_pack_gqa = false, pack_gqa = false, sm_margin = 0:i32)
$ pirkit convert in.pir out.json --program-only --target paddle-3.1
wrote out.json
$ json out.json
version 2, trainable True
%1 = test.value()
%2, %3 = 1.flash_attn_v3_varlen(%1, %1, %1, %1, %1, %0, %0, %0, %0, softmax_scale = 1.0:f32, is_causal = true, window_size_left = -1:i32, window_size_right = -1:i32, softcap = 0.0:f32, num_splits = 1:i32, manual_set_pack_gqa = false, pack_gqa_ = false, sm_margin = 0:i32, max_seqlen_q = 7:i32, max_seqlen_k = 9:i32)
$ pirkit print out.json
pir 1, json_version = 2
%value_0 = test.value() : f32[2]
%full_0 = full(shape = [1], value = 7.0, dtype = int64, place = cpu) : i64[1]
%full_1 = full(shape = [1], value = 9.0, dtype = int64, place = cpu) : i64[1]
%flash_attn_v3_varlen_0, %flash_attn_v3_varlen_0.1 = flash_attn_v3_varlen(%value_0, %value_0, %value_0, %value_0, %value_0, _, _, _, _, _, _, %full_0, %full_1, softmax_scale = 1.0, causal = true, window_size_left = -1, window_size_right = -1, softcap = 0.0, num_splits = 1, manual_set_pack_gqa = false, pack_gqa = false, sm_margin = 0) : f32[2], f32[2]

=== a target makes a file with parameters trainable
pir 1, trainable = false
%w = builtin.parameter(parameter_name = "w") : f32[2]
$ pirkit convert in.pir out.json --program-only
wrote out.json
Paddle cannot run a file that has parameters and is not marked trainable; --target repairs that
$ pirkit convert in.pir out.json --program-only --target paddle-3.3
wrote out.json
marked the file as trainable, without which Paddle does not load its parameters
$ json out.json
version 4, trainable True
%1 = p [0, 1, 0, 'w'] [1, 1, 1]

=== what no release can load is refused for a target
test.op(dtype = float8_e5m2)
$ pirkit convert in.pir out.json
wrote out.json
Paddle cannot load what it writes for the dtype attribute float8_e5m2
$ pirkit convert in.pir out.json --program-only --target paddle-3.3
pirkit: error: in.pir: cannot convert for Paddle 3.3: Paddle cannot load what it writes for the dtype attribute float8_e5m2
[exit 1]

=== untranslated legacy ops are listed with their reasons
legacy.one(reason = "it is too old")
legacy.one(reason = "it is too old")
legacy.two(reason = "it is too odd")
$ pirkit convert in.pir out.json --program-only --target paddle-3.3
pirkit: error: in.pir: cannot convert for Paddle 3.3:
  legacy.one (2 ops, first at line 2, column 1): it is too old
  legacy.two (1 op, at line 4, column 1): it is too odd
[exit 1]

=== an interpolation gets its size where an f32 scale would give another
%x = data(name = "x", shape = [1, 1, 30, 50], dtype = float32, place = anywhere)
%y = bilinear_interp(%x, scale = [2.1, 0.58]) : f32[1,1,63,28]
$ pirkit convert in.pir out.json --target paddle-3.2
wrote out.json
$ json out.json
version 3, trainable True
%1 = 1.data(name = "x", shape = [1, 1, 30, 50], dtype = "float32", place = [0, 0, ""])
%2 = 1.assign_value(shape = [2:i32], dtype = "int32", values = [63:i64, 28:i64], place = [0, 0, ""])
%3 = 1.bilinear_interp(%1, %2, %0, %0, data_format = "NCHW", out_d = 0:i32, out_h = 0:i32, out_w = 0:i32, scale = [2.0999999046325684:f32, 0.5799999833106995:f32], interp_method = "bilinear", align_corners = true, align_mode = 1:i32)

=== an input with the name of an output is fed in the way that later predictors run
%a = data(name = "a", shape = [2], dtype = float32, place = anywhere)
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
fetch(%x, name = "x", col = 0)
$ pirkit convert in.pir out.json --target paddle-3.1
wrote out.json
"x" names an input and an output, so it is written as a feed op: the predictor needs that, and paddle.jit.load fails on it
$ json out.json
version 2, trainable True
%1 = 1.data(name = "a", shape = [2], dtype = "float32", place = [0, 0, ""])
%2 = 1.feed(name = "x", col = 1:i32)
%3 = 1.fetch(%2, name = "x", col = 0:i32)
$ pirkit convert in.pir out.json --target paddle-3.0
wrote out.json
