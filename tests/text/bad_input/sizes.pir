=== an empty list where one number belongs
%none = full_int_array(value = [], dtype = int64, place = cpu)
%y = eye(%none, %none, dtype = float32, place = cpu) : f32[2,2]
fetch(%y, name = "y", col = 0)
$ pirkit convert in.pir out.pdmodel --target lite
pirkit: error: in.pir: line 3, column 1 (pd_op.eye, %y): expected one element, found [0]
[exit 1]

=== a shape without an axis for the batch
%x = data(name = "x", shape = [-1], dtype = float32, place = anywhere)
%y = full_batch_size_like(%x, shape = [], dtype = float32, value = 1.0, input_dim_idx = 0, output_dim_idx = 0) : f32[?]
fetch(%y, name = "y", col = 0)
$ pirkit convert in.pir out.pdmodel --target lite
pirkit: error: in.pir: cannot write a .pdmodel for Paddle-Lite: pd_op.full_batch_size_like (1 op, at line 3, column 1, %y): its shape is empty
[exit 1]

=== a rank that is worked out from a huge size
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%index = data(name = "index", shape = [1, 2147483647], dtype = int64, place = anywhere)
%y = scatter_nd_add(%x, %index, %x) : f32[2]
fetch(%y, name = "y", col = 0)
$ pirkit convert in.pir out.onnx
pirkit: error: in.pir: line 4, column 1 (pd_op.scatter_nd_add, %y): no tensor has rank -2147483645
[exit 1]

=== one weight declared with two shapes
%a = builtin.parameter(parameter_name = "w") : f32[2,2]
%b = builtin.parameter(parameter_name = "w") : f32[2]
%y = add(%a, %b)
fetch(%y, name = "y", col = 0)
--- in.pdiparams
w f32[2,2] 1
$ pirkit check in.pir
pirkit: error: in.pir: weight "w": it is f32[2,2], but the program declares f32[2]
[exit 1]

=== a scalar that is gathered from along an unknown axis
%x = data(name = "x", shape = [], dtype = float32, place = anywhere)
%index = data(name = "index", shape = [], dtype = int64, place = anywhere)
%axis = data(name = "axis", shape = [1], dtype = int64, place = anywhere)
%y = gather(%x, %index, %axis) : f32[]
fetch(%y, name = "y", col = 0)
$ pirkit convert in.pir out.onnx
pirkit: error: in.pir: cannot export to ONNX: pd_op.gather (1 op, at line 5, column 1, %y): it needs a tensor that has an axis
[exit 1]

=== a list of millions of sizes
%many = full(shape = [2097152], value = 3.0, dtype = float32, place = cpu)
%y = eye(%many, %many, dtype = float32, place = cpu) : f32[3,3]
fetch(%y, name = "y", col = 0)
$ pirkit convert in.pir out.pdmodel --target lite
pirkit: error: in.pir: line 3, column 1 (pd_op.eye, %y): expected one element, found [2097152]
[exit 1]

=== the median of more elements than a tensor has
%x = data(name = "x", shape = [9223372036854775807], dtype = float32, place = anywhere)
%y, %at = median(%x, axis = [-1], keepdim = false, mode = "avg") : f32[], i64[2]
fetch(%y, name = "y", col = 0)
$ pirkit check in.pir --target paddle-3.0
pirkit: error: in.pir: cannot convert for Paddle 3.0: pd_op.median (1 op, at line 3, column 1, %y): a size of 9.223372036854776e+18 does not fit in 32 bits
[exit 1]

=== millions of sections that are known only at run time
%x = data(name = "x", shape = [6], dtype = float32, place = anywhere)
%sections = data(name = "sections", shape = [2097152], dtype = int64, place = anywhere)
%parts = split(%x, %sections, axis = 0) : vec<f32[?], f32[?]>
%a, %b = builtin.split(%parts) : f32[?], f32[?]
fetch(%a, name = "a", col = 0)
$ pirkit convert in.pir out.onnx
pirkit: error: in.pir: line 4, column 1 (pd_op.split, %parts): each result needs one section
[exit 1]

=== a size below -1 is dynamic too
%x = feed(name = "x", col = 0) : f32[1,1,-9223372036854775808,4]
%y = nearest_interp(%x, _, _, _, scale = [2.0, 2.0], interp_method = "nearest", align_corners = false) : f32[1,1,?,8]
fetch(%y, name = "y", col = 0)
$ pirkit check in.pir --target paddle-2.6
in.pir: ok for paddle-2.6

