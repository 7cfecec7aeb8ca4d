=== an unchanged value is dropped, and what cannot fail is hoisted
%x = data(name = "x", shape = [-1], dtype = float32, place = anywhere)
%y = data(name = "y", shape = [-1], dtype = float32, place = anywhere)
%index = data(name = "index", shape = [1], dtype = int64, place = anywhere)
%c = data(name = "c", shape = [], dtype = bool, place = anywhere)
%start = relu(%x)
%go = logical_not(%c)
%sum, %same = while(%go, %start, %y) : f32[?], f32[?] {
  ^(%p: f32[?], %q: f32[?])
  %hoisted = tanh(%q)
  %may_not_broadcast = add(%hoisted, %x)
  %may_be_outside = gather(%x, %index)
  %random = bernoulli(%x)
  %parts = builtin.combine(%p, %may_not_broadcast, %may_be_outside, %random)
  %next = concat(%parts)
  %again = any(%c)
  cf.yield(%again, %next, %q)
}
%z = sin(%same)
fetch(%sum, name = "sum", col = 0)
fetch(%z, name = "z", col = 1)
$ transform --passes loops
%x = data(name = "x", shape = [-1], dtype = float32, place = anywhere) : f32[?]
%y = data(name = "y", shape = [-1], dtype = float32, place = anywhere) : f32[?]
%index = data(name = "index", shape = [1], dtype = int64, place = anywhere) : i64[1]
%c = data(name = "c", shape = [], dtype = bool, place = anywhere) : bool[]
%start = relu(%x) : f32[?]
%go = logical_not(%c) : bool[]
%hoisted = tanh(%y) : f32[?]
%full_0 = full(shape = [1], value = 0.0, dtype = int32, place = cpu) : i32[1]
%full_1 = full(shape = [1], value = 0.0, dtype = int32, place = cpu) : i32[1]
%sum = while(%go, %start) : f32[?] {
  ^(%p: f32[?])
  %may_not_broadcast = add(%hoisted, %x) : f32[?]
  %may_be_outside = gather(%x, %index, %full_0) : f32[1]
  %random = bernoulli(%x) : f32[?]
  %parts = builtin.combine(%p, %may_not_broadcast, %may_be_outside, %random) : vec<f32[?], f32[?], f32[1], f32[?]>
  %next = concat(%parts, %full_1) : f32[?]
  %again = any(%c, axis = [], keepdim = false) : bool[]
  cf.yield(%again, %next)
}
%z = sin(%y) : f32[?]
%fetch_0 = fetch(%sum, name = "sum", col = 0) : f32[?]
%fetch_1 = fetch(%z, name = "z", col = 1) : f32[?]

=== what the body overwrites is made anew in each iteration
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%c = data(name = "c", shape = [], dtype = bool, place = anywhere)
%start = relu(%x)
%go = logical_not(%c)
%sum = while(%go, %start) : f32[2] {
  ^(%p: f32[2])
  %fresh = tanh(%x)
  %next = add_(%fresh, %p)
  %again = any(%c)
  cf.yield(%again, %next)
}
fetch(%sum, name = "sum", col = 0)
$ transform --passes loops
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere) : f32[2]
%c = data(name = "c", shape = [], dtype = bool, place = anywhere) : bool[]
%start = relu(%x) : f32[2]
%go = logical_not(%c) : bool[]
%sum = while(%go, %start) : f32[2] {
  ^(%p: f32[2])
  %fresh = tanh(%x) : f32[2]
  %next = add_(%fresh, %p) : f32[2]
  %again = any(%c, axis = [], keepdim = false) : bool[]
  cf.yield(%again, %next)
}
%fetch_0 = fetch(%sum, name = "sum", col = 0) : f32[2]
