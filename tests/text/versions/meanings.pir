=== the old round is one op in 3.0 and several later
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%y = pirkit.round_half_away(%x)
$ pirkit convert in.pir out.json --program-only --target paddle-3.0
wrote out.json
$ json out.json
version 1, trainable True
%1 = 1.data(name = "x", shape = [2], dtype = "float32", place = [0, 0, ""])
%2 = 1.round(%1, decimals = 0:i32)
$ pirkit diff in.pir out.json --program-only
no differences
$ pirkit convert in.pir out.json --program-only --target paddle-3.1
wrote out.json
$ json out.json
version 2, trainable True
%1 = 1.data(name = "x", shape = [2], dtype = "float32", place = [0, 0, ""])
%2 = 1.abs(%1)
%3 = 1.floor(%2)
%4 = 1.subtract(%2, %3)
%5 = 1.full(shape = [], value = 0.5:f64, dtype = "float32", place = [1, 0, ""])
%6 = 1.greater_equal(%4, %5)
%7 = 1.cast(%6, dtype = "float32")
%8 = 1.add(%3, %7)
%9 = 1.sign(%1)
%10 = 1.multiply(%8, %9)

=== the old rms_norm changes its name
%x = data(name = "x", shape = [2, 4], dtype = float32, place = anywhere)
%w = data(name = "w", shape = [4], dtype = float32, place = anywhere)
%y = fused_rms_norm_quant(%x, _, _, %w, _, epsilon = 0.5, begin_norm_axis = 1, quant_scale = -1, quant_round_type = 0, quant_max_bound = 0, quant_min_bound = 0) : f32[2,4], null, null
$ pirkit convert in.pir out.json --program-only --target paddle-3.2
wrote out.json
$ json out.json
version 3, trainable True
%1 = 1.data(name = "x", shape = [2, 4], dtype = "float32", place = [0, 0, ""])
%2 = 1.data(name = "w", shape = [4], dtype = "float32", place = [0, 0, ""])
%3, %4, %5 = 1.rms_norm(%1, %0, %0, %2, %0, epsilon = 0.5:f32, begin_norm_axis = 1:i32, quant_scale = -1.0:f32, quant_round_type = 0:i32, quant_max_bound = 0.0:f32, quant_min_bound = 0.0:f32)
$ pirkit diff in.pir out.json --program-only
no differences

=== the new rms_norm is decomposed
%x = data(name = "x", shape = [2, 4], dtype = float32, place = anywhere)
%w = data(name = "w", shape = [4], dtype = float32, place = anywhere)
%y, %inverse = rms_norm(%x, %w, normalized_shape = [4], epsilon = 0.25) : f32[2,4], f32[2]
fetch(%y, name = "y", col = 0)
fetch(%inverse, name = "inverse", col = 1)
$ pirkit convert in.pir out.json --program-only --target paddle-3.2
wrote out.json
$ json out.json
version 3, trainable True
%1 = 1.data(name = "x", shape = [2, 4], dtype = "float32", place = [0, 0, ""])
%2 = 1.data(name = "w", shape = [4], dtype = "float32", place = [0, 0, ""])
%3 = 1.pow(%1, y = 2.0:f32)
%4 = 1.full_int_array(value = [1:i64], dtype = "int64", place = [1, 0, ""])
%5 = 1.mean(%3, %4, keepdim = true)
%6 = 1.full(shape = [1], value = 1.0:f64, dtype = "float32", place = [1, 0, ""])
%7 = 1.scale(%5, %6, bias = 0.25:f32, bias_after_scale = true)
%8 = 1.sqrt(%7)
%9 = 1.divide(%1, %8)
%10 = 1.multiply(%9, %2)
%11 = 1.full(shape = [], value = 1.0:f64, dtype = "float32", place = [1, 0, ""])
%12 = 1.full(shape = [2, 1], value = 1.0:f64, dtype = "float32", place = [1, 0, ""])
%13 = 1.divide(%12, %8)
%14 = 1.full_int_array(value = [2:i64], dtype = "int64", place = [1, 0, ""])
%15 = 1.reshape(%13, %14)
%16 = 1.fetch(%10, name = "y", col = 0:i32)
%17 = 1.fetch(%15, name = "inverse", col = 1:i32)