=== a softmax along an axis that is not there
%x = data(name = "x", shape = [], dtype = float32, place = anywhere)
%y = softmax(%x, axis = -5) : f32[]
fetch(%y, name = "y", col = 0)
$ pirkit convert in.pir out.pdmodel --target openvino
pirkit: error: in.pir: line 3, column 1 (pd_op.softmax, %y): there is no axis -5 in rank 1: x is f32[]
[exit 1]

=== a factor of a matrix that is not square
%x = data(name = "x", shape = [1, 5], dtype = float32, place = anywhere)
%y = cholesky(%x) : f32[1,5]
fetch(%y, name = "y", col = 0)
$ pirkit check in.pir
pirkit: error: in.pir: line 3, column 1 (pd_op.cholesky, %y): the sides 1 and 5 must be equal: x is f32[1,5]
[exit 1]

=== boxes without an axis for the batch
%x = data(name = "x", shape = [4], dtype = float32, place = anywhere)
%s = data(name = "s", shape = [1, 2, 1], dtype = float32, place = anywhere)
%y, %index, %count = multiclass_nms3(%x, %s, _, score_threshold = 0.3, nms_top_k = 5, keep_top_k = 4) : f32[?,6], i32[?,1], i32[1]
fetch(%y, name = "y", col = 0)
$ pirkit convert in.pir out.onnx
pirkit: error: in.pir: line 4, column 1 (pd_op.multiclass_nms3, %y): "bboxes" must have rank 3: bboxes is f32[4], scores is f32[1,2,1]
[exit 1]

=== fewer sections than results
%x = data(name = "x", shape = [6], dtype = float32, place = anywhere)
%n = data(name = "n", shape = [1], dtype = int64, place = anywhere)
%axis = full(shape = [1], value = 0.0, dtype = int32, place = cpu)
%parts = split(%x, %n, %axis) : vec<f32[?], f32[?]>
%a, %b = builtin.split(%parts) : f32[?], f32[?]
fetch(%b, name = "y", col = 0)
$ pirkit convert in.pir out.pdmodel --target lite
pirkit: error: in.pir: line 5, column 1 (pd_op.split, %parts): each result needs one section
[exit 1]

=== a window of billions of channels
%x = data(name = "x", shape = [1,4,2,2], dtype = float32, place = anywhere) : f32[1,4,2,2]
%y = lrn(%x, n = 2000000001)
%o = fetch(%y, name = "y", col = 0)
$ pirkit check in.pir --target torch
pirkit: error: in.pir: cannot write it for PyTorch: pd_op.lrn (1 op, at line 3, column 1, %y): a window of 2000000001 channels is past the limit of 1048576
[exit 1]

=== fewer biases than weights
%x = data(name = "x", shape = [2,2], dtype = float32, place = anywhere) : f32[2,2]
%w = builtin.combine(%x, %x) : vec<f32[2,2], f32[2,2]>
%b = data(name = "b", shape = [2], dtype = float32, place = anywhere) : f32[2]
%bs = builtin.combine(%b) : vec<f32[2]>
%r, %y = fusion_repeated_fc_relu(%x, %w, %bs) : vec<f32[2,2]>, f32[2,2]
%o = fetch(%y, name = "y", col = 0)
$ pirkit check in.pir --target onnx
pirkit: error: in.pir: line 6, column 1 (pd_op.fusion_repeated_fc_relu, %r): each weight needs a bias
[exit 1]

=== attention without heads
%x = data(name = "x", shape = [1,2,4], dtype = float32, place = anywhere) : f32[1,2,4] %w = data(name = "w", shape = [4,3,4], dtype = float32, place = anywhere) : f32[4,3,4] %b = data(name = "b", shape = [3,4], dtype = float32, place = anywhere) : f32[3,4]
%y = multihead_matmul(%x, %w, %b, head_number = 0) : f32[1,2,4]
%o = fetch(%y, name = "y", col = 0)
$ pirkit check in.pir --target onnx
pirkit: error: in.pir: line 3, column 1 (pd_op.multihead_matmul, %y): the weight cannot be divided among 0 heads
[exit 1]

=== a sum of no arrays
%l = builtin.combine() : vec<>
%a = add_n_array(%l) : array<f32[2]>
%y = array_length(%a)
%o = fetch(%y, name = "y", col = 0)
$ pirkit check in.pir --target onnx
pirkit: error: in.pir: cannot export to ONNX: pd_op.add_n_array (1 op, at line 3, column 1, %a): it adds no arrays
[exit 1]

=== a solver with a matrix that is not square
%a = data(name = "a", shape = [4, 1], dtype = float32, place = anywhere)
%b = data(name = "b", shape = [1, 3], dtype = float32, place = anywhere)
%y = cholesky_solve(%b, %a) : f32[4,3]
fetch(%y, name = "y", col = 0)
$ pirkit convert in.pir out.onnx
pirkit: error: in.pir: line 4, column 1 (pd_op.cholesky_solve, %y): the sides 4 and 1 must be equal: x is f32[1,3], y is f32[4,1]
[exit 1]

