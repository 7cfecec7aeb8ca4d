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
%2 = 1.full(shape = [], value = 2.0:f64, dtype = "int32", place = [1, 0, ""])
%3 = 1.full(shape = [], value = 2.0:f64, dtype = "int32", place = [1, 0, ""])
%4 = 1.full(shape = [], value = 4.0:f64, dtype = "int32", place = [1, 0, ""])
%5 = 1.full(shape = [], value = 3.0:f64, dtype = "int32", place = [1, 0, ""])
%6 = 1.full(shape = [], value = 0.0:f64, dtype = "int32", place = [1, 0, ""])
%7 = 1.full(shape = [], value = 1.0:f64, dtype = "int32", place = [1, 0, ""])
%8 = 1.arange(%6, %5, %7, dtype = "int32", place = [1, 0, ""])
%9 = 1.cast(%8, dtype = "float32")
%10 = 1.full(shape = [], value = -1.0:f64, dtype = "int32", place = [1, 0, ""])
%11 = 1.full(shape = [], value = 1.0:f64, dtype = "int32", place = [1, 0, ""])
%12 = 1.full(shape = [], value = 1.0:f64, dtype = "int32", place = [1, 0, ""])
%13 = 1.full(shape = [], value = 3.0:f64, dtype = "int32", place = [1, 0, ""])
%14 = 1.full(shape = [], value = 0.6666666865348816:f64, dtype = "float32", place = [1, 0, ""])
%15 = 1.multiply(%9, %14)
%16 = 1.floor(%15)
%17 = 1.cast(%16, dtype = "int32")
%18 = 1.minimum(%17, %11)
%19 = 1.full(shape = [1], value = 3.0:f64, dtype = "int32", place = [1, 0, ""])
%20 = 1.gather(%1, %18, %19)
%21 = 1.full(shape = [], value = 0.0:f64, dtype = "int32", place = [1, 0, ""])
%22 = 1.full(shape = [], value = 1.0:f64, dtype = "int32", place = [1, 0, ""])
%23 = 1.arange(%21, %4, %22, dtype = "int32", place = [1, 0, ""])
%24 = 1.cast(%23, dtype = "float32")
%25 = 1.full(shape = [], value = -1.0:f64, dtype = "int32", place = [1, 0, ""])
%26 = 1.full(shape = [], value = 1.0:f64, dtype = "int32", place = [1, 0, ""])
%27 = 1.full(shape = [], value = 1.0:f64, dtype = "int32", place = [1, 0, ""])
%28 = 1.full(shape = [], value = 4.0:f64, dtype = "int32", place = [1, 0, ""])
%29 = 1.full(shape = [], value = 0.5:f64, dtype = "float32", place = [1, 0, ""])
%30 = 1.multiply(%24, %29)
%31 = 1.floor(%30)
%32 = 1.cast(%31, dtype = "int32")
%33 = 1.minimum(%32, %26)
%34 = 1.full(shape = [1], value = 2.0:f64, dtype = "int32", place = [1, 0, ""])
%35 = 1.gather(%20, %33, %34)
%36 = 1.fetch(%35, name = "y", col = 0:i32)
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
