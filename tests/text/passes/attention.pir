=== projections of one input are joined, and the scale moves before the heads
%x = data(name = "x", shape = [1, -1, 2], dtype = float32, place = anywhere)
%wq = builtin.parameter(parameter_name = "wq") : f32[2,2]
%wk = builtin.parameter(parameter_name = "wk") : f32[2,2]
%q = matmul(%x, %wq)
%q.split = reshape(%q, shape = [0, 0, 2, 1])
%q.heads = transpose(%q.split, perm = [0, 2, 1, 3])
%k = matmul(%x, %wk)
%k.split = reshape(%k, shape = [0, 0, 2, 1])
%k.heads = transpose(%k.split, perm = [0, 2, 3, 1])
%product = matmul(%q.heads, %k.heads)
%scores = scale(%product, scale = 0.5)
%y = softmax(%scores, axis = -1)
fetch(%y, name = "y", col = 0)
--- in.pdiparams
wq f32[2,2] 1 2 3 4
wk f32[2,2] 5 6 7 8
$ transform --passes projections,attention,dce
%wq.folded = builtin.parameter(parameter_name = "wq.folded") : f32[2,4]
%x = data(name = "x", shape = [1, -1, 2], dtype = float32, place = anywhere) : f32[1,?,2]
%matmul_0 = matmul(%x, %wq.folded, transpose_x = false, transpose_y = false) : f32[1,?,4]
%full_int_array_0@1 = full_int_array(value = [2, 2], dtype = int64, place = cpu) : i64[2]
%full_0 = full(shape = [1], value = 2.0, dtype = int32, place = cpu) : i32[1]
%split_0 = split(%matmul_0, %full_int_array_0@1, %full_0) : vec<f32[1,?,2], f32[1,?,2]>
%q, %k = builtin.split(%split_0) : f32[1,?,2], f32[1,?,2]
%full_int_array_0 = full_int_array(value = [0, 0, 2, 1], dtype = int64, place = cpu) : i64[4]
%full_1 = full(shape = [1], value = 0.5, dtype = float32, place = cpu) : f32[1]
%scale_0 = scale(%q, %full_1, bias = 0.0, bias_after_scale = true) : f32[1,?,2]
%reshape_0 = reshape(%scale_0, %full_int_array_0) : f32[1,?,2,1]
%transpose_0 = transpose(%reshape_0, perm = [0, 2, 1, 3]) : f32[1,2,?,1]
%full_int_array_1 = full_int_array(value = [0, 0, 2, 1], dtype = int64, place = cpu) : i64[4]
%k.split = reshape(%k, %full_int_array_1) : f32[1,?,2,1]
%k.heads = transpose(%k.split, perm = [0, 2, 3, 1]) : f32[1,2,1,?]
%scores = matmul(%transpose_0, %k.heads, transpose_x = false, transpose_y = false) : f32[1,2,?,?]
%y = softmax(%scores, axis = -1) : f32[1,2,?,?]
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[1,2,?,?]
$ weights out.pdiparams
f32[2,4] 1 2 5 6 3 4 7 8

=== a shared weight is not joined, and scores that something else reads keep their scale
%x = data(name = "x", shape = [1, 3, 2], dtype = float32, place = anywhere)
%w = builtin.parameter(parameter_name = "w") : f32[2,2]
%q = matmul(%x, %w)
%q.split = reshape(%q, shape = [1, 3, 2, 1])
%q.heads = transpose(%q.split, perm = [0, 2, 1, 3])
%k = matmul(%x, %w)
%k.split = reshape(%k, shape = [1, 3, 2, 1])
%k.heads = transpose(%k.split, perm = [0, 2, 3, 1])
%product = matmul(%q.heads, %k.heads)
%scores = scale(%product, scale = 0.5)
%y = softmax(%scores, axis = -1)
fetch(%y, name = "y", col = 0)
fetch(%product, name = "product", col = 1)
--- in.pdiparams
w f32[2,2] 1 2 3 4
$ transform --passes projections,attention,dce
%x = data(name = "x", shape = [1, 3, 2], dtype = float32, place = anywhere) : f32[1,3,2]
%w = builtin.parameter(parameter_name = "w") : f32[2,2]
%q = matmul(%x, %w, transpose_x = false, transpose_y = false) : f32[1,3,2]
%full_int_array_0 = full_int_array(value = [1, 3, 2, 1], dtype = int64, place = cpu) : i64[4]
%q.split = reshape(%q, %full_int_array_0) : f32[1,3,2,1]
%q.heads = transpose(%q.split, perm = [0, 2, 1, 3]) : f32[1,2,3,1]
%k = matmul(%x, %w, transpose_x = false, transpose_y = false) : f32[1,3,2]
%full_int_array_1 = full_int_array(value = [1, 3, 2, 1], dtype = int64, place = cpu) : i64[4]
%k.split = reshape(%k, %full_int_array_1) : f32[1,3,2,1]
%k.heads = transpose(%k.split, perm = [0, 2, 3, 1]) : f32[1,2,1,3]
%product = matmul(%q.heads, %k.heads, transpose_x = false, transpose_y = false) : f32[1,2,3,3]
%full_0 = full(shape = [1], value = 0.5, dtype = float32, place = cpu) : f32[1]
%scores = scale(%product, %full_0, bias = 0.0, bias_after_scale = true) : f32[1,2,3,3]
%y = softmax(%scores, axis = -1) : f32[1,2,3,3]
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[1,2,3,3]
%fetch_1 = fetch(%product, name = "product", col = 1) : f32[1,2,3,3]

=== the scale stays where one row of the mask serves all queries
%q = data(name = "q", shape = [1, 3, 2], dtype = float32, place = anywhere)
%k = data(name = "k", shape = [1, 2, 1, 3], dtype = float32, place = anywhere)
%mask = data(name = "mask", shape = [1, 1, 1, 3], dtype = float32, place = anywhere)
%q.split = reshape(%q, shape = [1, 3, 2, 1])
%q.heads = transpose(%q.split, perm = [0, 2, 1, 3])
%q.scaled = scale(%q.heads, scale = 0.5)
%product = matmul(%q.scaled, %k)
%scores = add(%product, %mask)
%y = softmax(%scores, axis = -1)
fetch(%y, name = "y", col = 0)
$ transform --passes attention,dce
%q = data(name = "q", shape = [1, 3, 2], dtype = float32, place = anywhere) : f32[1,3,2]
%k = data(name = "k", shape = [1, 2, 1, 3], dtype = float32, place = anywhere) : f32[1,2,1,3]
%mask = data(name = "mask", shape = [1, 1, 1, 3], dtype = float32, place = anywhere) : f32[1,1,1,3]
%full_int_array_0 = full_int_array(value = [1, 3, 2, 1], dtype = int64, place = cpu) : i64[4]
%q.split = reshape(%q, %full_int_array_0) : f32[1,3,2,1]
%q.heads = transpose(%q.split, perm = [0, 2, 1, 3]) : f32[1,2,3,1]
%full_0 = full(shape = [1], value = 0.5, dtype = float32, place = cpu) : f32[1]
%q.scaled = scale(%q.heads, %full_0, bias = 0.0, bias_after_scale = true) : f32[1,2,3,1]
%product = matmul(%q.scaled, %k, transpose_x = false, transpose_y = false) : f32[1,2,3,3]
%scores = add(%product, %mask) : f32[1,2,3,3]
%y = softmax(%scores, axis = -1) : f32[1,2,3,3]
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[1,2,3,3]
