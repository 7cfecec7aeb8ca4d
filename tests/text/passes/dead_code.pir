=== unused ops and weights go, and inputs stay
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%idle = data(name = "idle", shape = [2], dtype = float32, place = anywhere)
%kept = builtin.parameter(parameter_name = "kept") : f32[2]
%lost = builtin.parameter(parameter_name = "lost") : f32[2]
%unused = add(%idle, %lost)
%noise = bernoulli(%x)
%y = add(%x, %kept)
fetch(%y, name = "y", col = 0)
--- in.pdiparams
kept f32[2] 1
lost f32[2] 2
$ transform --passes dce
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere) : f32[2]
%idle = data(name = "idle", shape = [2], dtype = float32, place = anywhere) : f32[2]
%kept = builtin.parameter(parameter_name = "kept") : f32[2]
%y = add(%x, %kept) : f32[2]
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[2]
$ weights out.pdiparams
f32[2] 1 1

=== a loop value that feeds only itself goes, and so does an unused branch result
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%c = data(name = "c", shape = [], dtype = bool, place = anywhere)
%a = relu(%x)
%b = tanh(%x)
%go = logical_not(%c)
%y, %z = while(%go, %a, %b) : f32[2], f32[2] {
  ^(%p: f32[2], %q: f32[2])
  %r, %s = if(%c) : f32[2], f32[2] {
    %t = sin(%p)
    %u = sin(%q)
    cf.yield(%t, %u)
  } {
    %v = cos(%p)
    cf.yield(%v, %q)
  }
  %again = any(%c)
  cf.yield(%again, %r, %s)
}
fetch(%y, name = "y", col = 0)
$ transform --passes dce
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere) : f32[2]
%c = data(name = "c", shape = [], dtype = bool, place = anywhere) : bool[]
%a = relu(%x) : f32[2]
%go = logical_not(%c) : bool[]
%y = while(%go, %a) : f32[2] {
  ^(%p: f32[2])
  %r = if(%c) : f32[2] {
    %t = sin(%p) : f32[2]
    cf.yield(%t)
  } {
    %v = cos(%p) : f32[2]
    cf.yield(%v)
  }
  %again = any(%c, axis = [], keepdim = false) : bool[]
  cf.yield(%again, %r)
}
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[2]

=== effects stay: an unknown op, a write to a parameter, and a write that is read
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%state = builtin.parameter(parameter_name = "state") : f32[2]
%logged = custom_op.log(%x) : f32[2]
%stored = assign_out_(%x, %state)
%y = tanh(%x)
%seen = relu_(%y)
%scratch = sin(%x)
%unseen = relu_(%scratch)
fetch(%y, name = "y", col = 0)
$ transform --passes dce
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere) : f32[2]
%state = builtin.parameter(parameter_name = "state") : f32[2]
%logged = custom_op.log(%x) : f32[2]
%stored = assign_out_(%x, %state) : f32[2]
%y = tanh(%x) : f32[2]
%seen = relu_(%y) : f32[2]
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[2]
