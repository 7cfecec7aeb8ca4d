=== names, labels, flags, widths and the places of constants do not count
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%two = full(shape = [], value = 2, dtype = float32, place = cpu)
%r = leaky_relu(%x, negative_slope = 0.1, struct_name = "/Net/") (stop_gradient)
%y = add(%r, %two)
fetch(%y, name = "y", col = 0)
--- other.pir
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%0 = leaky_relu(%x, negative_slope = 0.10000000149011612)
%1 = full(shape = [], value = 2:i64, dtype = float32, place = cpu)
%y = add(%0, %1)
fetch(%y, name = "y", col = 0)
$ pirkit diff in.pir other.pir
no differences

=== an attribute, a constant, a type and an operand
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%a = softmax(%x, axis = 0)
%b = scale(%a, scale = 2)
%c = tanh(%b) : f32[2]
%y = subtract(%c, %a)
fetch(%y, name = "y", col = 0)
--- other.pir
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%a = softmax(%x, axis = -1)
%b = scale(%a, scale = 3)
%c = tanh(%b) : f32[?]
%y = subtract(%c, %b) : f32[2]
fetch(%y, name = "y", col = 0)
$ pirkit diff in.pir other.pir
inputs: the same
outputs: the same
ops: 4 changed
weights: not compared

%a (pd_op.softmax): attribute "axis": 0 -> -1
%full_0 (pd_op.full): attribute "value": 2.0:f64 -> 3.0:f64
%c (pd_op.tanh): type: f32[2] -> f32[?]
%y (pd_op.subtract): operand 1: %a -> %b
4 differences
[exit 1]

=== an op put into a chain is one difference
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%a = relu(%x)
%y = relu(%a)
fetch(%y, name = "y", col = 0)
--- other.pir
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%a = relu(%x)
%t = tanh(%a)
%y = relu(%t)
fetch(%y, name = "y", col = 0)
$ pirkit diff in.pir other.pir
inputs: the same
outputs: the same
ops: 1 added
weights: not compared

added %t = tanh(%a) : f32[2]
1 difference
[exit 1]

=== a replaced op and a removed one
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%a = relu(%x)
%y = exp(%a)
%unused = abs(%y)
fetch(%y, name = "y", col = 0)
--- other.pir
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%a = tanh(%x)
%y = exp(%a)
fetch(%y, name = "y", col = 0)
$ pirkit diff in.pir other.pir
inputs: the same
outputs: the same
ops: 1 removed, 1 changed
weights: not compared

%a (pd_op.relu): replaced: %a = relu(%x) : f32[2] -> %a = tanh(%x) : f32[2]
removed %unused = abs(%y) : f32[2]
2 differences
[exit 1]

=== the order of inputs counts
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%z = data(name = "z", shape = [2], dtype = float32, place = anywhere)
%y = subtract(%x, %z)
fetch(%y, name = "y", col = 0)
--- other.pir
%z = data(name = "z", shape = [2], dtype = float32, place = anywhere)
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%y = subtract(%x, %z)
fetch(%y, name = "y", col = 0)
$ pirkit diff in.pir other.pir
inputs: differ
outputs: the same
ops: 1 changed
weights: not compared

moved %x = data(name = "x", shape = [2], dtype = float32, place = anywhere) : f32[2]
1 difference
[exit 1]

=== inside a loop
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%c = test.condition() : bool[]
%y = while(%c, %x) : f32[2] {
  ^(%i: f32[2])
  %n = add(%i, %x)
  cf.yield(%c, %n)
}
fetch(%y, name = "y", col = 0)
--- other.pir
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%c = test.condition() : bool[]
%y = while(%c, %x) : f32[2] {
  ^(%i: f32[2])
  %n = add(%i, %i)
  cf.yield(%c, %n)
}
fetch(%y, name = "y", col = 0)
$ pirkit diff in.pir other.pir
inputs: the same
outputs: the same
ops: 1 changed
weights: not compared

%n (pd_op.add): operand 1: %x -> %i
1 difference
[exit 1]

=== weights
%a = builtin.parameter(parameter_name = "a") : f32[2]
%b = builtin.parameter(parameter_name = "b") : f32[2]
--- other.pir
%b = builtin.parameter(parameter_name = "b") : f32[2]
%a = builtin.parameter(parameter_name = "a") : f32[2]
--- in.pdiparams
a f32[2] 1 2
b f32[2] 3 4
--- other.pdiparams
a f32[2] 1 2
b f32[2] 3 4.5
$ pirkit diff in.pir other.pir
inputs: the same
outputs: the same
ops: the same
weights: 1 with other values

%b (builtin.parameter): weight: 1 of 2 elements differ, by at most 0.5
1 difference
[exit 1]

=== minor differences are only counted
%a = builtin.parameter(parameter_name = "a") : f32[2] (persistable, stop_gradient)
fetch(%a, name = "y", col = 0)
--- other.pir
%b = builtin.parameter(parameter_name = "b") : f32[2] (persistable, !stop_gradient)
fetch(%b, name = "y", col = 0)
--- in.pdiparams
a f32[2] 1 2
--- other.pdiparams
b f32[2] 1 2
$ pirkit diff in.pir other.pir
inputs: the same
outputs: the same
ops: the same
weights: the same, all 1
minor differences: 1 in the names of parameters, 1 in stop_gradient

no differences
$ pirkit diff in.pir other.pir --all
inputs: the same
outputs: the same
ops: the same
weights: the same, all 1
minor differences: 1 in the names of parameters, 1 in stop_gradient

%a (builtin.parameter): attribute "parameter_name": "a" -> "b"
%a (builtin.parameter): attribute "stop_gradient": [true] -> [false]
2 differences
[exit 1]

=== a type is shown where it starts to differ
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%y = exp(%x)
fetch(%y, name = "y", col = 0)
--- other.pir
%x = data(name = "x", shape = [-1], dtype = float32, place = anywhere)
%y = exp(%x)
fetch(%y, name = "y", col = 0)
$ pirkit diff in.pir other.pir
inputs: differ
outputs: differ
ops: 1 changed
weights: not compared
minor differences: 2 in types that follow from others

%x (pd_op.data): attribute "shape": ints[2] -> ints[-1]
%x (pd_op.data): type: f32[2] -> f32[?]
2 differences
[exit 1]
