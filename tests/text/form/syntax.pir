=== numbers take the width that the op declares, unless they state one
%x = data(name = "x", shape = [-1, 4], dtype = float32, place = anywhere) : f32[?,4]
%y = pd_op.leaky_relu(%x, negative_slope = 0.1) : f32[?,4]  # An f64.
%a = full(shape = [], value = 2, dtype = float32, place = cpu) : f32[]
%b = full(shape = [], value = 9007199254740993, dtype = int64, place = cpu) : i64[]
%c = full(shape = [], value = 0.1:f32, dtype = float32, place = cpu) : f32[]
$ transform
%x = data(name = "x", shape = [-1, 4], dtype = float32, place = anywhere) : f32[?,4]
%y = leaky_relu(%x, negative_slope = 0.1) : f32[?,4]
%a = full(shape = [], value = 2.0, dtype = float32, place = cpu) : f32[]
%b = full(shape = [], value = 9007199254740993:i64, dtype = int64, place = cpu) : i64[]
%c = full(shape = [], value = 0.1:f32, dtype = float32, place = cpu) : f32[]
$ pirkit convert in.pir out.json
wrote out.json
$ json out.json
version 4, trainable True
%1 = 1.data(name = "x", shape = [-1, 4], dtype = "float32", place = [0, 0, ""])
%2 = 1.leaky_relu(%1, negative_slope = 0.1:f64)
%3 = 1.full(shape = [], value = 2.0:f64, dtype = "float32", place = [1, 0, ""])
%4 = 1.full(shape = [], value = 9007199254740993:i64, dtype = "int64", place = [1, 0, ""])
%5 = 1.full(shape = [], value = 0.10000000149011612:f32, dtype = "float32", place = [1, 0, ""])

=== the record supplies defaults, omitted operands and constant operands
%x = data(name = "x", shape = [2, 3], dtype = float32, place = anywhere) : f32[2,3]
%y = reshape(%x, shape = [3, -1]) : f32[3,2]
%z = scale(%y, bias = 1) : f32[3,2] (stop_gradient)
%n = layer_norm(%z) : f32[3,2], f32[3], f32[3]
$ transform
%x = data(name = "x", shape = [2, 3], dtype = float32, place = anywhere) : f32[2,3]
%full_int_array_0 = full_int_array(value = [3, -1], dtype = int64, place = cpu) : i64[2]
%y = reshape(%x, %full_int_array_0) : f32[3,2]
%full_0 = full(shape = [1], value = 1.0, dtype = float32, place = cpu) : f32[1]
%z = scale(%y, %full_0, bias = 1.0, bias_after_scale = true) : f32[3,2] (stop_gradient)
%n, %layer_norm_0.1, %layer_norm_0.2 = layer_norm(%z, _, _, epsilon = 1e-05, begin_norm_axis = 1) : f32[3,2], f32[3], f32[3]

=== odd names are quoted, and numbers need not be
%"a/b" = "no dialect"() : f32[]
%0 = custom_op.f(%"a/b", _, "odd key" = "tab\t\xff") : f32[]
pd_op.from_the_future(%0)
$ transform
%"a/b" = "no dialect"() : f32[]
%0 = custom_op.f(%"a/b", _, "odd key" = "tab\t\xff") : f32[]
pd_op.from_the_future(%0)

=== every type
^(%a: bool[], %b: bf16[?,0]<NHWC, lod = [[0, 2], []], offset = 8>, %c: f8e5m2, %d: null)
%e, %f, %g = test.types() : vec<>, vec<c64[1], vec<index>>, array<f32[?]>
%h, %i = test.types() : rows<f32[9,2]>, coo<f32[3,3], [2], i64[2,2], null>
%j, %k, %l, %m = test.types() : csr<f16[3,3], i64[4], i64[2], f16[2]>, stack, inlet, outlet
%n = test.types() : dist<f32[8], tensor_dist<mesh<[2], [0, 1], ["x"]>, [0], [[0, 1]]>, [4]>
$ pirkit convert in.pir out.json
wrote out.json
$ pirkit print out.json
pir 1
^(%arg0: bool[], %arg1: bf16[?,0]<NHWC, lod = [[0, 2], []], offset = 8>, %arg2: f8e5m2, %arg3: null)
%types_0, %types_0.1, %types_0.2 = test.types() : vec<>, vec<c64[1], vec<index>>, array<f32[?]>
%types_1, %types_1.1 = test.types() : rows<f32[9,2]>, coo<f32[3,3], [2], i64[2,2], null>
%types_2, %types_2.1, %types_2.2, %types_2.3 = test.types() : csr<f16[3,3], i64[4], i64[2], f16[2]>, stack, inlet, outlet
%types_3 = test.types() : dist<f32[8], tensor_dist<mesh<[2], [0, 1], ["x"]>, [0], [[0, 1]]>, [4]>

