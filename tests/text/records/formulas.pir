=== a formula gives a custom op to every target
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%y = custom_op.gate(%x, %x) : f32[2]
fetch(%y, name = "y", col = 0)
--- my.ops
op custom_op.gate(x, y) -> (out)
  decompose multiply(x, sigmoid(y))
$ pirkit print in.pir --records my.ops --target onnx
pir 1
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere) : f32[2]
%"y/Sigmoid" = onnx.Sigmoid(%x, pirkit.node_name = "y/Sigmoid") : f32[2]
%y = onnx.Mul(%x, %"y/Sigmoid", pirkit.node_name = "y") : f32[2]
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[2]
$ pirkit print in.pir --records my.ops --target paddle-3.0
pir 1, json_version = 1
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere) : f32[2]
%sigmoid_0 = sigmoid(%x) : f32[2]
%y = multiply(%x, %sigmoid_0) : f32[2]
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[2]
$ pirkit check in.pir --records my.ops --target paddle-2.6
in.pir: ok for paddle-2.6
$ pirkit check in.pir --records my.ops --target openvino
in.pir: ok for openvino
$ pirkit check in.pir --records my.ops --target lite
in.pir: ok for lite

=== extend unblocks a refused op
%x = data(name = "x", shape = [2, 3, 4], dtype = float32, place = anywhere)
%w = data(name = "w", shape = [2, 4, 5], dtype = float32, place = anywhere)
%b = data(name = "b", shape = [2, 5], dtype = float32, place = anywhere)
%y = batch_fc(%x, %w, %b) : f32[2,3,5]
fetch(%y, name = "y", col = 0)
--- my.ops
extend batch_fc
  decompose matmul(input, w) + unsqueeze(bias, 1)
$ pirkit check in.pir --target onnx
pirkit: error: in.pir: cannot export to ONNX: pd_op.batch_fc (1 op, at line 5, column 1, %y): it has no ONNX form
A record can write an op in other ops: give --records a file that extends it with a formula.
[exit 1]
$ pirkit print in.pir --records my.ops --target onnx
pir 1
%constant_13 = builtin.parameter(parameter_name = "constant_13") : i64[1]
%x = data(name = "x", shape = [2, 3, 4], dtype = float32, place = anywhere) : f32[2,3,4]
%w = data(name = "w", shape = [2, 4, 5], dtype = float32, place = anywhere) : f32[2,4,5]
%b = data(name = "b", shape = [2, 5], dtype = float32, place = anywhere) : f32[2,5]
%"y/MatMul" = onnx.MatMul(%x, %w, pirkit.node_name = "y/MatMul") : f32[2,3,5]
%"y/Unsqueeze" = onnx.Unsqueeze(%b, %constant_13, pirkit.node_name = "y/Unsqueeze") : f32[2,1,5]
%y = onnx.Add(%"y/MatMul", %"y/Unsqueeze", pirkit.node_name = "y") : f32[2,3,5]
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[2,3,5]
$ pirkit check in.pir --records my.ops --target openvino
in.pir: ok for openvino
$ pirkit check in.pir --records my.ops --target lite
in.pir: ok for lite

=== a formula for one runtime
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%y = softsign(%x)
fetch(%y, name = "y", col = 0)
--- my.ops
extend softsign
  lite formula x / (maximum(x, -x) + 1)
$ pirkit print in.pir --records my.ops --target lite
pir 1, json_version = 1
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere) : f32[2]
%full_0 = full(shape = [1], value = -1.0, dtype = float32, place = cpu) : f32[1]
%scale_0 = scale(%x, %full_0, bias = 0.0, bias_after_scale = true) : f32[2]
%maximum_0 = maximum(%x, %scale_0) : f32[2]
%full_1 = full(shape = [1], value = 1.0, dtype = float32, place = cpu) : f32[1]
%scale_1 = scale(%maximum_0, %full_1, bias = 1.0, bias_after_scale = true) : f32[2]
%y = divide(%x, %scale_1) : f32[2]
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[2]

=== lists, sizes and dtypes in a formula
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%y = custom_op.with_flags(%x, _) : f32[4]
fetch(%y, name = "y", col = 0)
--- my.ops
op custom_op.with_flags(x, bias?) -> (out)
  decompose flags = cast_like(x > 0, x) / dim(x, 0);
    concat(list(where(has(bias), x + bias, x), flags), 0)
$ pirkit print in.pir --records my.ops --target onnx
pir 1
%constant_18 = builtin.parameter(parameter_name = "constant_18") : f32[]
%constant_17 = builtin.parameter(parameter_name = "constant_17") : f32[]
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere) : f32[2]
%"y/Greater" = onnx.Greater(%x, %constant_17, pirkit.node_name = "y/Greater") : bool[2]
%"y/Cast" = onnx.Cast(%"y/Greater", to = float32, pirkit.node_name = "y/Cast") : f32[2]
%"y/Div" = onnx.Div(%"y/Cast", %constant_18, pirkit.node_name = "y/Div") : f32[2]
%y = onnx.Concat(%x, %"y/Div", axis = 0:i64, pirkit.node_name = "y") : f32[4]
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[4]

=== faults in a record have their place
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
--- unknown.ops
extend softsign
  decompose x / magnitude(x)
--- count.ops
extend softsign
  decompose divide(x)
--- cycle.ops
extend sigmoid
  decompose silu(x) / x
--- hook.ops
extend add
  fold nonsense
--- list.ops
extend softsign
  decompose concat(list(), 0)
$ pirkit check in.pir --records unknown.ops
pirkit: error: unknown.ops: line 2, column 17: there is no op "magnitude"
[exit 1]
$ pirkit check in.pir --records count.ops
pirkit: error: count.ops: line 2, column 13: divide needs operand "y"
[exit 1]
$ pirkit check in.pir --records cycle.ops
pirkit: error: cycle.ops: line 2, column 13: the formulas form a cycle: pd_op.sigmoid -> pd_op.silu -> pd_op.sigmoid
[exit 1]
$ pirkit check in.pir --records hook.ops
pirkit: error: hook.ops: line 2, column 8: expected the name of a hook, found "nonsense"
[exit 1]
$ pirkit check in.pir --records list.ops
pirkit: error: list.ops: line 2, column 20: there is no op "list"
[exit 1]

=== a formula that gives another rank than the model declares
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%y = custom_op.total(%x) : f32[2]
fetch(%y, name = "y", col = 0)
--- my.ops
op custom_op.total(x) -> (out)
  decompose sum(x, 0)
$ pirkit check in.pir --records my.ops --target onnx
pirkit: error: my.ops: line 2, column 12: the formula fails for line 3, column 1 (custom_op.total, %y): it gives f32[], where the model has f32[?]
[exit 1]
