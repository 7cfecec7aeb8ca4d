=== sizes are fixed, freed or named, and all types follow
%x = data(name = "x", shape = [-1, 3], dtype = float32, place = anywhere)
%shift = data(name = "shift", shape = [-1, 2], dtype = float32, place = anywhere)
%w = builtin.parameter(parameter_name = "w") : f32[3,2]
%b = builtin.parameter(parameter_name = "b") : f32[2]
%hidden = matmul(%x, %w)
%active = relu(%hidden)
%moved = add(%active, %shift)
%y = add(%moved, %b)
fetch(%y, name = "y", col = 0)
$ transform --shape x=4,3 --shape shift=4,2
%x = data(name = "x", shape = [4, 3], dtype = float32, place = anywhere) : f32[4,3]
%shift = data(name = "shift", shape = [4, 2], dtype = float32, place = anywhere) : f32[4,2]
%w = builtin.parameter(parameter_name = "w") : f32[3,2]
%b = builtin.parameter(parameter_name = "b") : f32[2]
%hidden = matmul(%x, %w, transpose_x = false, transpose_y = false) : f32[4,2]
%active = relu(%hidden) : f32[4,2]
%moved = add(%active, %shift) : f32[4,2]
%y = add(%moved, %b) : f32[4,2]
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[4,2]
$ transform --shape x=batch,3 --shape shift=batch,-1
%x = data(name = "x", shape = [-1, 3], dtype = float32, place = anywhere, pirkit.dim_names = ["batch", ""]) : f32[?,3]
%shift = data(name = "shift", shape = [-1, -1], dtype = float32, place = anywhere, pirkit.dim_names = ["batch", ""]) : f32[?,?]
%w = builtin.parameter(parameter_name = "w") : f32[3,2]
%b = builtin.parameter(parameter_name = "b") : f32[2]
%hidden = matmul(%x, %w, transpose_x = false, transpose_y = false) : f32[?,2]
%active = relu(%hidden) : f32[?,2]
%moved = add(%active, %shift) : f32[?,2]
%y = add(%moved, %b) : f32[?,2]
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[?,2]

=== shapes that the model cannot take
%x = data(name = "x", shape = [-1, 3], dtype = float32, place = anywhere)
%shift = data(name = "shift", shape = [-1, 2], dtype = float32, place = anywhere)
%w = builtin.parameter(parameter_name = "w") : f32[3,2]
%b = builtin.parameter(parameter_name = "b") : f32[2]
%hidden = matmul(%x, %w)
%active = relu(%hidden)
%moved = add(%active, %shift)
%y = add(%moved, %b)
fetch(%y, name = "y", col = 0)
$ transform --shape x=4,5
pirkit: error: in.pir: the model cannot take [4,5] for "x", which was [?,3]: line 6, column 1 (pd_op.matmul, %hidden): inner sizes 5 and 3 must be equal: x is f32[4,5], y is f32[3,2]
[exit 1]
$ transform --shape x=4,3 --shape shift=5,2
pirkit: error: in.pir: the model cannot take [4,3] for "x", which was [?,3]; and [5,2] for "shift", which was [?,2]: line 8, column 1 (pd_op.add, %moved): sizes 4 and 5 do not broadcast: x is f32[4,2], y is f32[5,2]
[exit 1]
$ transform --shape x=4,3.5
pirkit: error: the shape of "x" has "3.5" where a size, -1 or a name belongs
[exit 2]
$ transform --shape X=4,3
pirkit: error: in.pir: no input is named "X"; did you mean "x" or "shift"?
[exit 1]

=== names can be swapped, but not shared
%x = data(name = "x", shape = [-1, 3], dtype = float32, place = anywhere)
%shift = data(name = "shift", shape = [-1, 2], dtype = float32, place = anywhere)
%w = builtin.parameter(parameter_name = "w") : f32[3,2]
%b = builtin.parameter(parameter_name = "b") : f32[2]
%hidden = matmul(%x, %w)
%active = relu(%hidden)
%moved = add(%active, %shift)
%y = add(%moved, %b)
fetch(%y, name = "y", col = 0)
$ transform --rename x=shift --rename shift=x --rename y=hidden
%shift = data(name = "shift", shape = [-1, 3], dtype = float32, place = anywhere) : f32[?,3]
%x = data(name = "x", shape = [-1, 2], dtype = float32, place = anywhere) : f32[?,2]
%w = builtin.parameter(parameter_name = "w") : f32[3,2]
%b = builtin.parameter(parameter_name = "b") : f32[2]
%hidden@1 = matmul(%shift, %w, transpose_x = false, transpose_y = false) : f32[?,2]
%active = relu(%hidden@1) : f32[?,2]
%moved = add(%active, %x) : f32[?,2]
%hidden = add(%moved, %b) : f32[?,2]
%fetch_0 = fetch(%hidden, name = "hidden", col = 0) : f32[?,2]
$ transform --rename x=y
pirkit: error: in.pir: cannot rename "x" to "y": an input, an output or a weight has that name
[exit 1]
$ transform --rename y=w
pirkit: error: in.pir: cannot rename "y" to "w": an input, an output or a weight has that name
[exit 1]
$ transform --rename hidden=h
pirkit: error: in.pir: no input or output is named "hidden"; did you mean "shift" or "x" or "y"?
[exit 1]
