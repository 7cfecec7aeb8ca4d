=== an undefined value
%y = relu(%x) : f32[]
$ transform
pirkit: error: in.pir: line 2, column 11: undefined value %x
[exit 1]

=== a value defined twice
%x = test.a() : f32[]
%x = test.b() : f32[]
$ transform
pirkit: error: in.pir: line 3, column 1: value %x is defined twice
[exit 1]

=== a value out of scope
test.outer() {
  %x = test.a() : f32[]
}
test.use(%x)
$ transform
pirkit: error: in.pir: line 5, column 10: undefined value %x
[exit 1]

=== a misspelt op
%x = test.a() : f32[]
%y = sofmax(%x)
$ transform
pirkit: error: in.pir: line 3, column 6: unknown op "sofmax"; did you mean "softmax" or "fmax" or "amax"? An op without a record needs its dialect
[exit 1]

=== an attribute given twice
test.a(k = 1, k = 2)
$ transform
pirkit: error: in.pir: line 2, column 15: attribute "k" is given twice
[exit 1]

=== an attribute without a default left out
%x = test.a() : f32[2]
%y = transpose(%x) : f32[2]
$ transform
pirkit: error: in.pir: line 3, column 1: pd_op.transpose needs attribute "perm"
[exit 1]

=== a number out of range
%x = test.a() : f32[2]
%y = softmax(%x, axis = 2147483648) : f32[2]
$ transform
pirkit: error: in.pir: line 3, column 25: 2147483648 does not fit in an i32
[exit 1]

=== a float out of range
test.a(k = 1e39)
$ transform
pirkit: error: in.pir: line 2, column 12: 1e39 does not fit in an f32
[exit 1]

=== more names than results
%x, %y = test.a() : f32[]
$ transform
pirkit: error: in.pir: line 2, column 1: 2 names for 1 result
[exit 1]

=== no types for an op without a record
%x = test.a()
$ transform
pirkit: error: in.pir: line 2, column 1: the result types are missing
[exit 1]

=== an unknown type
%x = test.a() : float[2]
$ transform
pirkit: error: in.pir: line 2, column 17: expected a type, found "float"
[exit 1]

=== a key given twice
^(k = %a: f32[], k = %b: f32[])
$ transform
pirkit: error: in.pir: line 2, column 18: key "k" is empty or taken
[exit 1]

=== a region that does not end
test.outer() {
  test.a()
$ transform
pirkit: error: in.pir: line 4, column 1: expected "}", found the end
[exit 1]

=== a string that does not end
test.a(k = "open)
$ transform
pirkit: error: in.pir: line 2, column 12: the string does not end on its line
[exit 1]

=== attributes nested too deeply
test.a(k = [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]])
$ transform
pirkit: error: in.pir: line 2, column 44: types and attributes are nested past the limit of 32
[exit 1]

=== a newer text form
pir 2
$ transform
pirkit: error: in.pir: line 1, column 5: this is version 2 of the text form, and pirkit reads 1
[exit 1]

=== a newer JSON version
pir 1, json_version = 5
$ transform
pirkit: error: in.pir: line 1, column 8: expected json_version = 0 to 4, or trainable = true or false
[exit 1]

=== a character that belongs in a string
%x = 卷积()
$ transform
pirkit: error: in.pir: line 2, column 6: expected an op, found "卷"
[exit 1]
