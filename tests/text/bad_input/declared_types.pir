=== a new shape that makes a condition several bools
%x = data(name = "x", shape = [1], dtype = float32, place = anywhere)
%c = greater_than(%x, %x)
%y = if(%c) : f32[1] {
  cf.yield(%x)
} {
  cf.yield(%x)
}
fetch(%y, name = "y", col = 0)
$ pirkit convert in.pir out.json --shape x=3
pirkit: error: in.pir: the model cannot take [3] for "x", which was [1]: line 4, column 1 (pd_op.if, %y): the condition must be one bool, found bool[3]
[exit 1]

=== a decomposition that contradicts a declared type is not written
%x = data(name = "x", shape = [1, 1], dtype = float64, place = anywhere)
%y = linear_v2(%x, %x, %x, transpose_weight = false) : f32[1,1]
%list = builtin.combine(%y) : vec<f32[1,1]>
%sum = add_n(%list) : f32[1,1]
fetch(%sum, name = "sum", col = 0)
$ pirkit convert in.pir out.json --target paddle-3.0
pirkit: error: in.pir: line 4, column 1 (builtin.combine, %list): element 0 is f64[1,1], but f32[1,1] in the vector
[exit 1]

=== a complex tensor that is declared real, in a list
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%zero = full(shape = [1], value = 0.0, dtype = float32)
%two = full(shape = [1], value = 2.0, dtype = float32)
%z = arange(%zero, %two, %two, dtype = complex64) : f32[?]
%list = builtin.combine(%z, %x) : vec<f32[?], f32[?]>
%grids = meshgrid(%list) : vec<f32[?,?], f32[?,?]>
%a, %b = builtin.split(%grids) : f32[?,?], f32[?,?]
fetch(%a, name = "a", col = 0)
$ pirkit convert in.pir out.onnx
pirkit: error: in.pir: cannot export to ONNX:
  pd_op.arange (1 op, at line 5, column 1, %z): it has no ONNX form for complex numbers
  pd_op.fetch (1 op, at line 9, column 1, %fetch_0): it has no ONNX form for complex numbers
A record can write an op in other ops: give --records a file that extends it with a formula.
[exit 1]

=== a squeeze of dynamic axes whose declared rank is too high
%x = data(name = "x", shape = [-1], dtype = float32, place = anywhere)
%axes = full_int_array(value = [0], dtype = int64)
%y = squeeze(%x, %axes) : f32[?,32]
%z = solve(%y, %y) : f32[?,32]
fetch(%z, name = "z", col = 0)
$ pirkit convert in.pir out.onnx --opset 12
pirkit: error: in.pir: cannot export to ONNX opset 12: pd_op.solve (1 op, at line 5, column 1, %z): it needs a tensor that has an axis
The part before that can be exported with --outputs y
[exit 1]

=== a gradient op that cannot be decomposed, after a condition that is declared wrongly
%x = data(name = "x", shape = [], dtype = float32, place = anywhere)
%w = data(name = "w", shape = [3, 3], dtype = float32, place = anywhere)
%zeros = full(shape = [2], value = 0.0, dtype = float32) : f32[]
%c = greater_than(%x, %zeros) : bool[]
%y = if(%c) : f32[] {
  cf.yield(%x)
} {
  cf.yield(%x)
}
%dx, %dw = matmul_grad(%x, %w, %x, transpose_x = false, transpose_y = false) : f32[], f32[3,3]
%ds = sin_grad(%x, %dx) : f32[]
fetch(%ds, name = "ds", col = 0)
$ pirkit convert in.pir out.json --target paddle-3.1
pirkit: error: in.pir: line 4, column 1 (pd_op.full, %zeros): result 0 is declared f32[], but it is f32[2]
[exit 1]
