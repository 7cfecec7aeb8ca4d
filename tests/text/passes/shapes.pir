=== a reshape with one dynamic size gets a constant target
%x = data(name = "x", shape = [-1, 4, 6], dtype = float32, place = anywhere)
%s = shape64(%x)
%n = slice(%s, starts = [0], ends = [1], axes = [0], infer_flags = [1], decrease_axis = [0])
%c = slice(%s, starts = [1], ends = [2], axes = [0], infer_flags = [1], decrease_axis = [0])
%w = slice(%s, starts = [2], ends = [3], axes = [0], infer_flags = [1], decrease_axis = [0])
%size = multiply(%c, %w)
%parts = builtin.combine(%n, %size)
%target = stack(%parts)
%y = reshape(%x, %target)
fetch(%y, name = "y", col = 0)
$ transform --optimize
%x = data(name = "x", shape = [-1, 4, 6], dtype = float32, place = anywhere) : f32[?,4,6]
%full_int_array_0 = full_int_array(value = [-1, 24], dtype = int64, place = cpu) : i64[2]
%y = reshape(%x, %full_int_array_0) : f32[?,24]
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[?,24]

=== with two, Paddle would lose one if the other is 0; but equal sizes are computed once
%x = data(name = "x", shape = [-1, -1, 6], dtype = float32, place = anywhere)
%a = tanh(%x)
%s = shape64(%x)
%t = shape64(%a)
%n = slice(%s, starts = [0], ends = [1], axes = [0], infer_flags = [1], decrease_axis = [0])
%m = slice(%t, starts = [1], ends = [2], axes = [0], infer_flags = [1], decrease_axis = [0])
%two = full(shape = [], value = 2, dtype = int64)
%three = full(shape = [], value = 3, dtype = int64)
%parts = builtin.combine(%n, %m, %two, %three)
%target = stack(%parts)
%y = reshape(%a, %target)
fetch(%y, name = "y", col = 0)
$ transform --optimize
%x = data(name = "x", shape = [-1, -1, 6], dtype = float32, place = anywhere) : f32[?,?,6]
%a = tanh(%x) : f32[?,?,6]
%s = shape64(%x) : i64[3]
%full_int_array_0 = full_int_array(value = [0], dtype = int64, place = cpu) : i64[1]
%full_int_array_1 = full_int_array(value = [1], dtype = int64, place = cpu) : i64[1]
%n = slice(%s, %full_int_array_0, %full_int_array_1, axes = [0], infer_flags = [1], decrease_axis = [0]) : i64[]
%full_int_array_3 = full_int_array(value = [2], dtype = int64, place = cpu) : i64[1]
%m = slice(%s, %full_int_array_1, %full_int_array_3, axes = [0], infer_flags = [1], decrease_axis = [0]) : i64[]
%two = full(shape = [], value = 2.0, dtype = int64, place = cpu) : i64[]
%three = full(shape = [], value = 3.0, dtype = int64, place = cpu) : i64[]
%parts = builtin.combine(%n, %m, %two, %three) : vec<i64[], i64[], i64[], i64[]>
%target = stack(%parts, axis = 0) : i64[4]
%y = reshape(%a, %target) : f32[?,?,2,3]
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[?,?,2,3]
$ transform --optimize --shape x=2,5,6
%x = data(name = "x", shape = [2, 5, 6], dtype = float32, place = anywhere) : f32[2,5,6]
%a = tanh(%x) : f32[2,5,6]
%target = full_int_array(value = [2, 5, 2, 3], dtype = int64, place = cpu) : i64[4]
%y = reshape(%a, %target) : f32[2,5,2,3]
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[2,5,2,3]

=== a branch on a static size is resolved
%x = data(name = "x", shape = [-1, 3], dtype = float32, place = anywhere)
%s = shape64(%x)
%c = slice(%s, starts = [1], ends = [2], axes = [0], infer_flags = [1], decrease_axis = [0])
%one = full(shape = [], value = 1, dtype = int64)
%grey = equal(%c, %one)
%y = if(%grey) : f32[?,3] {
  %a = sin(%x)
  cf.yield(%a)
} {
  %b = cos(%x)
  cf.yield(%b)
}
fetch(%y, name = "y", col = 0)
$ transform --optimize
%x = data(name = "x", shape = [-1, 3], dtype = float32, place = anywhere) : f32[?,3]
%y = cos(%x) : f32[?,3]
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[?,3]

=== a squeeze keeps a dynamic axis that is not 1, so the sizes after it are not known
%x = data(name = "x", shape = [2, -1, 3], dtype = float32, place = anywhere)
%y = squeeze(%x, axis = [1])
%s = shape(%y)
fetch(%s, name = "s", col = 0)
$ transform --optimize
%x = data(name = "x", shape = [2, -1, 3], dtype = float32, place = anywhere) : f32[2,?,3]
%full_int_array_0 = full_int_array(value = [1], dtype = int64, place = cpu) : i64[1]
%y = squeeze(%x, %full_int_array_0) : f32[2,3]
%s = shape(%y) : i32[2]
%fetch_0 = fetch(%s, name = "s", col = 0) : i32[2]

=== the declared sizes of an op without a shape rule are not folded
%x = data(name = "x", shape = [3, 5], dtype = float32, place = anywhere)
%rows, %distances = bipartite_match(%x) : i32[3,5], f32[3,5]
%s = shape(%rows)
fetch(%s, name = "s", col = 0)
$ transform --optimize
%x = data(name = "x", shape = [3, 5], dtype = float32, place = anywhere) : f32[3,5]
%rows, %distances = bipartite_match(%x, match_type = "bipartite", dist_threshold = 0.5) : i32[3,5], f32[3,5]
%s = shape(%rows) : i32[2]
%fetch_0 = fetch(%s, name = "s", col = 0) : i32[2]
