# Records as the first release documented them. They must load, and mean the same, in every later one.
=== a custom op with a node
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%y = custom_op.my_relu(%x, slope = 0.5)
fetch(%y, name = "y", col = 0)
--- my.ops
op custom_op.my_relu(x; slope: f32) -> (out)
  shape same(x)
  onnx LeakyRelu(x, alpha = slope)
$ pirkit print in.pir --records my.ops --target onnx
pir 1
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere) : f32[2]
%y = onnx.LeakyRelu(%x, alpha = 0.5, pirkit.node_name = "y") : f32[2]
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[2]

=== hooks that have since become formulas
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%y = custom_op.my_silu(%x)
fetch(%y, name = "y", col = 0)
--- my.ops
op custom_op.my_silu(x) -> (out)
  shape same(x)
  decompose silu_as_product
  openvino
  lite instead silu_as_swish
$ pirkit print in.pir --records my.ops --target onnx
pir 1
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere) : f32[2]
%"y/Sigmoid" = onnx.Sigmoid(%x, pirkit.node_name = "y/Sigmoid") : f32[2]
%y = onnx.Mul(%x, %"y/Sigmoid", pirkit.node_name = "y") : f32[2]
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[2]
$ pirkit print in.pir --records my.ops --target lite
pir 1, json_version = 1
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere) : f32[2]
%y = swish(%x) : f32[2]
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[2]

=== a node that the opset lacks
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%y = custom_op.my_gelu(%x)
fetch(%y, name = "y", col = 0)
--- my.ops
op custom_op.my_gelu(x) -> (out)
  shape same(x)
  onnx Gelu(x)
$ pirkit print in.pir --records my.ops --target onnx --opset 17
pir 1
%constant_24 = builtin.parameter(parameter_name = "constant_24") : f32[]
%constant_23 = builtin.parameter(parameter_name = "constant_23") : f32[]
%constant_22 = builtin.parameter(parameter_name = "constant_22") : f32[]
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere) : f32[2]
%"y/Div" = onnx.Div(%x, %constant_22, pirkit.node_name = "y/Div") : f32[2]
%"y/Erf" = onnx.Erf(%"y/Div", pirkit.node_name = "y/Erf") : f32[2]
%"y/Add" = onnx.Add(%"y/Erf", %constant_23, pirkit.node_name = "y/Add") : f32[2]
%"y/Mul" = onnx.Mul(%x, %"y/Add", pirkit.node_name = "y/Mul") : f32[2]
%y = onnx.Mul(%"y/Mul", %constant_24, pirkit.node_name = "y") : f32[2]
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[2]

=== the other clauses
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%y = custom_op.turn(%x, perm = [0])
fetch(%y, name = "y", col = 0)
--- my.ops
op custom_op.turn(x; perm: i32[]) -> (out)
  shape same(x)
  infallible with static shapes
  lower for_paddle not bool
  onnx Transpose(x, perm = perm)
  onnx complex: by_parts

op custom_op.plus(x, y) -> (out)
  inplace out = x
  shape broadcast(x, y)
  commutative
  fold add
  scatters
$ pirkit check in.pir --records my.ops --target onnx
in.pir: ok for onnx
