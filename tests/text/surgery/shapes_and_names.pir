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

=== a size that a baked reshape would turn into more images
%x = data(name = "x", shape = [-1, 3, 4, 4], dtype = float32, place = anywhere)
%y = reshape(%x, shape = [-1, 3, 16])
fetch(%y, name = "y", col = 0)
$ transform --shape x=1,3,8,8
pirkit: error: in.pir: the model cannot take [1,3,8,8] for "x", which was [?,3,4,4]: line 3, column 1 (pd_op.reshape, %y): it was made to turn [s0,3,4,4] into [s0,3,16], and would turn [1,3,8,8] into [4,3,16]; export the model again at the new size
[exit 1]
$ transform --shape x=1,3,-1,-1
pirkit: error: in.pir: the model cannot take [1,3,-1,-1] for "x", which was [?,3,4,4]: line 3, column 1 (pd_op.reshape, %y): it was made to turn [s0,3,4,4] into [s0,3,16], and would turn [1,3,s0,s1] into [(s0 * s1) / 16,3,16]; export the model again at the new size
[exit 1]
$ transform --shape x=5,3,4,4
%x = data(name = "x", shape = [5, 3, 4, 4], dtype = float32, place = anywhere) : f32[5,3,4,4]
%full_int_array_0 = full_int_array(value = [-1, 3, 16], dtype = int64, place = cpu) : i64[3]
%y = reshape(%x, %full_int_array_0) : f32[5,3,16]
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[5,3,16]

=== a -1 that stands for the axes which change
%x = data(name = "x", shape = [-1, 3, 4, 4], dtype = float32, place = anywhere)
%y = reshape(%x, shape = [0, 3, -1])
fetch(%y, name = "y", col = 0)
$ transform --shape x=1,3,8,8
%x = data(name = "x", shape = [1, 3, 8, 8], dtype = float32, place = anywhere) : f32[1,3,8,8]
%full_int_array_0 = full_int_array(value = [0, 3, -1], dtype = int64, place = cpu) : i64[3]
%y = reshape(%x, %full_int_array_0) : f32[1,3,64]
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[1,3,64]

=== the % of a value is no part of the name of its gradient
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere) : f32[2]
%y = tanh(%x)
%f = fetch(%y, name = "y", col = 0) : f32[2]
$ transform --grad %y --wrt %x --grad-weights
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere) : f32[2]
%y@GRAD = data(name = "y@GRAD", shape = [2], dtype = float32, place = anywhere) : f32[2]
%y = tanh(%x) : f32[2]
%multiply_0 = multiply(%y, %y) : f32[2]
%full_0 = full(shape = [], value = 1.0, dtype = float32, place = cpu) : f32[]
%subtract_0 = subtract(%full_0, %multiply_0) : f32[2]
%x@GRAD = multiply(%y@GRAD, %subtract_0) : f32[2]
%f = fetch(%y, name = "y", col = 0) : f32[2]
%fetch_1 = fetch(%x@GRAD, name = "x@GRAD", col = 1) : f32[2] (persistable)

=== a new shape reaches the attribute of an expand_as
%x = data(name = "x", shape = [1], dtype = float32, place = anywhere)
%y = data(name = "y", shape = [2], dtype = float32, place = anywhere)
%z = expand_as(%x, %y, target_shape = [2])
fetch(%z, name = "z", col = 0)
$ transform --shape y=5
%x = data(name = "x", shape = [1], dtype = float32, place = anywhere) : f32[1]
%y = data(name = "y", shape = [5], dtype = float32, place = anywhere) : f32[5]
%z = expand_as(%x, %y, target_shape = [5]) : f32[5]
%fetch_0 = fetch(%z, name = "z", col = 0) : f32[5]
