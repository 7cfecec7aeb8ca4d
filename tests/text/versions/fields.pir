=== widths follow the target, in gradient and in-place ops too
%t = test.value() : f32[2]
%a = leaky_relu_(%t, negative_slope = 0.1) : f32[2]
%b = leaky_relu_grad(%t, %t, negative_slope = 0.1) : f32[2]
%c = expand_as(%t, _, target_shape = [2]) : f32[2]
$ pirkit convert in.pir out.json --program-only --target paddle-3.0
$ json out.json
$ pirkit convert in.pir out.json --program-only --target paddle-3.2
$ json out.json
$ pirkit print out.json

=== a gained attribute goes if it is neutral, and comes back
%t = test.value() : f32[2]
%y = repeat_interleave(%t, repeats = 2, axis = 0) : f32[4]
$ pirkit convert in.pir out.json --program-only --target paddle-3.1
$ json out.json
$ pirkit diff in.pir out.json --program-only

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

=== a gained operand and a gained result
%t = test.value() : f32[2]
%a, %b = fused_transpose_split_quant(%t, _, tokens_per_expert = [1]) : vec<>, vec<>
%c = moe_permute(%t, _, %t, %t, num_experts = 1, tokens_per_expert = [1], padding_alignment = 1, do_gather = true) : f32[2], f32[2], f32[2], f32[2], null (stop_gradient)
$ pirkit convert in.pir out.json --program-only --target paddle-3.1
$ json out.json
$ pirkit diff in.pir out.json --program-only

=== irregular changes, down and up again
%t = test.value() : f32[2]
%a = instance_norm_grad(%t, _, _, %t, %t, %t) : f32[2], null, null
%m, %i = nanmedian(%t, axis = [], keepdim = false, mode = "min") : f32[], i64[]
%b = nanmedian_grad(%t, %m, %i, %m, axis = [], keepdim = false, mode = "min") : f32[2]
%c = weight_dequantize(%t, %t) : f16[2]
$ pirkit convert in.pir out.json --program-only --target paddle-3.0
$ json out.json
$ pirkit diff in.pir out.json --program-only

=== attributes that became operands
%t = test.value() : f32[2]
%a = flash_attn_v3_varlen(%t, %t, %t, %t, %t, max_seqlen_q = 7, max_seqlen_k = 9, softmax_scale = 1, causal = true, window_size_left = -1, window_size_right = -1, softcap = 0, num_splits = 1, manual_set_pack_gqa = false, pack_gqa = false, sm_margin = 0) : f32[2], f32[2]
$ pirkit convert in.pir out.json --program-only --target paddle-3.2
$ json out.json
$ pirkit convert in.pir out.json --program-only --target paddle-3.1
$ json out.json
$ pirkit print out.json

=== a target makes a file with parameters trainable
pir 1, trainable = false
%w = builtin.parameter(parameter_name = "w") : f32[2]
$ pirkit convert in.pir out.json --program-only
$ pirkit convert in.pir out.json --program-only --target paddle-3.3
$ json out.json

=== what no release can load is refused for a target
test.op(dtype = float8_e5m2)
$ pirkit convert in.pir out.json
$ pirkit convert in.pir out.json --program-only --target paddle-3.3

=== untranslated legacy ops are listed with their reasons
legacy.one(reason = "it is too old")
legacy.one(reason = "it is too old")
legacy.two(reason = "it is too odd")
$ pirkit convert in.pir out.json --program-only --target paddle-3.3
