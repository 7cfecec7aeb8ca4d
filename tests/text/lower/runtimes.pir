=== every op that a runtime lacks is listed at once, and nothing is written
%x = data(name = "x", shape = [2, 2], dtype = float32, place = anywhere)
%a = poisson(%x)
%b = poisson(%a)
%c = lgamma(%b)
%d = nextafter(%c, %x) : f32[2,2]
fetch(%d, name = "y", col = 0)
$ pirkit check in.pir --target openvino
pirkit: error: in.pir: cannot write a .pdmodel for OpenVINO:
  pd_op.lgamma (1 op, at line 5, column 1, %c): it has to be computed in float64, which the runtime lacks
  pd_op.nextafter (1 op, at line 6, column 1, %y): OpenVINO has no such op
  pd_op.poisson (2 ops, first at line 3, column 1, %a): OpenVINO has no such op
A record can write an op in other ops: give --records a file that extends it with a formula.
[exit 1]
$ pirkit convert in.pir out.pdmodel --target lite --program-only
pirkit: error: in.pir: cannot write a .pdmodel for Paddle-Lite:
  pd_op.lgamma (1 op, at line 5, column 1, %c): it has to be computed in float64, which the runtime lacks
  pd_op.nextafter (1 op, at line 6, column 1, %y): Paddle-Lite has no such op
  pd_op.poisson (2 ops, first at line 3, column 1, %a): Paddle-Lite has no such op
A record can write an op in other ops: give --records a file that extends it with a formula.
[exit 1]
$ pirkit print out.pdmodel
pirkit: error: out.pdmodel: there is no such file or folder
[exit 1]
$ pirkit check in.pir --target paddle-2.6
in.pir: ok for paddle-2.6

=== a size that the runtime wants constant
%sizes = data(name = "sizes", shape = [2], dtype = int32, place = anywhere)
%y = gaussian(%sizes, mean = 0.0, std = 1.0, seed = 0, dtype = float32, place = cpu)
fetch(%y, name = "y", col = 0)
$ pirkit check in.pir --target lite
pirkit: error: in.pir: cannot write a .pdmodel for Paddle-Lite: pd_op.gaussian (1 op, at line 3, column 1, %y): Paddle-Lite takes only a constant for shape
[exit 1]

=== Paddle-Lite gets swish for silu, and shape [1] for rank 0
%x = data(name = "x", shape = [], dtype = float32, place = anywhere)
%y = silu(%x)
fetch(%y, name = "y", col = 0)
$ pirkit convert in.pir out.pdmodel --target lite --program-only
wrote out.pdmodel
$ pirkit print out.pdmodel
pir 1, json_version = 0
%x = data(name = "x", shape = [1], dtype = float32, place = anywhere) : f32[1] (!persistable, stop_gradient)
%full_int_array_0 = full_int_array(value = [1], dtype = int64, place = cpu) : i64[1] (!persistable, stop_gradient)
%x.tmp_1 = reshape(%x, %full_int_array_0) : f32[1] (!persistable, !stop_gradient)
%y.tmp_1 = swish(%x.tmp_1) : f32[1] (!persistable, !stop_gradient)
%full_int_array_1 = full_int_array(value = [0], dtype = int64, place = cpu) : i64[1] (!persistable, stop_gradient)
%y = squeeze(%y.tmp_1, %full_int_array_1) : f32[] (!persistable, !stop_gradient)
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[] (persistable, !stop_gradient)

=== a dtype without a kernel is widened
%x = data(name = "x", shape = [2, 3], dtype = bool, place = anywhere)
%y = transpose(%x, perm = [1, 0])
fetch(%y, name = "y", col = 0)
$ pirkit convert in.pir out.pdmodel --target lite --program-only
wrote out.pdmodel
output "y" is uint8, since Paddle-Lite's Python API misreads bools
$ pirkit print out.pdmodel
pir 1, json_version = 0
%x = data(name = "x", shape = [2, 3], dtype = bool, place = anywhere) : bool[2,3] (!persistable, stop_gradient)
%cast = cast(%x, dtype = int64) : i64[2,3] (!persistable, !stop_gradient)
%transpose = transpose(%cast, perm = [1, 0]) : i64[3,2] (!persistable, !stop_gradient)
%full = full(shape = [1], value = 0.0, dtype = int64, place = anywhere) : i64[1] (!persistable, !stop_gradient)
%y.tmp_1 = not_equal(%transpose, %full) : bool[3,2] (!persistable, !stop_gradient)
%cast.tmp_1 = cast(%y.tmp_1, dtype = float32) : f32[3,2] (!persistable, !stop_gradient)
%cast.tmp_2 = cast(%cast.tmp_1, dtype = uint8) : u8[3,2] (!persistable, !stop_gradient)
%y = assign(%cast.tmp_2) : u8[3,2] (!persistable, !stop_gradient)
%fetch_0 = fetch(%y, name = "y", col = 0) : u8[3,2] (persistable, !stop_gradient)

