=== arithmetic that needs 64 bits is refused for OpenVINO, unless 32 are accepted
%ids = data(name = "ids", shape = [2], dtype = int64, place = anywhere)
%seconds = data(name = "seconds", shape = [2], dtype = float64, place = anywhere)
%squares = multiply(%ids, %ids)
%later = add(%seconds, %seconds)
fetch(%squares, name = "squares", col = 0)
fetch(%later, name = "later", col = 1)
$ pirkit check in.pir --target openvino
pirkit: error: in.pir: cannot write a .pdmodel for OpenVINO:
  pd_op.add (1 op, at line 5, column 1, %later): it computes in float64, and OpenVINO in float32
  pd_op.multiply (1 op, at line 4, column 1, %squares): its int64 values need not fit in 32 bits, in which OpenVINO computes
If 32 bits are enough for your values, give --narrow.
[exit 1]
$ pirkit check in.pir --target openvino --narrow
in.pir: ok for openvino

=== sizes and indices fit
%table = data(name = "table", shape = [-1, 3], dtype = float32, place = anywhere)
%ids = data(name = "ids", shape = [2], dtype = int64, place = anywhere)
%doubled = add(%ids, %ids)
%rows = gather(%table, %doubled, axis = 0)
%sizes = shape64(%table)
%areas = multiply(%sizes, %sizes)
fetch(%rows, name = "rows", col = 0)
fetch(%areas, name = "areas", col = 1)
$ pirkit check in.pir --target openvino
in.pir: ok for openvino

=== integers are reduced in float32
%counts = data(name = "counts", shape = [4], dtype = int32, place = anywhere)
%most = max(%counts, axis = [0])
fetch(%most, name = "most", col = 0)
$ pirkit check in.pir --target openvino
pirkit: error: in.pir: cannot write a .pdmodel for OpenVINO: pd_op.max (1 op, at line 3, column 1, %most): its integers may pass 2^24, and OpenVINO reduces them in float32
If 32 bits are enough for your values, give --narrow.
[exit 1]
