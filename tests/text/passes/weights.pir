=== a batch norm and a scale go into the filter, which stays as it is for its other user
%x = data(name = "x", shape = [1, 1, 2, 2], dtype = float32, place = anywhere)
%w = builtin.parameter(parameter_name = "w") : f32[2,1,1,1]
%mean = builtin.parameter(parameter_name = "mean") : f32[2]
%variance = builtin.parameter(parameter_name = "variance") : f32[2]
%gamma = builtin.parameter(parameter_name = "gamma") : f32[2]
%beta = builtin.parameter(parameter_name = "beta") : f32[2]
%a = conv2d(%x, %w)
%b, %b.1, %b.2, %b.3, %b.4, %b.5 = batch_norm(%a, %mean, %variance, %gamma, %beta, is_test = true, momentum = 0.9, epsilon = 0.0, data_format = "NCHW", use_global_stats = false, trainable_statistics = false)
%y = scale(%b, scale = 2.0, bias = 1.0)
%z = conv2d(%x, %w, paddings = [1, 1])
fetch(%y, name = "y", col = 0)
fetch(%z, name = "z", col = 1)
--- in.pdiparams
w f32[2,1,1,1] 1 2
mean f32[2] 1 0
variance f32[2] 4 16
gamma f32[2] 3 1
beta f32[2] 0 5
$ transform --optimize
%w.bias.folded = builtin.parameter(parameter_name = "w.bias.folded") : f32[1,2,1,1]
%w.folded = builtin.parameter(parameter_name = "w.folded") : f32[2,1,1,1]
%x = data(name = "x", shape = [1, 1, 2, 2], dtype = float32, place = anywhere) : f32[1,1,2,2]
%w = builtin.parameter(parameter_name = "w") : f32[2,1,1,1]
%conv2d_0 = conv2d(%x, %w.folded, strides = [1, 1], paddings = [0, 0], padding_algorithm = "EXPLICIT", dilations = [1, 1], groups = 1, data_format = "NCHW") : f32[1,2,2,2]
%y = add(%conv2d_0, %w.bias.folded) : f32[1,2,2,2]
%z = conv2d(%x, %w, strides = [1, 1], paddings = [1, 1], padding_algorithm = "EXPLICIT", dilations = [1, 1], groups = 1, data_format = "NCHW") : f32[1,2,4,4]
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[1,2,2,2]
%fetch_1 = fetch(%z, name = "z", col = 1) : f32[1,2,4,4]
$ weights out.pdiparams
f32[2,1,1,1] 1 2
f32[1,2,1,1] -2 11
f32[2,1,1,1] 3 1
$ transform --optimize --program-only
%x = data(name = "x", shape = [1, 1, 2, 2], dtype = float32, place = anywhere) : f32[1,1,2,2]
%w = builtin.parameter(parameter_name = "w") : f32[2,1,1,1]
%mean = builtin.parameter(parameter_name = "mean") : f32[2]
%variance = builtin.parameter(parameter_name = "variance") : f32[2]
%gamma = builtin.parameter(parameter_name = "gamma") : f32[2]
%beta = builtin.parameter(parameter_name = "beta") : f32[2]
%a = conv2d(%x, %w, strides = [1, 1], paddings = [0, 0], padding_algorithm = "EXPLICIT", dilations = [1, 1], groups = 1, data_format = "NCHW") : f32[1,2,2,2]
%b, %b.1, %b.2, %b.3, %b.4, %b.5 = batch_norm(%a, %mean, %variance, %gamma, %beta, is_test = true, momentum = 0.9, epsilon = 0.0, data_format = "NCHW", use_global_stats = false, trainable_statistics = false) : f32[1,2,2,2], f32[2], f32[2], f32[2], f32[2], u8[0]
%full_0 = full(shape = [1], value = 2.0, dtype = float32, place = cpu) : f32[1]
%y = scale(%b, %full_0, bias = 1.0, bias_after_scale = true) : f32[1,2,2,2]
%z = conv2d(%x, %w, strides = [1, 1], paddings = [1, 1], padding_algorithm = "EXPLICIT", dilations = [1, 1], groups = 1, data_format = "NCHW") : f32[1,2,4,4]
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[1,2,2,2]
%fetch_1 = fetch(%z, name = "z", col = 1) : f32[1,2,4,4]

=== a batch norm that is learning stays
%x = data(name = "x", shape = [1, 1, 2, 2], dtype = float32, place = anywhere)
%w = builtin.parameter(parameter_name = "w") : f32[2,1,1,1]
%mean = builtin.parameter(parameter_name = "mean") : f32[2]
%variance = builtin.parameter(parameter_name = "variance") : f32[2]
%gamma = builtin.parameter(parameter_name = "gamma") : f32[2]
%beta = builtin.parameter(parameter_name = "beta") : f32[2]
%a = conv2d(%x, %w)
%y, %y.1, %y.2, %y.3, %y.4, %y.5 = batch_norm(%a, %mean, %variance, %gamma, %beta, is_test = false, momentum = 0.9, epsilon = 0.0, data_format = "NCHW", use_global_stats = false, trainable_statistics = false)
fetch(%y, name = "y", col = 0)
--- in.pdiparams
w f32[2,1,1,1] 1 2
mean f32[2] 1 0
variance f32[2] 4 16
gamma f32[2] 3 1
beta f32[2] 0 5
$ transform --optimize
%x = data(name = "x", shape = [1, 1, 2, 2], dtype = float32, place = anywhere) : f32[1,1,2,2]
%w = builtin.parameter(parameter_name = "w") : f32[2,1,1,1]
%mean = builtin.parameter(parameter_name = "mean") : f32[2]
%variance = builtin.parameter(parameter_name = "variance") : f32[2]
%gamma = builtin.parameter(parameter_name = "gamma") : f32[2]
%beta = builtin.parameter(parameter_name = "beta") : f32[2]
%a = conv2d(%x, %w, strides = [1, 1], paddings = [0, 0], padding_algorithm = "EXPLICIT", dilations = [1, 1], groups = 1, data_format = "NCHW") : f32[1,2,2,2]
%y, %y.1, %y.2, %y.3, %y.4, %y.5 = batch_norm(%a, %mean, %variance, %gamma, %beta, is_test = false, momentum = 0.9, epsilon = 0.0, data_format = "NCHW", use_global_stats = false, trainable_statistics = false) : f32[1,2,2,2], f32[2], f32[2], f32[2], f32[2], u8[0]
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[1,2,2,2]

