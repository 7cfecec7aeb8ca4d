=== each half keeps its own inputs and weights
%x = data(name = "x", shape = [-1, 3], dtype = float32, place = anywhere)
%shift = data(name = "shift", shape = [-1, 2], dtype = float32, place = anywhere)
%w = builtin.parameter(parameter_name = "w") : f32[3,2]
%b = builtin.parameter(parameter_name = "b") : f32[2]
%hidden = matmul(%x, %w)
%active = relu(%hidden)
%moved = add(%active, %shift)
%y = add(%moved, %b)
fetch(%y, name = "y", col = 0)
--- in.pdiparams
w f32[3,2] 1
b f32[2] 2
$ transform --outputs active,hidden
%x = data(name = "x", shape = [-1, 3], dtype = float32, place = anywhere) : f32[?,3]
%w = builtin.parameter(parameter_name = "w") : f32[3,2]
%hidden = matmul(%x, %w, transpose_x = false, transpose_y = false) : f32[?,2]
%active = relu(%hidden) : f32[?,2]
%fetch_0 = fetch(%active, name = "active", col = 0) : f32[?,2] (persistable)
%fetch_1 = fetch(%hidden, name = "hidden", col = 1) : f32[?,2] (persistable)
$ weights out.pdiparams
f32[3,2] 1 1 1 1 1 1
$ transform --inputs shift,active --rename active=features --rename y=scores
%shift = data(name = "shift", shape = [-1, 2], dtype = float32, place = anywhere) : f32[?,2]
%features = data(name = "features", shape = [-1, 2], dtype = float32, place = anywhere) : f32[?,2]
%b = builtin.parameter(parameter_name = "b") : f32[2]
%moved = add(%features, %shift) : f32[?,2]
%scores = add(%moved, %b) : f32[?,2]
%fetch_0 = fetch(%scores, name = "scores", col = 0) : f32[?,2]
$ weights out.pdiparams
f32[2] 2 2

=== cuts that cannot be made
%x = data(name = "x", shape = [-1, 3], dtype = float32, place = anywhere)
%shift = data(name = "shift", shape = [-1, 2], dtype = float32, place = anywhere)
%w = builtin.parameter(parameter_name = "w") : f32[3,2]
%b = builtin.parameter(parameter_name = "b") : f32[2]
%hidden = matmul(%x, %w)
%active = relu(%hidden)
%moved = add(%active, %shift)
%y = add(%moved, %b)
fetch(%y, name = "y", col = 0)
$ transform --outputs activ
pirkit: error: in.pir: no value is named "activ"; did you mean "active" or "b" or "moved"?
[exit 1]
$ transform --inputs active
pirkit: error: in.pir: the cut leaves output "y" without its inputs: the given ones do not replace "shift"
[exit 1]
$ transform --inputs active --outputs active
pirkit: error: in.pir: "active" would be both an input and an output
[exit 1]
$ transform --outputs active,active
pirkit: error: "active" is named twice in the cut
[exit 2]

=== a cut does not enter a region, or stop at a vector
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%c = data(name = "c", shape = [], dtype = bool, place = anywhere)
%y = if(%c) : f32[2] {
  %inner = sin(%x)
  cf.yield(%inner)
} {
  cf.yield(%x)
}
%halves = split_with_num(%y, axis = 0, num = 2)
fetch(%y, name = "y", col = 0)
$ transform --outputs inner
pirkit: error: in.pir: cannot cut at "inner": it lies in a region of line 4, column 1 (pd_op.if, %y); name a value before or after that op
[exit 1]
$ transform --outputs halves
pirkit: error: in.pir: cannot cut at "halves": it is vec<f32[1], f32[1]>, not a tensor
[exit 1]

=== a name stands for what the value holds where it is defined; ops past the cut go, known or not
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%a = tanh(%x)
%b = relu_(%a)
%c = sin(%a)
%y = custom_op.decode(%c) : f32[2]
fetch(%y, name = "y", col = 0)
$ transform --outputs a
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere) : f32[2]
%a = tanh(%x) : f32[2]
%fetch_0 = fetch(%a, name = "a", col = 0) : f32[2] (persistable)
$ transform --inputs b --outputs c
%b = data(name = "b", shape = [2], dtype = float32, place = anywhere) : f32[2]
%c = sin(%b) : f32[2]
%fetch_0 = fetch(%c, name = "c", col = 0) : f32[2] (persistable)
