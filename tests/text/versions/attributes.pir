=== an attribute that the record lacks is kept in a copy, and stops a conversion
%x = data(name = "x", shape = [1, 1, 6, 6], dtype = float32, place = anywhere)
%y, %mask = max_pool2d_with_index(%x, kernel_size = [2, 2], dilations = [2, 2])
fetch(%y, name = "y", col = 0)
$ pirkit convert in.pir copy.json
wrote copy.json
$ json copy.json
version 4, trainable True
%1 = 1.data(name = "x", shape = [1, 1, 6, 6], dtype = "float32", place = [0, 0, ""])
%2, %3 = 1.max_pool2d_with_index(%1, kernel_size = [2:i32, 2:i32], strides = [1:i32, 1:i32], paddings = [0:i32, 0:i32], global_pooling = false, adaptive = false, ceil_mode = false, dilations = [2:i32, 2:i32])
%4 = 1.fetch(%2, name = "y", col = 0:i32)
$ pirkit convert copy.json out.onnx
pirkit: error: copy.json: cannot convert the model: pd_op.max_pool2d_with_index (1 op, at block 0, op 1, %y): pirkit does not know what its attribute "dilations" does
If an attribute changes nothing, remove it in the text form or in Python.
[exit 1]
$ pirkit convert copy.json out.pdmodel
pirkit: error: copy.json: cannot convert the model: pd_op.max_pool2d_with_index (1 op, at block 0, op 1, %y): pirkit does not know what its attribute "dilations" does
If an attribute changes nothing, remove it in the text form or in Python.
[exit 1]
$ pirkit convert copy.json out.json --target paddle-3.3
pirkit: error: copy.json: cannot convert the model: pd_op.max_pool2d_with_index (1 op, at block 0, op 1, %y): pirkit does not know what its attribute "dilations" does
If an attribute changes nothing, remove it in the text form or in Python.
[exit 1]
$ pirkit convert copy.json out.json --optimize
pirkit: error: copy.json: cannot convert the model: pd_op.max_pool2d_with_index (1 op, at block 0, op 1, %y): pirkit does not know what its attribute "dilations" does
If an attribute changes nothing, remove it in the text form or in Python.
[exit 1]

=== a dilation of 1 and a remark change nothing
%x = data(name = "x", shape = [1, 1, 6, 6], dtype = float32, place = anywhere)
%y, %mask = max_pool2d_with_index(%x, kernel_size = [2, 2], dilations = [1, 1], op_role = 0)
fetch(%y, name = "y", col = 0)
$ transform --optimize
%x = data(name = "x", shape = [1, 1, 6, 6], dtype = float32, place = anywhere) : f32[1,1,6,6]
%y, %mask = max_pool2d_with_index(%x, kernel_size = [2, 2], strides = [1, 1], paddings = [0, 0], global_pooling = false, adaptive = false, ceil_mode = false, op_role = 0) : f32[1,1,5,5], i32[1,1,5,5]
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[1,1,5,5]

=== a float that Paddle has widened since its last release is narrowed again for that release
%x = data(name = "x", shape = [2, 3], dtype = float32, place = anywhere)
%n, %mean, %variance = layer_norm(%x, _, _, epsilon = 0.25:f64, begin_norm_axis = 1)
%y = p_norm(%n, porder = 3.0:f64, axis = 1)
fetch(%y, name = "y", col = 0)
$ pirkit convert in.pir out.json --target paddle-3.3
wrote out.json
$ json out.json
version 4, trainable True
%1 = 1.data(name = "x", shape = [2, 3], dtype = "float32", place = [0, 0, ""])
%2, %3, %4 = 1.layer_norm(%1, %0, %0, epsilon = 0.25:f32, begin_norm_axis = 1:i32)
%5 = 1.p_norm(%2, porder = 3.0:f32, axis = 1:i32, epsilon = 9.999999960041972e-13:f32, keepdim = false, asvector = false)
%6 = 1.fetch(%5, name = "y", col = 0:i32)