=== OpenVINO gets channels first
%x = data(name = "x", shape = [1, 4, 4, 3], dtype = float32, place = anywhere)
%w = data(name = "w", shape = [2, 3, 1, 1], dtype = float32, place = anywhere)
%y = conv2d(%x, %w, data_format = "NHWC")
fetch(%y, name = "y", col = 0)
$ pirkit convert in.pir out.pdmodel --target openvino --program-only
wrote out.pdmodel
$ pirkit print out.pdmodel
pir 1, json_version = 0
%x = data(name = "x", shape = [1, 4, 4, 3], dtype = float32, place = anywhere) : f32[1,4,4,3] (!persistable, stop_gradient)
%w = data(name = "w", shape = [2, 3, 1, 1], dtype = float32, place = anywhere) : f32[2,3,1,1] (!persistable, stop_gradient)
%transpose = transpose(%x, perm = [0, 3, 1, 2]) : f32[1,3,4,4] (!persistable, !stop_gradient)
%conv2d = conv2d(%transpose, %w, strides = [1, 1], paddings = [0, 0], padding_algorithm = "EXPLICIT", dilations = [1, 1], groups = 1, data_format = "NCHW") : f32[1,2,4,4] (!persistable, !stop_gradient)
%y = transpose(%conv2d, perm = [0, 2, 3, 1]) : f32[1,4,4,2] (!persistable, !stop_gradient)
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[1,4,4,2] (persistable, !stop_gradient)

=== Paddle-Lite is kept from folding a batch norm into shared weights
%x = data(name = "x", shape = [1, 1, 2, 2], dtype = float32, place = anywhere)
%w = builtin.parameter(parameter_name = "w") : f32[1,1,1,1]
%v = builtin.parameter(parameter_name = "v") : f32[1]
%c = conv2d(%x, %w)
%y, %m, %s, %a, %b, %r = batch_norm(%c, %v, %v, %v, %v, is_test = true, momentum = 0.9, epsilon = 1e-05, data_format = "NCHW", use_global_stats = true, trainable_statistics = false)
fetch(%y, name = "y", col = 0)
$ pirkit convert in.pir out.pdmodel --target lite --program-only
wrote out.pdmodel
$ pirkit print out.pdmodel
pir 1, json_version = 0
%w = builtin.parameter(parameter_name = "w") : f32[1,1,1,1] (persistable, !stop_gradient)
%v = builtin.parameter(parameter_name = "v") : f32[1] (persistable, !stop_gradient)
%x = data(name = "x", shape = [1, 1, 2, 2], dtype = float32, place = anywhere) : f32[1,1,2,2] (!persistable, stop_gradient)
%c = conv2d(%x, %w, strides = [1, 1], paddings = [0, 0], padding_algorithm = "EXPLICIT", dilations = [1, 1], groups = 1, data_format = "NCHW") : f32[1,1,2,2] (!persistable, !stop_gradient)
%barrier = assign(%c) : f32[1,1,2,2] (!persistable, !stop_gradient)
%y, %batch_norm_0.1, %batch_norm_0.2, %a, %b, %batch_norm_0.5 = batch_norm(%barrier, %v, %v, %v, %v, is_test = true, momentum = 0.9, epsilon = 1e-05, data_format = "NCHW", use_global_stats = true, trainable_statistics = false) : f32[1,1,2,2], f32[1], f32[1], f32[1], f32[1], null (!persistable, !stop_gradient)
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[1,1,2,2] (persistable, !stop_gradient)

=== OpenVINO gets no loop that never starts
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%no = full(shape = [], value = 0, dtype = bool, place = cpu)
%last = while(%no, %x) : f32[2] {
  ^(%value: f32[2])
  %next = sin(%value)
  cf.yield(%no, %next)
}
%y = cos(%last)
fetch(%y, name = "y", col = 0)
$ pirkit convert in.pir out.pdmodel --target openvino --program-only
wrote out.pdmodel
$ pirkit print out.pdmodel
pir 1, json_version = 0
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere) : f32[2] (!persistable, stop_gradient)
%y = cos(%x) : f32[2] (!persistable, !stop_gradient)
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[2] (persistable, !stop_gradient)

