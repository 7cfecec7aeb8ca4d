=== cross whose first axis of size 3 is not known
%a = data(name = "a", shape = [-1, 3], dtype = float32, place = anywhere)
%x = cross(%a, %a)
fetch(%x, name = "x", col = 0)
$ pirkit check in.pir --target onnx
pirkit: error: in.pir: cannot export to ONNX: pd_op.cross (1 op, at line 3, column 1, %x): which axis is the first of size 3 is known only at run time
[exit 1]

=== squeeze with axes from an input needs opset 13
%a = data(name = "a", shape = [1, 1], dtype = float32, place = anywhere)
%axes = data(name = "axes", shape = [1], dtype = int64, place = anywhere)
%x = squeeze(%a, %axes) : f32[1]
fetch(%x, name = "x", col = 0)
$ pirkit convert in.pir out.onnx --opset 11
pirkit: error: in.pir: cannot export to ONNX opset 11: pd_op.squeeze (1 op, at line 4, column 1, %x): an axis that is known only at run time needs opset 13
The lowest opset that can is 13.
[exit 1]

=== random ops have no kernel after opset 21
%p = data(name = "p", shape = [4], dtype = float32, place = anywhere)
%x = bernoulli(%p)
fetch(%x, name = "x", col = 0)
$ pirkit convert in.pir out.onnx --opset 22
pirkit: error: in.pir: cannot export to ONNX opset 22: pd_op.bernoulli (1 op, at line 3, column 1, %x): ONNX Runtime has no RandomUniformLike after opset 21
[exit 1]
