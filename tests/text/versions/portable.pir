=== ops that Paddle patches are written in their oldest form
pir 1, json_version = 0
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%y = leaky_relu(%x, negative_slope = 0.5)
$ pirkit convert in.pir out.json
$ json out.json

=== ops that it does not patch are rewritten
pir 1, json_version = 0
%x = data(name = "x", shape = [4], dtype = float32, place = anywhere)
%t = tanh(%x)
%l = leaky_relu_(%t, negative_slope = 0.5)
%y = kthvalue(%l, k = 2)
fetch(%y, name = "y", col = 0)
$ pirkit convert in.pir out.json
$ json out.json

=== a gradient that it does not patch leaves only the newest release
pir 1, json_version = 0
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%y = leaky_relu_grad(%x, %x, negative_slope = 0.5) : f32[2]
$ pirkit convert in.pir out.json
$ json out.json

=== so does a value that the oldest form cannot hold
pir 1, json_version = 0
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%y = leaky_relu(%x, negative_slope = 1e300)
$ pirkit convert in.pir out.json
$ json out.json