=== every attribute
test.numbers(a = 1, b = 5000000000, c = 3:index, d = 1.5, e = -0.0:f64, f = [nan, inf, -inf:f64])
test.lists(a = [], b = [[1], "s", null], c = i64[1, 2], d = f64[0.1], e = ints[1, -1])
test.words(a = true, b = bfloat16, c = layout<NDHWC>, d = cpu, e = place<9, 1, "npu">)
test.rare(a = c64<1, -2>, b = c128<0.1, 0>, c = tensor_name<"w">, d = type<f32[2]>)
test.rare(a = scalar<int64, 7:i64>, b = op_dist<mesh<[1], [0], ["x"]>, [null], [], -1>)
$ pirkit convert in.pir out.json
wrote out.json
$ pirkit print out.json
pir 1
test.numbers(a = 1, b = 5000000000:i64, c = 3:index, d = 1.5, e = -0.0:f64, f = [nan, inf, -inf:f64])
test.lists(a = [], b = [[1], "s", null], c = i64[1, 2], d = f64[0.1], e = ints[1, -1])
test.words(a = true, b = bfloat16, c = layout<NDHWC>, d = cpu, e = place<9, 1, "npu">)
test.rare(a = c64<1.0, -2.0>, b = c128<0.1, 0.0>, c = tensor_name<"w">, d = type<f32[2]>)
test.rare(a = scalar<int64, 7:i64>, b = op_dist<mesh<[1], [0], ["x"]>, [null], [], -1>)

=== regions, blocks and arguments
^(%x: f32[2], gain = %g: f32[2])
%a, %b = test.regions(%x) : f32[2], f32[2] (stop_gradient = [true, false], !persistable) {
  ^(%t: f32[2])
  test.use(%t, %g)
  ^()
  test.use(%x)
} {
  %t = test.name_is_free_again() : f32[2]
} {} { ^none }
$ pirkit convert in.pir out.json
wrote out.json
$ pirkit print out.json
pir 1
^(%arg0: f32[2], gain = %gain: f32[2])
%regions_0, %regions_0.1 = test.regions(%arg0) : f32[2], f32[2] (stop_gradient = [true, false], !persistable) {
  ^(%regions_0.arg0: f32[2])
  test.use(%regions_0.arg0, %gain)
  ^()
  test.use(%arg0)
} {
  %name_is_free_again_0 = test.name_is_free_again() : f32[2]
} {
} {
  ^none
}

=== the header keeps what JSON needs
pir 1, json_version = 2, trainable = false
%x = data(name = "x", shape = [], dtype = bool, place = anywhere) : bool[]
$ pirkit convert in.pir out.json
wrote out.json
$ pirkit print out.json
pir 1, json_version = 2, trainable = false
%x = data(name = "x", shape = [], dtype = bool, place = anywhere) : bool[]

=== weights lie beside the text
%w = builtin.parameter(parameter_name = "w") : f32[2,2]
%b = builtin.parameter(parameter_name = "b") : i64[200] (!persistable)
%a = builtin.parameter(parameter_name = "a") : i64[3]
--- in.pdiparams
w f32[2,2] 1 2 3 4.5
a i64[3] -7
$ transform
%w = builtin.parameter(parameter_name = "w") : f32[2,2]
%b = builtin.parameter(parameter_name = "b") : i64[200] (!persistable)
%a = builtin.parameter(parameter_name = "a") : i64[3]
$ weights out.pdiparams
i64[3] -7 -7 -7
f32[2,2] 1 2 3 4.5
