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
%2 = 1.full(shape = [], value = 4.0:f64, dtype = "int32", place = [1, 0, ""])
%3 = 1.full(shape = [], value = 3.0:f64, dtype = "int32", place = [1, 0, ""])
%4 = 1.full(shape = [], value = 0.0:f64, dtype = "int32", place = [1, 0, ""])
%5 = 1.full(shape = [], value = 1.0:f64, dtype = "int32", place = [1, 0, ""])
%6 = 1.arange(%4, %3, %5, dtype = "int32", place = [1, 0, ""])
%7 = 1.cast(%6, dtype = "float32")
%8 = 1.full(shape = [], value = 1.0:f64, dtype = "int32", place = [1, 0, ""])
%9 = 1.full(shape = [], value = 0.6666666865348816:f64, dtype = "float32", place = [1, 0, ""])
%10 = 1.multiply(%7, %9)
%11 = 1.floor(%10)
%12 = 1.cast(%11, dtype = "int32")
%13 = 1.minimum(%12, %8)
%14 = 1.full(shape = [1], value = 3.0:f64, dtype = "int32", place = [1, 0, ""])
%15 = 1.gather(%1, %13, %14)
%16 = 1.full(shape = [], value = 0.0:f64, dtype = "int32", place = [1, 0, ""])
%17 = 1.full(shape = [], value = 1.0:f64, dtype = "int32", place = [1, 0, ""])
%18 = 1.arange(%16, %2, %17, dtype = "int32", place = [1, 0, ""])
%19 = 1.cast(%18, dtype = "float32")
%20 = 1.full(shape = [], value = 1.0:f64, dtype = "int32", place = [1, 0, ""])
%21 = 1.full(shape = [], value = 0.5:f64, dtype = "float32", place = [1, 0, ""])
%22 = 1.multiply(%19, %21)
%23 = 1.floor(%22)
%24 = 1.cast(%23, dtype = "int32")
%25 = 1.minimum(%24, %20)
%26 = 1.full(shape = [1], value = 2.0:f64, dtype = "int32", place = [1, 0, ""])
%27 = 1.gather(%15, %25, %26)
%28 = 1.fetch(%27, name = "y", col = 0:i32)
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
