=== equal ops merge, whatever the order of commuting operands
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%y = data(name = "y", shape = [2], dtype = float32, place = anywhere)
%a = add(%x, %y)
%b = add(%y, %x)
%c = subtract(%a, %y)
%d = subtract(%y, %b)
%e = multiply(%c, %d)
fetch(%e, name = "e", col = 0)
$ transform --passes cse
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere) : f32[2]
%y = data(name = "y", shape = [2], dtype = float32, place = anywhere) : f32[2]
%a = add(%x, %y) : f32[2]
%c = subtract(%a, %y) : f32[2]
%d = subtract(%y, %a) : f32[2]
%e = multiply(%c, %d) : f32[2]
%fetch_0 = fetch(%e, name = "e", col = 0) : f32[2]

=== random ops and overwritten values stay apart
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%a = bernoulli(%x)
%b = bernoulli(%x)
%c = tanh(%x)
%d = tanh(%x)
%before = sin(%c)
%written = relu_(%c)
%after = sin(%c)
fetch(%a, name = "a", col = 0)
fetch(%b, name = "b", col = 1)
fetch(%d, name = "d", col = 2)
fetch(%before, name = "before", col = 3)
fetch(%after, name = "after", col = 4)
$ transform --passes cse
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere) : f32[2]
%a = bernoulli(%x) : f32[2]
%b = bernoulli(%x) : f32[2]
%c = tanh(%x) : f32[2]
%d = tanh(%x) : f32[2]
%before = sin(%c) : f32[2]
%written = relu_(%c) : f32[2]
%after = sin(%c) : f32[2]
%fetch_0 = fetch(%a, name = "a", col = 0) : f32[2]
%fetch_1 = fetch(%b, name = "b", col = 1) : f32[2]
%fetch_2 = fetch(%d, name = "d", col = 2) : f32[2]
%fetch_3 = fetch(%before, name = "before", col = 3) : f32[2]
%fetch_4 = fetch(%after, name = "after", col = 4) : f32[2]

=== a region sees what is around it; siblings share only constants
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%c = data(name = "c", shape = [], dtype = bool, place = anywhere)
%outer = tanh(%x)
%y = if(%c) : f32[2] {
  %a = tanh(%x)
  %b = scale(%a, scale = 3.0)
  cf.yield(%b)
} {
  %d = scale(%outer, scale = 3.0)
  cf.yield(%d)
}
fetch(%y, name = "y", col = 0)
$ transform --passes cse
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere) : f32[2]
%c = data(name = "c", shape = [], dtype = bool, place = anywhere) : bool[]
%outer = tanh(%x) : f32[2]
%full_0 = full(shape = [1], value = 3.0, dtype = float32, place = cpu) : f32[1]
%y = if(%c) : f32[2] {
  %b = scale(%outer, %full_0, bias = 0.0, bias_after_scale = true) : f32[2]
  cf.yield(%b)
} {
  %d = scale(%outer, %full_0, bias = 0.0, bias_after_scale = true) : f32[2]
  cf.yield(%d)
}
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[2]

=== what Paddle needs apart is copied: initial values, yielded values and outputs
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%c = data(name = "c", shape = [], dtype = bool, place = anywhere)
%a = tanh(%x)
%b = tanh(%x)
%go = logical_not(%c)
%y, %z = while(%go, %a, %b) : f32[2], f32[2] {
  ^(%p: f32[2], %q: f32[2])
  %s = add(%p, %q)
  %t = add(%q, %p)
  %again = logical_not(%c)
  cf.yield(%again, %s, %t)
}
%first = sin(%y)
%second = sin(%y)
fetch(%first, name = "first", col = 0)
fetch(%second, name = "second", col = 1)
fetch(%z, name = "z", col = 2)
$ transform --passes cse
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere) : f32[2]
%c = data(name = "c", shape = [], dtype = bool, place = anywhere) : bool[]
%a = tanh(%x) : f32[2]
%go = logical_not(%c) : bool[]
%assign_0 = assign(%go) : bool[]
%assign_1 = assign(%a) : f32[2]
%assign_2 = assign(%a) : f32[2]
%y, %z = while(%assign_0, %assign_1, %assign_2) : f32[2], f32[2] {
  ^(%p: f32[2], %q: f32[2])
  %s = add(%p, %q) : f32[2]
  %assign_3 = assign(%go) : bool[]
  %assign_4 = assign(%s) : f32[2]
  cf.yield(%assign_3, %s, %assign_4)
}
%first = sin(%y) : f32[2]
%fetch_0 = fetch(%first, name = "first", col = 0) : f32[2]
%second = assign(%first) : f32[2]
%fetch_1 = fetch(%second, name = "second", col = 1) : f32[2]
%fetch_2 = fetch(%z, name = "z", col = 2) : f32[2]
