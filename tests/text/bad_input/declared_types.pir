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
