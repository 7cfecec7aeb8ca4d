The forms are run in the predictor itself by tools/oracle/replay.py. These cases show when they are written.

=== a workaround takes a target, and a flag turns it off
%x = data(name = "x", shape = [1, 1, 2, 2], dtype = float32, place = anywhere)
%y = nearest_interp(%x, _, _, _, out_h = 4, out_w = 3, interp_method = "nearest", align_corners = false)
fetch(%y, name = "y", col = 0)
$ pirkit convert in.pir cured.json --target paddle-3.3
wrote cured.json
$ json cured.json
version 4, trainable True
%1 = 1.data(name = "x", shape = [1, 1, 2, 2], dtype = "float32", place = [0, 0, ""])
%2 = 1.assign_value(shape = [3:i32], dtype = "int32", values = [0:i64, 0:i64, 1:i64], place = [0, 0, ""])
%3 = 1.full(shape = [1], value = 3.0:f64, dtype = "int32", place = [1, 0, ""])
%4 = 1.gather(%1, %2, %3)
%5 = 1.assign_value(shape = [4:i32], dtype = "int32", values = [0:i64, 0:i64, 1:i64, 1:i64], place = [0, 0, ""])
%6 = 1.full(shape = [1], value = 2.0:f64, dtype = "int32", place = [1, 0, ""])
%7 = 1.gather(%4, %5, %6)
%8 = 1.fetch(%7, name = "y", col = 0:i32)
$ pirkit convert in.pir copy.json
wrote copy.json
$ json copy.json
version 4, trainable True
%1 = 1.data(name = "x", shape = [1, 1, 2, 2], dtype = "float32", place = [0, 0, ""])
%2 = 1.nearest_interp(%1, %0, %0, %0, data_format = "NCHW", out_d = 0:i32, out_h = 4:i32, out_w = 3:i32, scale = [], interp_method = "nearest", align_corners = false, align_mode = 1:i32)
%3 = 1.fetch(%2, name = "y", col = 0:i32)
$ pirkit convert in.pir gpu.json --target paddle-3.3 --no-workarounds
wrote gpu.json
$ pirkit diff copy.json gpu.json
no differences

=== a program that trains is left as it is
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%l = leaky_relu(%x, negative_slope = 0.5)
%y = leaky_relu_grad(%x, %l, negative_slope = 0.5) : f32[2]
$ pirkit convert in.pir out.json --target paddle-3.3
wrote out.json
$ json out.json
version 4, trainable True
%1 = 1.data(name = "x", shape = [2], dtype = "float32", place = [0, 0, ""])
%2 = 1.leaky_relu(%1, negative_slope = 0.5:f64)
%3 = 1.leaky_relu_grad(%1, %2, negative_slope = 0.5:f64)

=== halves of ten are rounded by arithmetic, since oneDNN's round takes them to even
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%y = pirkit.round_half_away(%x, decimals = -1)
fetch(%y, name = "y", col = 0)
$ pirkit convert in.pir out.json --target paddle-3.0
wrote out.json
$ pirkit info out.json
format: PIR JSON
writer: Paddle 3.0
inputs:
  x: f32[2]
outputs:
  y: f32[2]
parameters: 0 tensors, 0 elements, 0.0 MB
ops:
      2  pd_op.full
      2  pd_op.multiply
      1  pd_op.abs
      1  pd_op.add
      1  pd_op.cast
      1  pd_op.data
      1  pd_op.divide
      1  pd_op.fetch
      1  pd_op.floor
      1  pd_op.full_int_array
      1  pd_op.greater_equal
      1  pd_op.sign
      1  pd_op.subtract
      1  pd_op.tile

=== only Paddle 3 gets a copy before it cuts the channels of a convolution
%x = data(name = "x", shape = [1, 16, 5, 5], dtype = float32, place = anywhere)
%w = data(name = "w", shape = [16, 1, 3, 3], dtype = float32, place = anywhere)
%c = depthwise_conv2d(%x, %w, groups = 16, dilations = [2, 2])
%from = full_int_array(value = [1], dtype = int64, place = cpu)
%to = full_int_array(value = [3], dtype = int64, place = cpu)
%y = slice(%c, %from, %to, axes = [1], infer_flags = [1], decrease_axis = [])
fetch(%y, name = "y", col = 0)
$ pirkit convert in.pir new.json --target paddle-3.3
wrote new.json
$ pirkit convert in.pir old.pdmodel --target paddle-2.6
wrote old.pdmodel
$ pirkit diff old.pdmodel new.json
inputs: the same
outputs: the same
ops: 2 added
weights: not compared

added %full_int_array_0 = full_int_array(value = [1], dtype = int64, place = cpu) : i64[1]
added %tile_0 = tile(%depthwise_conv2d_0, %full_int_array_0) : f32[1,16,1,1]
2 differences
[exit 1]
