=== a name in advice stays one word for the shell, and one line in an error
%a = data(name = "a", shape = [3], dtype = float32, place = anywhere)
%"it's $(x)" = relu(%a)
%"two\nlines" = poisson(%"it's $(x)") : f32[3]
%y = relu(%"two\nlines")
fetch(%y, name = "y", col = 0)
$ pirkit check in.pir --target onnx
pirkit: error: in.pir: cannot export to ONNX: pd_op.poisson (1 op, at line 4, column 1, %two\x0alines): it has no ONNX form
The part before that can be exported with --outputs 'it'\''s $(x)'
A record can write an op in other ops: give --records a file that extends it with a formula.
[exit 1]

=== suppression of what is neither rectangle nor polygon is refused
%boxes = data(name = "boxes", shape = [1, 5, 5], dtype = float32, place = anywhere)
%scores = data(name = "scores", shape = [1, 2, 5], dtype = float32, place = anywhere)
%y, %index, %count = multiclass_nms3(%boxes, %scores, _, score_threshold = 0.3, nms_top_k = 5, keep_top_k = 4, normalized = false)
fetch(%y, name = "y", col = 0)
$ pirkit check in.pir --target onnx
pirkit: error: in.pir: cannot export to ONNX: pd_op.multiclass_nms3 (1 op, at line 4, column 1, %y): it needs pirkit.suppress, and boxes have 5 coordinates, and only rectangles are supported
[exit 1]