=== a convolution with a bias
%x = data(name = "x", shape = [1, 2, 4, 4], dtype = float32, place = anywhere)
%w = data(name = "w", shape = [2, 1, 3, 3], dtype = float32, place = anywhere)
%b = data(name = "b", shape = [2], dtype = float32, place = anywhere)
%y = depthwise_conv2d_bias(%x, %w, %b, groups = 2) : f32[1,2,2,2]
fetch(%y, name = "y", col = 0)
$ pirkit convert in.pir out.json --program-only --target paddle-3.2
wrote out.json
$ json out.json
version 3, trainable True
%1 = 1.data(name = "x", shape = [1, 2, 4, 4], dtype = "float32", place = [0, 0, ""])
%2 = 1.data(name = "w", shape = [2, 1, 3, 3], dtype = "float32", place = [0, 0, ""])
%3 = 1.data(name = "b", shape = [2], dtype = "float32", place = [0, 0, ""])
%4 = 1.depthwise_conv2d(%1, %2, strides = [1:i32, 1:i32], paddings = [0:i32, 0:i32], padding_algorithm = "EXPLICIT", groups = 2:i32, dilations = [1:i32, 1:i32], data_format = "NCHW")
%5 = 1.full_int_array(value = [1:i64, 2:i64], dtype = "int64", place = [1, 0, ""])
%6 = 1.unsqueeze(%3, %5)
%7 = 1.add(%4, %6)
%8 = 1.fetch(%7, name = "y", col = 0:i32)

=== an extreme with its index
%x = data(name = "x", shape = [2, 4], dtype = float32, place = anywhere)
%v, %y = max_with_index(%x, dim = 1) : f32[2], i64[2]
fetch(%y, name = "y", col = 0)
$ pirkit convert in.pir out.json --program-only --target paddle-3.1
wrote out.json
$ json out.json
version 2, trainable True
%1 = 1.data(name = "x", shape = [2, 4], dtype = "float32", place = [0, 0, ""])
%2 = 1.full(shape = [1], value = 1.0:f64, dtype = "int64", place = [1, 0, ""])
%3 = 1.argmax(%1, %2, keepdims = false, flatten = false, dtype = "int64")
%4 = 1.fetch(%3, name = "y", col = 0:i32)

=== an in-place form that the target lacks
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%y = tanh(%x)
%z = silu_(%y)
fetch(%y, name = "y", col = 0)
$ pirkit convert in.pir out.json --program-only --target paddle-3.1
wrote out.json
$ json out.json
version 2, trainable True
%1 = 1.data(name = "x", shape = [2], dtype = "float32", place = [0, 0, ""])
%2 = 1.tanh(%1)
%3 = 1.silu(%2)
%4 = 1.fetch(%3, name = "y", col = 0:i32)

=== a cast to f16 is left alone if the model computes in f16
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%h = cast(%x, dtype = float16)
%y = relu(%h)
$ pirkit convert in.pir out.json --target paddle-3.0
wrote out.json
$ json out.json
version 1, trainable True
%1 = 1.data(name = "x", shape = [2], dtype = "float32", place = [0, 0, ""])
%2 = 1.cast(%1, dtype = "float16")
%3 = 1.relu(%2)

=== old roundings are plain ops in their own version
pir 1, json_version = 2
%x = data(name = "x", shape = [1, 1, 2, 2], dtype = float32, place = anywhere)
%s = pirkit.grid_sample_half_away(%x, %x, mode = "nearest", padding_mode = "zeros", align_corners = true)
%y = pirkit.cast_toward_zero(%s, dtype = float16)
fetch(%y, name = "y", col = 0)
$ pirkit convert in.pir out.json
wrote out.json
$ json out.json
version 2, trainable True
%1 = 1.data(name = "x", shape = [1, 1, 2, 2], dtype = "float32", place = [0, 0, ""])
%2 = 1.grid_sample(%1, %1, mode = "nearest", padding_mode = "zeros", align_corners = true)
%3 = 1.cast(%2, dtype = "float16")
%4 = 1.fetch(%3, name = "y", col = 0:i32)
$ pirkit diff in.pir out.json
no differences

=== a lone sample stays the first element
pir 1, json_version = 1
%x = data(name = "x", shape = [1, 2, 5], dtype = float32, place = anywhere)
%y = linear_interp(%x, out_w = 1, interp_method = "linear", align_corners = false, align_mode = 0) : f32[1,2,1]
$ pirkit convert in.pir out.json --target paddle-3.2
wrote out.json
$ pirkit convert in.pir out.json --target paddle-3.3
wrote out.json
$ pirkit print out.json
pir 1
%x = data(name = "x", shape = [1, 2, 5], dtype = float32, place = anywhere) : f32[1,2,5]
%full_0 = full(shape = [5], value = 0.0, dtype = int32, place = cpu) : i32[5]
%full_1 = full(shape = [1], value = 2.0, dtype = int32, place = cpu) : i32[1]
%gather_0 = gather(%x, %full_0, %full_1) : f32[1,2,5]
%linear_interp_0 = linear_interp(%gather_0, _, _, _, data_format = "NCHW", out_d = 0, out_h = 0, out_w = 1, scale = [], interp_method = "linear", align_corners = false, align_mode = 0) : f32[1,2,1]

