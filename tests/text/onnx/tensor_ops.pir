=== cross whose first axis of size 3 is not known
%a = data(name = "a", shape = [-1, 3], dtype = float32, place = anywhere)
%x = cross(%a, %a)
fetch(%x, name = "x", col = 0)
$ pirkit check in.pir --target onnx
pirkit: error: in.pir: cannot export to ONNX: pd_op.cross (1 op, at line 3, column 1, %x): which axis is the first of size 3 is known only at run time
[exit 1]

=== the bits of integers need opset 18
%a = data(name = "a", shape = [2], dtype = int32, place = anywhere)
%x = bitwise_xor(%a, %a)
fetch(%x, name = "x", col = 0)
$ pirkit convert in.pir out.onnx --opset 11
pirkit: error: in.pir: cannot export to ONNX opset 11: pd_op.bitwise_xor (1 op, at line 3, column 1, %x): BitwiseXor needs opset 18
The lowest opset that can is 18.
[exit 1]

=== random ops have no kernel after opset 21
%p = data(name = "p", shape = [4], dtype = float32, place = anywhere)
%x = bernoulli(%p)
fetch(%x, name = "x", col = 0)
$ pirkit convert in.pir out.onnx --opset 22
pirkit: error: in.pir: cannot export to ONNX opset 22: pd_op.bernoulli (1 op, at line 3, column 1, %x): it needs pd_op.uniform, and ONNX Runtime has no RandomUniformLike after opset 21
[exit 1]