=== the rank of a hermitian matrix that is not square
%x = data(name = "x", shape = [4, 3], dtype = float32, place = anywhere)
%y = matrix_rank(%x, tol = 0.0, hermitian = true) : i64[]
fetch(%y, name = "y", col = 0)
$ pirkit convert in.pir out.onnx
pirkit: error: in.pir: line 3, column 1 (pd_op.matrix_rank, %y): a hermitian matrix must be square
[exit 1]

=== a norm with a scale of another size
%x = data(name = "x", shape = [2, 4], dtype = float32, place = anywhere)
%w = data(name = "w", shape = [33], dtype = float32, place = anywhere)
%y, %r = rms_norm(%x, %w, normalized_shape = [4]) : f32[2,4], f32[2]
fetch(%y, name = "y", col = 0)
$ pirkit convert in.pir out.onnx
pirkit: error: in.pir: line 4, column 1 (pd_op.rms_norm, %y): normalised sizes 4 and 33 must be equal: x is f32[2,4], scale is f32[33]
[exit 1]

=== images that make no whole clips
%x = data(name = "x", shape = [6, 8, 4, 4], dtype = float32, place = anywhere)
%y = temporal_shift(%x, seg_num = 4)
fetch(%y, name = "y", col = 0)
$ pirkit convert in.pir out.onnx
pirkit: error: in.pir: line 3, column 1 (pd_op.temporal_shift, %y): 6 images are no whole number of clips of 4
[exit 1]

=== a sequence of matrices in a gru
%x = data(name = "x", shape = [5, 9, 9], dtype = float32, place = anywhere)
%w = data(name = "w", shape = [3, 9], dtype = float32, place = anywhere)
%a, %b, %c, %y = gru(%x, _, %w, _)
fetch(%y, name = "y", col = 0)
$ pirkit convert in.pir out.onnx
pirkit: error: in.pir: line 4, column 1 (pd_op.gru, %a): input must have rank 2
[exit 1]

=== a split into fewer parts than it declares
%x = data(name = "x", shape = [6], dtype = bool, place = anywhere)
%axis = full(shape = [1], value = 0.0, dtype = int32)
%parts = split_with_num(%x, %axis, num = 1) : vec<bool[3], bool[3]>
%a, %b = builtin.split(%parts) : bool[3], bool[3]
fetch(%b, name = "b", col = 0)
$ pirkit convert in.pir out.pdmodel --target lite
pirkit: error: in.pir: line 4, column 1 (pd_op.split_with_num, %parts): it gives 1 tensors where 2 are expected
[exit 1]

=== a split into no parts
%x = data(name = "x", shape = [6], dtype = float32, place = anywhere)
%axis = full(shape = [2147483647], value = 0.0, dtype = int32) : i32[1]
%parts = split_with_num(%x, %axis, num = 0) : vec<bool[3], bool[3]>
%a, %b = builtin.split(%parts) : bool[3], bool[3]
fetch(%b, name = "b", col = 0)
$ pirkit convert in.pir out.onnx --target openvino
pirkit: error: in.pir: line 4, column 1 (pd_op.split_with_num, %parts): it gives 0 tensors where 2 are expected
[exit 1]

=== more scores than boxes
%boxes = data(name = "boxes", shape = [-1, 3, 4], dtype = float32, place = anywhere)
%scores = data(name = "scores", shape = [-1, 3, 12], dtype = float32, place = anywhere)
%y, %index, %counts = multiclass_nms3(%boxes, %scores, _, score_threshold = 0.1, nms_top_k = 4, keep_top_k = 4) : f32[?,6], i32[?,1], i32[?]
fetch(%y, name = "y", col = 0)
$ pirkit convert in.pir out.pdmodel --target openvino
pirkit: error: in.pir: line 4, column 1 (pd_op.multiclass_nms3, %y): numbers of boxes and of scores 3 and 12 must be equal: bboxes is f32[s0,3,4], scores is f32[s1,3,12]
[exit 1]

=== a layer that declares a huge number of channels
%x = data(name = "x", shape = [1, 2, 1, 1], dtype = float32, place = anywhere)
%filter = builtin.parameter(parameter_name = "filter") : f32[2,2,1,1]
%layer = conv2d(%x, %filter) : f32[1,2000000000000,1,1]
%y = add(%layer, %layer) : f32[1,2000000000000,1,1]
fetch(%y, name = "y", col = 0)
--- in.pdiparams
filter f32[2,2,1,1] 1
$ pirkit convert in.pir out.onnx
wrote out.onnx
