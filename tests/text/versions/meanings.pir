=== the old round is one op in 3.0 and several later
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%y = pirkit.round_half_away(%x)
$ pirkit convert in.pir out.json --program-only --target paddle-3.0
$ json out.json
$ pirkit diff in.pir out.json --program-only
$ pirkit convert in.pir out.json --program-only --target paddle-3.1
$ json out.json

=== the old rms_norm changes its name
%x = data(name = "x", shape = [2, 4], dtype = float32, place = anywhere)
%w = data(name = "w", shape = [4], dtype = float32, place = anywhere)
%y = fused_rms_norm_quant(%x, _, _, %w, _, epsilon = 0.5, begin_norm_axis = 1, quant_scale = -1, quant_round_type = 0, quant_max_bound = 0, quant_min_bound = 0) : f32[2,4], null, null
$ pirkit convert in.pir out.json --program-only --target paddle-3.2
$ json out.json
$ pirkit diff in.pir out.json --program-only

=== the new rms_norm is decomposed
%x = data(name = "x", shape = [2, 4], dtype = float32, place = anywhere)
%w = data(name = "w", shape = [4], dtype = float32, place = anywhere)
%y, %inverse = rms_norm(%x, %w, normalized_shape = [4], epsilon = 0.25) : f32[2,4], f32[2]
fetch(%y, name = "y", col = 0)
fetch(%inverse, name = "inverse", col = 1)
$ pirkit convert in.pir out.json --program-only --target paddle-3.2
$ json out.json

=== a convolution with a bias
%x = data(name = "x", shape = [1, 2, 4, 4], dtype = float32, place = anywhere)
%w = data(name = "w", shape = [2, 1, 3, 3], dtype = float32, place = anywhere)
%b = data(name = "b", shape = [2], dtype = float32, place = anywhere)
%y = depthwise_conv2d_bias(%x, %w, %b, groups = 2) : f32[1,2,2,2]
fetch(%y, name = "y", col = 0)
$ pirkit convert in.pir out.json --program-only --target paddle-3.2
$ json out.json

=== an extreme with its index
%x = data(name = "x", shape = [2, 4], dtype = float32, place = anywhere)
%v, %y = max_with_index(%x, dim = 1) : f32[2], i64[2]
fetch(%y, name = "y", col = 0)
$ pirkit convert in.pir out.json --program-only --target paddle-3.1
$ json out.json

=== an in-place form that the target lacks
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%y = tanh(%x)
%z = silu_(%y)
fetch(%y, name = "y", col = 0)
$ pirkit convert in.pir out.json --program-only --target paddle-3.1
$ json out.json