=== a dynamic size is scaled in the width of the model's own release
pir 1, json_version = 3
%x = data(name = "x", shape = [1, 1, -1, -1], dtype = float32, place = anywhere)
%y = bilinear_interp(%x, scale = [0.7, 0.5])
%z = bilinear_interp(%x, scale = [2, 1.25])
$ pirkit convert in.pir out.json --target paddle-3.3
wrote out.json
$ pirkit print out.json
pir 1
%x = data(name = "x", shape = [1, 1, -1, -1], dtype = float32, place = anywhere) : f32[1,1,?,?]
%shape_0 = shape(%x) : i32[4]
%full_int_array_0 = full_int_array(value = [2], dtype = int64, place = cpu) : i64[1]
%full_int_array_1 = full_int_array(value = [3], dtype = int64, place = cpu) : i64[1]
%slice_0 = slice(%shape_0, %full_int_array_0, %full_int_array_1, axes = [0], infer_flags = [1], decrease_axis = [0]) : i32[]
%cast_0 = cast(%slice_0, dtype = float32) : f32[]
%full_0 = full(shape = [], value = 0.699999988079071, dtype = float32, place = cpu) : f32[]
%multiply_0 = multiply(%cast_0, %full_0) : f32[]
%floor_0 = floor(%multiply_0) : f32[]
%cast_1 = cast(%floor_0, dtype = int32) : i32[]
%full_int_array_2 = full_int_array(value = [3], dtype = int64, place = cpu) : i64[1]
%full_int_array_3 = full_int_array(value = [4], dtype = int64, place = cpu) : i64[1]
%slice_1 = slice(%shape_0, %full_int_array_2, %full_int_array_3, axes = [0], infer_flags = [1], decrease_axis = [0]) : i32[]
%cast_2 = cast(%slice_1, dtype = float32) : f32[]
%full_1 = full(shape = [], value = 0.5, dtype = float32, place = cpu) : f32[]
%multiply_1 = multiply(%cast_2, %full_1) : f32[]
%floor_1 = floor(%multiply_1) : f32[]
%cast_3 = cast(%floor_1, dtype = int32) : i32[]
%combine_0 = builtin.combine(%cast_1, %cast_3) : vec<i32[], i32[]>
%stack_0 = stack(%combine_0, axis = 0) : i32[2]
%bilinear_interp_0 = bilinear_interp(%x, %stack_0, _, _, data_format = "NCHW", out_d = 0, out_h = 0, out_w = 0, scale = [0.699999988079071, 0.5], interp_method = "bilinear", align_corners = true, align_mode = 1) : f32[1,1,?,?]
%bilinear_interp_1 = bilinear_interp(%x, _, _, _, data_format = "NCHW", out_d = 0, out_h = 0, out_w = 0, scale = [2.0, 1.25], interp_method = "bilinear", align_corners = true, align_mode = 1) : f32[1,1,?,?]

=== floats are compared exactly from 3.1 on
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%i = data(name = "i", shape = [2], dtype = int64, place = anywhere)
%y = not_equal(%x, %x)
%z = equal(%i, %i)
$ pirkit convert in.pir out.json --target paddle-3.0
wrote out.json
$ pirkit print out.json
pir 1, json_version = 1
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere) : f32[2]
%i = data(name = "i", shape = [2], dtype = int64, place = anywhere) : i64[2]
%less_equal_0 = less_equal(%x, %x) : bool[2]
%greater_equal_0 = greater_equal(%x, %x) : bool[2]
%logical_and_0 = logical_and(%less_equal_0, %greater_equal_0) : bool[2]
%logical_not_0 = logical_not(%logical_and_0) : bool[2]
%equal_0 = equal(%i, %i) : bool[2]

=== a trace names its lower axis first for 3.0
%x = data(name = "x", shape = [2, 3], dtype = float32, place = anywhere)
%y = trace(%x, offset = 1, axis1 = -1, axis2 = 0)
$ pirkit convert in.pir out.json --target paddle-3.0
wrote out.json
$ pirkit print out.json
pir 1, json_version = 1
%x = data(name = "x", shape = [2, 3], dtype = float32, place = anywhere) : f32[2,3]
%trace_0 = trace(%x, offset = -1, axis1 = 0, axis2 = -1) : f32[]
