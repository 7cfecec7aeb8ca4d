=== sizes from a negative axis on
%x = data(name="x", shape=[2,3,4], dtype=float32, place=anywhere)
%v = custom_op.tail(%x)
%f = fetch(%v, name="y", col=0)
--- r.ops
op custom_op.tail(x) -> (out)
  shape [x[-2:]] as x
$ transform --records r.ops
%x = data(name = "x", shape = [2, 3, 4], dtype = float32, place = anywhere) : f32[2,3,4]
%y = custom_op.tail(%x) : f32[3,4]
%f = fetch(%y, name = "y", col = 0) : f32[3,4]

=== a rule with too few arguments for what it computes
%x = full(shape=[1], value=7, dtype=int64)
%v = custom_op.twice(%x)
%f = fetch(%v, name="y", col=0)
--- r.ops
op custom_op.twice(x) -> (out)
  shape same(x) computing add
$ transform --records r.ops --passes simplify
pirkit: error: r.ops: line 2, column 27: "add" needs a rule with 2 arguments
[exit 1]

=== a kernel that reads more operands than the op has folds nothing
%x = full(shape=[1], value=7, dtype=int64)
%v = custom_op.sum(%x)
%f = fetch(%v, name="y", col=0)
--- r.ops
op custom_op.sum(x) -> (out)
  shape same(x)
  fold add
$ transform --records r.ops --passes simplify
%x = full(shape = [1], value = 7.0, dtype = int64, place = cpu) : i64[1]
%y = custom_op.sum(%x) : i64[1]
%f = fetch(%y, name = "y", col = 0) : i64[1]
