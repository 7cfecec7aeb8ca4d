=== integers never pass through a float, and float32 rounds at each step
%big = assign_value(shape = [2], dtype = int64, values = [9007199254740993, -7])
%three = full(shape = [1], value = 3, dtype = int64)
%sum = add(%big, %three)
%rest = remainder(%big, %three)
%wide = full(shape = [1], value = 16777216, dtype = float32)
%one = full(shape = [1], value = 1, dtype = float32)
%step = add(%wide, %one)
%lost = subtract(%step, %wide)
fetch(%sum, name = "sum", col = 0)
fetch(%rest, name = "rest", col = 1)
fetch(%lost, name = "lost", col = 2)
$ transform --passes constants,dce
%sum = full_int_array(value = [9007199254740996, -4], dtype = int64, place = cpu) : i64[2]
%rest = full_int_array(value = [0, 2], dtype = int64, place = cpu) : i64[2]
%lost = full(shape = [1], value = 0.0, dtype = float32, place = cpu) : f32[1]
%fetch_0 = fetch(%sum, name = "sum", col = 0) : i64[2]
%fetch_1 = fetch(%rest, name = "rest", col = 1) : i64[2]
%fetch_2 = fetch(%lost, name = "lost", col = 2) : f32[1]

=== gather picks along an inner axis, in every row
%x = assign_value(shape = [2, 3, 2], dtype = int64, values = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11])
%index = full_int_array(value = [2, 0, 2], dtype = int64, place = cpu)
%y = gather(%x, %index, axis = 1)
fetch(%y, name = "y", col = 0)
$ transform --passes constants,dce
%y = assign_value(shape = [2, 3, 2], dtype = int64, values = i64[4, 5, 0, 1, 4, 5, 10, 11, 6, 7, 10, 11], place = anywhere) : i64[2,3,2]
%fetch_0 = fetch(%y, name = "y", col = 0) : i64[2,3,2]

=== what would fail, or differs between devices, is left to run time
%a = assign_value(shape = [2], dtype = int64, values = [4, 5])
%zero = full(shape = [1], value = 0, dtype = int64)
%quotient = floor_divide(%a, %zero)
%far = full(shape = [1], value = 1e30, dtype = float32)
%whole = cast(%far, dtype = int32)
%half = cast(%far, dtype = float16)
%outside = gather(%a, %a)
fetch(%quotient, name = "quotient", col = 0)
fetch(%whole, name = "whole", col = 1)
fetch(%half, name = "half", col = 2)
fetch(%outside, name = "outside", col = 3)
$ transform --passes constants,dce
%a = assign_value(shape = [2], dtype = int64, values = [4, 5], place = anywhere) : i64[2]
%zero = full(shape = [1], value = 0.0, dtype = int64, place = cpu) : i64[1]
%quotient = floor_divide(%a, %zero) : i64[2]
%far = full(shape = [1], value = 1e+30, dtype = float32, place = cpu) : f32[1]
%whole = cast(%far, dtype = int32) : i32[1]
%half = cast(%far, dtype = float16) : f16[1]
%full_2 = full(shape = [1], value = 0.0, dtype = int32, place = cpu) : i32[1]
%outside = gather(%a, %a, %full_2) : i64[2]
%fetch_0 = fetch(%quotient, name = "quotient", col = 0) : i64[2]
%fetch_1 = fetch(%whole, name = "whole", col = 1) : i32[1]
%fetch_2 = fetch(%half, name = "half", col = 2) : f16[1]
%fetch_3 = fetch(%outside, name = "outside", col = 3) : i64[2]

=== a transposed and widened weight is a new weight
%x = data(name = "x", shape = [1, 3], dtype = float32, place = anywhere)
%w = builtin.parameter(parameter_name = "w") : f16[2,3]
%wide = cast(%w, dtype = float32)
%turned = transpose(%wide, perm = [1, 0])
%y = matmul(%x, %turned)
fetch(%y, name = "y", col = 0)
--- in.pdiparams
w f16[2,3] 1 2 3 4 5 6
$ transform --optimize
%w.folded = builtin.parameter(parameter_name = "w.folded") : f32[3,2]
%x = data(name = "x", shape = [1, 3], dtype = float32, place = anywhere) : f32[1,3]
%y = matmul(%x, %w.folded, transpose_x = false, transpose_y = false) : f32[1,2]
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[1,2]
$ weights out.pdiparams
f32[3,2] 1 4 2 5 3 6

=== a result past the limit is not computed
%row = arange(start = 0, end = 4, step = 1, dtype = int32)
%y = expand(%row, shape = [100000, 4])
%z = sum(%y)
fetch(%z, name = "z", col = 0)
$ transform --optimize
%row = assign_value(shape = [4], dtype = int32, values = i64[0, 1, 2, 3], place = anywhere) : i32[4]
%full_int_array_0 = full_int_array(value = [100000, 4], dtype = int64, place = cpu) : i64[2]
%y = expand(%row, %full_int_array_0) : i32[100000,4]
%full_int_array_1 = full_int_array(value = [], dtype = int64, place = cpu) : i64[0]
%z = sum(%y, %full_int_array_1, dtype = undefined, keepdim = false) : i64[]
%fetch_0 = fetch(%z, name = "z", col = 0) : i64[]

=== a constant condition picks its branch, and a loop that never runs goes
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%no = full(shape = [], value = false, dtype = bool)
%y = if(%no) : f32[2] {
  %a = sin(%x)
  cf.yield(%a)
} {
  %b = cos(%x)
  cf.yield(%b)
}
%z = while(%no, %y) : f32[2] {
  ^(%p: f32[2])
  %q = tanh(%p)
  cf.yield(%no, %q)
}
fetch(%z, name = "z", col = 0)
$ transform --passes conditions,dce
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere) : f32[2]
%z = cos(%x) : f32[2]
%fetch_0 = fetch(%z, name = "z", col = 0) : f32[2]

=== equal weights become one, and so does what is computed from them
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%first = builtin.parameter(parameter_name = "first") : f32[2]
%other = builtin.parameter(parameter_name = "other") : f32[2]
%second = builtin.parameter(parameter_name = "second") : f32[2]
%a = add(%x, %first)
%b = add(%x, %second)
%c = add(%b, %other)
%y = multiply(%a, %c)
fetch(%y, name = "y", col = 0)
--- in.pdiparams
first f32[2] 1 2
other f32[2] 1 3
second f32[2] 1 2
$ transform --optimize
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere) : f32[2]
%first = builtin.parameter(parameter_name = "first") : f32[2]
%other = builtin.parameter(parameter_name = "other") : f32[2]
%a = add(%x, %first) : f32[2]
%c = add(%a, %other) : f32[2]
%y = multiply(%a, %c) : f32[2]
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[2]
