=== no-ops go
%x = data(name = "x", shape = [-1, 3], dtype = float32, place = anywhere)
%a = tanh(%x)
%b, %mask = dropout(%a, p = 0.25, is_test = true, mode = "upscale_in_train")
%c = scale(%b, scale = 1.0)
%d = cast(%c, dtype = float32)
%e = reshape(%d, shape = [-1, 3])
%f = transpose(%e, perm = [1, 0])
%g = transpose(%f, perm = [-1, 0])
%y = sin(%g)
fetch(%y, name = "y", col = 0)
$ transform --passes identities
%x = data(name = "x", shape = [-1, 3], dtype = float32, place = anywhere) : f32[?,3]
%a = tanh(%x) : f32[?,3]
%y = sin(%a) : f32[?,3]
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[?,3]

=== what only looks like one stays
%x = data(name = "x", shape = [1, 3], dtype = float32, place = anywhere)
%a, %mask = dropout(%x, p = 0.25, is_test = true, mode = "downgrade_in_infer")
%b, %noise = dropout(%a, p = 0.25, is_test = false, mode = "upscale_in_train")
%c = scale(%b, scale = 1.0, bias = 5.0)
%d = cast(%c, dtype = int32)
%e = cast(%d, dtype = float32)
%zeros = full(shape = [2, 3], value = 0, dtype = float32)
%y = add(%e, %zeros)
fetch(%y, name = "y", col = 0)
$ transform --passes identities
%x = data(name = "x", shape = [1, 3], dtype = float32, place = anywhere) : f32[1,3]
%full_0 = full(shape = [1], value = 0.75, dtype = float32, place = cpu) : f32[1]
%a = scale(%x, %full_0, bias = 0.0, bias_after_scale = true) : f32[1,3]
%full_1 = full(shape = [1], value = 0.25, dtype = float32, place = cpu) : f32[1]
%b, %noise = dropout(%a, _, %full_1, is_test = false, mode = "upscale_in_train", seed = 0, fix_seed = false) : f32[1,3], u8[1,3]
%full_2 = full(shape = [1], value = 1.0, dtype = float32, place = cpu) : f32[1]
%c = scale(%b, %full_2, bias = 5.0, bias_after_scale = true) : f32[1,3]
%d = cast(%c, dtype = int32) : i32[1,3]
%e = cast(%d, dtype = float32) : f32[1,3]
%zeros = full(shape = [2, 3], value = 0.0, dtype = float32, place = cpu) : f32[2,3]
%y = add(%e, %zeros) : f32[2,3]
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[2,3]

=== chains become one op
%x = data(name = "x", shape = [-1, 2, 6], dtype = float32, place = anywhere)
%a = flatten(%x, start_axis = 1, stop_axis = 2)
%b = reshape(%a, shape = [0, 3, 4])
%c = transpose(%b, perm = [1, 2, 0])
%d = transpose(%c, perm = [0, 2, 1])
%e = cast(%d, dtype = float64)
%y = cast(%e, dtype = int32)
fetch(%y, name = "y", col = 0)
$ transform --passes identities
%x = data(name = "x", shape = [-1, 2, 6], dtype = float32, place = anywhere) : f32[?,2,6]
%full_int_array_0 = full_int_array(value = [-1, 3, 4], dtype = int64, place = cpu) : i64[3]
%b = reshape(%x, %full_int_array_0) : f32[?,3,4]
%d = transpose(%b, perm = [1, 0, 2]) : f32[3,?,4]
%y = cast(%d, dtype = int32) : i32[3,?,4]
%fetch_0 = fetch(%y, name = "y", col = 0) : i32[3,?,4]

=== an output stays apart from the input that it equals
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%y = scale(%x, scale = 1.0)
fetch(%y, name = "y", col = 0)
$ transform --optimize
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere) : f32[2]
%y = assign(%x) : f32[2]
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[2]

=== an unknown pass is bad usage
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
fetch(%x, name = "x", col = 0)
$ transform --passes identity
pirkit: error: there is no pass "identity"; did you mean "identities" or "attention" or "simplify"?
[exit 2]

=== a squeeze without axes may drop a dynamic size, so nothing after it has a known rank
%x = data(name = "x", shape = [-1, 3], dtype = float32, place = anywhere)
%a = squeeze(%x, axis = []) : f32[?,3]
%s = shape64(%a)
%rank = numel(%s)
fetch(%rank, name = "rank", col = 0)
$ transform --optimize
%x = data(name = "x", shape = [-1, 3], dtype = float32, place = anywhere) : f32[?,3]
%full_int_array_0 = full_int_array(value = [], dtype = int64, place = cpu) : i64[0]
%a = squeeze(%x, %full_int_array_0) : f32[?,3]
%s = shape64(%a) : i64[2]
%rank = numel(%s) : i64[]
%fetch_0 = fetch(%rank, name = "rank", col = 0) : i64[]
