=== later reads see the write, through a vector too, but not through a reshape
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%a = tanh(%x)
%copy = reshape(%a, shape = [1, 2])
%both = builtin.combine(%a, %x)
%alias = share_data(%a)
%b = relu_(%alias)
%c = assign_out_(%x, %b)
%d = sin_(%a)
%y = concat(%both)
fetch(%y, name = "y", col = 0)
fetch(%copy, name = "copy", col = 1)
$ transform --passes functional,dce
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere) : f32[2]
%a = tanh(%x) : f32[2]
%full_int_array_0 = full_int_array(value = [1, 2], dtype = int64, place = cpu) : i64[2]
%copy = reshape(%a, %full_int_array_0) : f32[1,2]
%c = assign(%x) : f32[2]
%d = sin(%c) : f32[2]
%full_0 = full(shape = [1], value = 0.0, dtype = int32, place = cpu) : i32[1]
%combine_0 = builtin.combine(%d, %x) : vec<f32[2], f32[2]>
%y = concat(%combine_0, %full_0) : f32[4]
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[4]
%fetch_1 = fetch(%copy, name = "copy", col = 1) : f32[1,2]

=== an outer value that a region overwrites is carried and yielded
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%n = data(name = "n", shape = [], dtype = int64, place = anywhere)
%sum = tanh(%x)
%i = full(shape = [], value = 0, dtype = int64)
%go = less_than(%i, %n)
while(%go) {
  %odd = equal(%i, %n)
  if(%odd) {
    %more = add_(%sum, %x)
    cf.yield()
  } {
  }
  %j = increment_(%i, value = 1.0)
  %next = less_than(%i, %n)
  %set = assign_out_(%next, %go)
  cf.yield(%go)
}
fetch(%sum, name = "sum", col = 0)
$ transform --passes functional,dce
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere) : f32[2]
%n = data(name = "n", shape = [], dtype = int64, place = anywhere) : i64[]
%sum@1 = tanh(%x) : f32[2]
%i = full(shape = [], value = 0.0, dtype = int64, place = cpu) : i64[]
%go = less_than(%i, %n) : bool[]
%assign_0 = assign(%i) : i64[]
%sum, %while_0.1 = while(%go, %sum@1, %assign_0) : f32[2], i64[] {
  ^(%while_0.arg0: f32[2], %while_0.arg1: i64[])
  %odd = equal(%while_0.arg1, %n) : bool[]
  %if_0 = if(%odd) : f32[2] {
    %more = add(%while_0.arg0, %x) : f32[2]
    cf.yield(%more)
  } {
    %assign_1 = assign(%while_0.arg0) : f32[2]
    cf.yield(%assign_1)
  }
  %j = increment(%while_0.arg1, value = 1.0) : i64[]
  %next = less_than(%j, %n) : bool[]
  %set = assign(%next) : bool[]
  cf.yield(%set, %if_0, %j)
}
%fetch_0 = fetch(%sum, name = "sum", col = 0) : f32[2]

=== a loop that overwrites its argument overwrites the initial value
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%c = data(name = "c", shape = [], dtype = bool, place = anywhere)
%a = tanh(%x)
%go = logical_not(%c)
%y = while(%go, %a) : f32[2] {
  ^(%p: f32[2])
  %q = sin_(%p)
  %again = any(%c)
  cf.yield(%again, %p)
}
%z = cos(%a)
fetch(%z, name = "z", col = 0)
$ transform --passes functional
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere) : f32[2]
%c = data(name = "c", shape = [], dtype = bool, place = anywhere) : bool[]
%a = tanh(%x) : f32[2]
%go = logical_not(%c) : bool[]
%y = while(%go, %a) : f32[2] {
  ^(%p: f32[2])
  %q = sin(%p) : f32[2]
  %again = any(%c, axis = [], keepdim = false) : bool[]
  cf.yield(%again, %q)
}
%z = cos(%y) : f32[2]
%fetch_0 = fetch(%z, name = "z", col = 0) : f32[2]

=== a tensor array is written once and then read under its new name
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%c = data(name = "c", shape = [], dtype = bool, place = anywhere)
%list = create_array(dtype = float32) : array<f32[2]>
%zero = array_length(%list)
%one = array_write_(%list, %x, %zero)
if(%c) {
  %end = array_length(%list)
  %two = array_write_(%list, %x, %end)
  cf.yield()
} {
  cf.yield()
}
%rest, %last = array_pop(%list, index = -1)
%size = array_length(%list)
fetch(%last, name = "last", col = 0)
fetch(%size, name = "size", col = 1)
$ transform --passes functional
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere) : f32[2]
%c = data(name = "c", shape = [], dtype = bool, place = anywhere) : bool[]
%list = create_array(dtype = float32) : array<f32[2]>
%zero = array_length(%list) : i64[1]
%one = array_write_(%list, %x, %zero) : array<f32[2]>
%if_0 = if(%c) : array<f32[2]> {
  %end = array_length(%one) : i64[1]
  %two = array_write_(%one, %x, %end) : array<f32[2]>
  cf.yield(%two)
} {
  cf.yield(%one)
}
%rest, %last = array_pop(%if_0, index = -1) : array<f32[2]>, f32[2]
%size = array_length(%rest) : i64[1]
%fetch_0 = fetch(%last, name = "last", col = 0) : f32[2]
%fetch_1 = fetch(%size, name = "size", col = 1) : i64[1]

=== a write to a parameter stays
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%total = builtin.parameter(parameter_name = "total") : f32[2]
%new = add_(%total, %x)
%y = tanh(%total)
fetch(%y, name = "y", col = 0)
$ transform --optimize
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere) : f32[2]
%total = builtin.parameter(parameter_name = "total") : f32[2]
%new = add_(%total, %x) : f32[2]
%y = tanh(%total) : f32[2]
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[2]

=== so does a write whose readers depend on the branch taken
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%c = data(name = "c", shape = [], dtype = bool, place = anywhere)
%a = tanh(%x)
%either = if(%c) : f32[2] {
  cf.yield(%a)
} {
  %b = sin(%x)
  cf.yield(%b)
}
%written = relu_(%either)
%y = cos(%a)
fetch(%y, name = "y", col = 0)
$ transform --optimize
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere) : f32[2]
%c = data(name = "c", shape = [], dtype = bool, place = anywhere) : bool[]
%a = tanh(%x) : f32[2]
%either = if(%c) : f32[2] {
  cf.yield(%a)
} {
  %b = sin(%x) : f32[2]
  cf.yield(%b)
}
%written = relu_(%either) : f32[2]
%y = cos(%a) : f32[2]
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[2]