=== a layer that reads quantised values is left alone
%x = data(name = "x", shape = [1, 2], dtype = float32, place = anywhere)
%w = builtin.parameter(parameter_name = "w") : f32[2,2]
%q, %range = fake_quantize_dequantize_abs_max(%x) : f32[1,2], f32[1]
%a = matmul(%q, %w)
%y = scale(%a, scale = 2.0)
fetch(%y, name = "y", col = 0)
--- in.pdiparams
w f32[2,2] 1 2 3 4
$ transform --optimize
%x = data(name = "x", shape = [1, 2], dtype = float32, place = anywhere) : f32[1,2]
%w = builtin.parameter(parameter_name = "w") : f32[2,2]
%q, %range = fake_quantize_dequantize_abs_max(%x, bit_length = 8, round_type = 1) : f32[1,2], f32[1]
%a = matmul(%q, %w, transpose_x = false, transpose_y = false) : f32[1,2]
%full_0 = full(shape = [1], value = 2.0, dtype = float32, place = cpu) : f32[1]
%y = scale(%a, %full_0, bias = 0.0, bias_after_scale = true) : f32[1,2]
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[1,2]

=== a factor for each column goes into the matrix, and one for each row does not
%x = data(name = "x", shape = [2, 2], dtype = float32, place = anywhere)
%w = builtin.parameter(parameter_name = "w") : f32[2,2]
%columns = builtin.parameter(parameter_name = "columns") : f32[2]
%rows = builtin.parameter(parameter_name = "rows") : f32[2,1]
%a = matmul(%x, %w)
%b = add(%a, %columns)
%c = multiply(%columns, %b)
%y = multiply(%c, %rows)
fetch(%y, name = "y", col = 0)
--- in.pdiparams
w f32[2,2] 1 2 3 4
columns f32[2] 10 100
rows f32[2,1] 5 6
$ transform --optimize
%w.bias.folded = builtin.parameter(parameter_name = "w.bias.folded") : f32[2]
%w.folded = builtin.parameter(parameter_name = "w.folded") : f32[2,2]
%x = data(name = "x", shape = [2, 2], dtype = float32, place = anywhere) : f32[2,2]
%rows = builtin.parameter(parameter_name = "rows") : f32[2,1]
%matmul_0 = matmul(%x, %w.folded, transpose_x = false, transpose_y = false) : f32[2,2]
%c = add(%matmul_0, %w.bias.folded) : f32[2,2]
%y = multiply(%c, %rows) : f32[2,2]
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[2,2]
$ weights out.pdiparams
f32[2,1] 5 6
f32[2] 100 10000
f32[2,2] 10 200 30 400

=== a write to the result of a branch is still seen once dead code is gone
%x = data(name = "x", shape = [1,1,2,2], dtype = float32, place = anywhere) : f32[1,1,2,2]
%g = data(name = "g", shape = [1,1,1,1], dtype = float32, place = anywhere) : f32[1,1,1,1]
%c = data(name = "c", shape = [1], dtype = bool, place = anywhere) : bool[1]
%w = builtin.parameter(parameter_name = "w") : f32[1]
%r, %unused = if(%c) : f32[1,1,2,2], f32[1] { %a = sin(%x) %u = sin(%w) cf.yield(%a, %u) } { %b = cos(%x) %v = cos(%w) cf.yield(%b, %v) }
%p = multiply(%r, %g)
%q = relu_(%r)
%y = add(%r, %p)
%f = fetch(%y, name = "y", col = 0) : f32[1,1,2,2]
--- in.pdiparams
w f32[1] 1
$ transform --passes layers
%x = data(name = "x", shape = [1, 1, 2, 2], dtype = float32, place = anywhere) : f32[1,1,2,2]
%g = data(name = "g", shape = [1, 1, 1, 1], dtype = float32, place = anywhere) : f32[1,1,1,1]
%c = data(name = "c", shape = [1], dtype = bool, place = anywhere) : bool[1]
%r = if(%c) : f32[1,1,2,2] {
  %a = sin(%x) : f32[1,1,2,2]
  cf.yield(%a)
} {
  %b = cos(%x) : f32[1,1,2,2]
  cf.yield(%b)
}
%p = multiply(%r, %g) : f32[1,1,2,2]
%q = relu_(%r) : f32[1,1,2,2]
%y = add(%r, %p) : f32[1,1,2,2]
%f = fetch(%y, name = "y", col = 0) : f32[1,1,2,2]
