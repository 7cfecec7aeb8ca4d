=== sizes from a negative axis on
%x = data(name="x", shape=[2,3,4], dtype=float32, place=anywhere)
%v = custom_op.tail(%x)
%f = fetch(%v, name="y", col=0)
--- r.ops
op custom_op.tail(x) -> (out)
  shape [x[-2:]] as x
$ transform --records r.ops

=== a rule with too few arguments for what it computes
%x = full(shape=[1], value=7, dtype=int64)
%v = custom_op.twice(%x)
%f = fetch(%v, name="y", col=0)
--- r.ops
op custom_op.twice(x) -> (out)
  shape same(x) computing add
$ transform --records r.ops --passes simplify

=== a kernel that reads more operands than the op has folds nothing
%x = full(shape=[1], value=7, dtype=int64)
%v = custom_op.sum(%x)
%f = fetch(%v, name="y", col=0)
--- r.ops
op custom_op.sum(x) -> (out)
  shape same(x)
  fold add
$ transform --records r.ops --passes simplify