=== OpenVINO takes a remainder of integers by their quotient
%x = data(name = "x", shape = [2], dtype = int32, place = anywhere)
%y = remainder(%x, %x)
fetch(%y, name = "y", col = 0)
$ pirkit convert in.pir out.pdmodel --target openvino --program-only
wrote out.pdmodel
$ pirkit print out.pdmodel
pir 1, json_version = 0
%x = data(name = "x", shape = [2], dtype = int32, place = anywhere) : i32[2] (!persistable, stop_gradient)
%floor_divide = floor_divide(%x, %x) : i32[2] (!persistable, !stop_gradient)
%multiply = multiply(%floor_divide, %x) : i32[2] (!persistable, !stop_gradient)
%y = subtract(%x, %multiply) : i32[2] (!persistable, !stop_gradient)
%fetch_0 = fetch(%y, name = "y", col = 0) : i32[2] (persistable, !stop_gradient)

=== a squeeze whose rank varies is refused
%x = data(name = "x", shape = [-1, 1], dtype = float32, place = anywhere)
%axes = full_int_array(value = [], dtype = int64, place = cpu)
%y = squeeze(%x, %axes)
fetch(%y, name = "y", col = 0)
$ pirkit check in.pir --target openvino
pirkit: error: in.pir: cannot write a .pdmodel for OpenVINO: pd_op.squeeze (1 op, at line 4, column 1, %y): the rank of its result depends on a dynamic size
[exit 1]

=== ncnn gets a mean for a sum, and a barrier after a mask that serves all queries
%x = data(name = "x", shape = [1, 2, 3, 3], dtype = float32, place = anywhere)
%mask = sum(%x, axis = [2], dtype = float32, keepdim = true)
%scores = add(%x, %mask)
%y = softmax(%scores, axis = -1)
fetch(%y, name = "y", col = 0)
$ pirkit print in.pir --target ncnn
pir 1
%constant_27 = builtin.parameter(parameter_name = "constant_27") : f32[]
%x = data(name = "x", shape = [1, 2, 3, 3], dtype = float32, place = anywhere) : f32[1,2,3,3]
%"mask/ReduceMean" = onnx.ReduceMean(%x, axes = i64[2], keepdims = 1:i64, pirkit.node_name = "mask/ReduceMean") : f32[1,2,1,3]
%mask = onnx.Mul(%"mask/ReduceMean", %constant_27, pirkit.node_name = "mask") : f32[1,2,1,3]
%scores = onnx.Add(%x, %mask, pirkit.node_name = "scores") : f32[1,2,3,3]
%"y/Max" = onnx.Max(%scores, %scores, pirkit.node_name = "y/Max") : f32[1,2,3,3]
%y = onnx.Softmax(%"y/Max", axis = 3:i64, pirkit.node_name = "y") : f32[1,2,3,3]
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[1,2,3,3]

=== for OpenVINO, an input that is fetched through ops which it drops is copied
%x = data(name = "x", shape = [-1, 3], dtype = float32, place = anywhere)
%one = full(shape = [], value = 1.0, dtype = float32, place = anywhere)
%same = multiply(%one, %x)
%other = sigmoid(%x)
fetch(%same, name = "same", col = 0)
fetch(%other, name = "other", col = 1)
$ pirkit print in.pir --target openvino
pir 1, json_version = 1
%x = data(name = "x", shape = [-1, 3], dtype = float32, place = anywhere) : f32[?,3]
%one = full(shape = [], value = 1.0, dtype = float32, place = anywhere) : f32[]
%same@1 = multiply(%one, %x) : f32[?,3]
%other = sigmoid(%x) : f32[?,3]
%same = maximum(%same@1, %same@1) : f32[?,3]
%fetch_0 = fetch(%same, name = "same", col = 0) : f32[?,3]
%fetch_1 = fetch(%other, name = "other", col = 1) : f32[?,3]

