Paddle's quantisers store some weights otherwise than they declare them.

=== levels may be int8, and scales may have more axes of size 1
%w = builtin.parameter(parameter_name = "w") : f32[2,2]
%scale = builtin.parameter(parameter_name = "scale") : f32[2]
%zero = builtin.parameter(parameter_name = "zero") : f32[2]
%y, %state, %accum, %out_scale = dequantize_linear(%w, %scale, %zero, _, _, quant_axis = 0)
fetch(%y, name = "y", col = 0)
--- in.pdiparams
w i8[2,2] 1 -2 3 -127
scale f32[1,2] 127 254
zero f32[2] 0
$ transform
%w = builtin.parameter(parameter_name = "w") : i8[2,2]
%scale = builtin.parameter(parameter_name = "scale") : f32[2]
%zero = builtin.parameter(parameter_name = "zero") : f32[2]
%y, %state, %accum, %out_scale = dequantize_linear(%w, %scale, %zero, _, _, quant_axis = 0, bit_length = 8, qmin = -128, qmax = 127, round_type = 0, is_test = true, only_observer = false) : f32[2,2], f32[1], f32[1], f32[1]
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[2,2]
$ weights out.pdiparams
f32[2] 127 254
i8[2,2] 1 -2 3 -127
f32[2] 0 0

=== a weight that another op reads too must be as it is declared
%w = builtin.parameter(parameter_name = "w") : f32[2,2]
%scale = builtin.parameter(parameter_name = "scale") : f32[2]
%zero = builtin.parameter(parameter_name = "zero") : f32[2]
%d, %state, %accum, %out_scale = dequantize_linear(%w, %scale, %zero, _, _, quant_axis = 0)
%y = add(%d, %w)
fetch(%y, name = "y", col = 0)
--- in.pdiparams
w i8[2,2] 1 -2 3 -127
scale f32[2] 127 254
zero f32[2] 0
$ transform
pirkit: error: in.pdiparams: tensor "w" at byte 32: it is i8[2,2], but the program declares f32[2,2]
[exit 1]
