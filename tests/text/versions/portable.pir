=== ops that Paddle patches are written in their oldest form
pir 1, json_version = 0
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%y = leaky_relu(%x, negative_slope = 0.5)
$ pirkit convert in.pir out.json
wrote out.json
the result loads in Paddle 3.0, 3.1, 3.2 and 3.3
$ json out.json
version 1, trainable True
%1 = 1.data(name = "x", shape = [2], dtype = "float32", place = [0, 0, ""])
%2 = 1.leaky_relu(%1, negative_slope = 0.5:f32)

=== ops that it does not patch are rewritten
pir 1, json_version = 0
%x = data(name = "x", shape = [4], dtype = float32, place = anywhere)
%t = tanh(%x)
%l = leaky_relu_(%t, negative_slope = 0.5)
%y = kthvalue(%l, k = 2)
fetch(%y, name = "y", col = 0)
$ pirkit convert in.pir out.json --no-workarounds
wrote out.json
the result loads in Paddle 3.0, 3.1, 3.2 and 3.3
$ json out.json
version 1, trainable True
%1 = 1.data(name = "x", shape = [4], dtype = "float32", place = [0, 0, ""])
%2 = 1.tanh(%1)
%3 = 1.leaky_relu(%2, negative_slope = 0.5:f32)
%4 = 1.full(shape = [], value = 2.0:f64, dtype = "int32", place = [1, 0, ""])
%5, %6 = 1.topk(%3, %4, axis = 0:i32, largest = false, sorted = true)
%7 = 1.full_int_array(value = [1:i64], dtype = "int64", place = [1, 0, ""])
%8 = 1.full_int_array(value = [2:i64], dtype = "int64", place = [1, 0, ""])
%9 = 1.slice(%5, %7, %8, axes = [0:i64], infer_flags = [1:i64], decrease_axis = [0:i64])
%10 = 1.fetch(%9, name = "y", col = 0:i32)

=== a gradient that it does not patch is written in other ops
pir 1, json_version = 0
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%y = leaky_relu_grad(%x, %x, negative_slope = 0.5) : f32[2]
fetch(%y, name = "y", col = 0)
$ pirkit convert in.pir out.json
wrote out.json
the result loads in Paddle 3.0, 3.1, 3.2 and 3.3
$ json out.json
version 1, trainable True
%1 = 1.data(name = "x", shape = [2], dtype = "float32", place = [0, 0, ""])
%2 = 1.full(shape = [], value = 0.0:f64, dtype = "float32", place = [1, 0, ""])
%3 = 1.less_than(%1, %2)
%4 = 1.full(shape = [2], value = 0.0:f64, dtype = "float32", place = [1, 0, ""])
%5 = 1.where(%3, %4, %1)
%6 = 1.full(shape = [2], value = 0.0:f64, dtype = "float32", place = [1, 0, ""])
%7 = 1.where(%3, %1, %6)
%8 = 1.full(shape = [1], value = 0.5:f64, dtype = "float32", place = [1, 0, ""])
%9 = 1.scale(%7, %8, bias = 0.0:f32, bias_after_scale = true)
%10 = 1.add(%5, %9)
%11 = 1.fetch(%10, name = "y", col = 0:i32)

=== a value that the oldest form cannot hold leaves only the newest release
pir 1, json_version = 0
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%y = leaky_relu(%x, negative_slope = 1e300)
$ pirkit convert in.pir out.json
wrote out.json
the result is for Paddle 3.3, since pd_op.leaky_relu has no form that every release loads; --target picks another
$ json out.json
version 4, trainable True
%1 = 1.data(name = "x", shape = [2], dtype = "float32", place = [0, 0, ""])
%2 = 1.leaky_relu(%1, negative_slope = 1e+300:f64)