=== for OpenCV, a branch gives a copy of an outer value
%x = data(name = "x", shape = [3], dtype = float32, place = anywhere)
%holds = data(name = "holds", shape = [], dtype = bool, place = anywhere)
%outer = sin(%x)
%y = if(%holds) : f32[3] {
  cf.yield(%outer)
} {
  %other = cos(%x)
  cf.yield(%other)
}
fetch(%y, name = "y", col = 0)
$ pirkit print in.pir --target opencv
pir 1
%constant_27 = builtin.parameter(parameter_name = "constant_27") : i64[]
%constant_26 = builtin.parameter(parameter_name = "constant_26") : i64[]
%x = data(name = "x", shape = [3], dtype = float32, place = anywhere) : f32[3]
%Size = onnx.Size(%x, pirkit.node_name = "Size") : i64
%Add = onnx.Add(%Size, %constant_26, pirkit.node_name = "Add") : i64
%Add_1 = onnx.Add(%Size, %constant_27, pirkit.node_name = "Add_1") : i64
%constant_18 = builtin.parameter(parameter_name = "constant_18") : f32[]
%constant_17 = builtin.parameter(parameter_name = "constant_17") : f32[]
%constant_16 = builtin.parameter(parameter_name = "constant_16") : bool[]
%holds = data(name = "holds", shape = [], dtype = bool, place = anywhere) : bool[]
%outer = onnx.Sin(%x, pirkit.node_name = "outer") : f32[3]
%y = onnx.If(%holds, pirkit.node_name = "y") : f32[3] {
  %Identity = onnx.Identity(%outer, pirkit.node_name = "Identity") : f32[3]
  %Size_1 = onnx.Size(%Add, pirkit.node_name = "Size_1") : i64
  %Where = onnx.Where(%constant_16, %Identity, %constant_17, pirkit.node_name = "Where") : f32[3]
  cf.yield(%Where)
} {
  %other = onnx.Cos(%x, pirkit.node_name = "other") : f32[3]
  %Size_2 = onnx.Size(%Add_1, pirkit.node_name = "Size_2") : i64
  %Where_1 = onnx.Where(%constant_16, %other, %constant_18, pirkit.node_name = "Where_1") : f32[3]
  cf.yield(%Where_1)
}
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[3]

=== for OpenCV, a fill that may be empty is not broadcast against an input
%x = data(name = "x", shape = [-1], dtype = float32, place = anywhere)
%holds = data(name = "holds", shape = [], dtype = bool, place = anywhere)
%y = if(%holds) : f32[?] {
  %zeros = full_like(%x, value = 0.0, dtype = float32, place = anywhere)
  cf.yield(%zeros)
} {
  %other = cos(%x)
  cf.yield(%other)
}
fetch(%y, name = "y", col = 0)
$ pirkit print in.pir --target opencv
pir 1
%constant_50 = builtin.parameter(parameter_name = "constant_50") : i64[]
%constant_49 = builtin.parameter(parameter_name = "constant_49") : i64[]
%x = data(name = "x", shape = [-1], dtype = float32, place = anywhere) : f32[?]
%Size = onnx.Size(%x, pirkit.node_name = "Size") : i64
%Add = onnx.Add(%Size, %constant_49, pirkit.node_name = "Add") : i64
%Add_1 = onnx.Add(%Size, %constant_50, pirkit.node_name = "Add_1") : i64
%constant_41 = builtin.parameter(parameter_name = "constant_41") : f32[]
%constant_40 = builtin.parameter(parameter_name = "constant_40") : f32[]
%constant_39 = builtin.parameter(parameter_name = "constant_39") : bool[]
%holds = data(name = "holds", shape = [], dtype = bool, place = anywhere) : bool[]
%y = onnx.If(%holds, pirkit.node_name = "y") : f32[?] {
  %"zeros/Shape" = onnx.Shape(%x, pirkit.node_name = "zeros/Shape") : i64[1]
  %zeros = onnx.ConstantOfShape(%"zeros/Shape", value = scalar<float32, 0.0:f64>, pirkit.node_name = "zeros") : f32[?]
  %Size_1 = onnx.Size(%Add, pirkit.node_name = "Size_1") : i64
  %Where = onnx.Where(%constant_39, %zeros, %constant_40, pirkit.node_name = "Where") : f32[?]
  cf.yield(%Where)
} {
  %other = onnx.Cos(%x, pirkit.node_name = "other") : f32[?]
  %Size_2 = onnx.Size(%Add_1, pirkit.node_name = "Size_2") : i64
  %Where_1 = onnx.Where(%constant_39, %other, %constant_41, pirkit.node_name = "Where_1") : f32[?]
  cf.yield(%Where_1)
}
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[?]
