=== a branch that yields nothing for a result
%c = data(name = "c", shape = [1], dtype = bool, place = anywhere)
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%y = if(%c) : f32[2] {
  cf.yield(_)
} {
  cf.yield(%x)
}
fetch(%y, name = "y", col = 0)
$ pirkit check in.pir --target paddle-2.6
pirkit: error: in.pir: cannot write a .pdmodel for Paddle 2.6: cf.yield (1 op, at line 5, column 3): it leaves a value out
[exit 1]

=== a loop that yields nothing for a value
%c = data(name = "c", shape = [1], dtype = bool, place = anywhere)
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%y = while(%c, %x) : f32[2] {
  ^(%each: f32[2])
  cf.yield(%c, _)
}
fetch(%y, name = "y", col = 0)
$ pirkit check in.pir --target onnx
pirkit: error: in.pir: cannot export to ONNX: pd_op.while (1 op, at line 4, column 1, %y): its body leaves a value out
[exit 1]

=== an in-place op whose result has no type
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%y = exp(%x)
%unread = relu_(%y) : null
%z = sin(%y)
fetch(%z, name = "z", col = 0)
$ transform --passes functional
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere) : f32[2]
%y = exp(%x) : f32[2]
%unread = relu(%y) : f32[2]
%z = sin(%unread) : f32[2]
%fetch_0 = fetch(%z, name = "z", col = 0) : f32[2]

=== a list of sizes with a gap
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%gap = builtin.combine(_) : vec<i64[1]>
%y = roll(%x, %gap, axis = [0]) : f32[2]
fetch(%y, name = "y", col = 0)
$ pirkit convert in.pir out.pdmodel --target lite
pirkit: error: in.pir: line 4, column 1 (pd_op.roll, %y): a vector leaves an element out
[exit 1]
