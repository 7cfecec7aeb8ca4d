=== a name in advice stays one word for the shell, and one line in an error
%a = data(name = "a", shape = [-1, 3], dtype = float32, place = anywhere)
%"it's $(x)" = relu(%a)
%"two\nlines" = cross(%"it's $(x)", %"it's $(x)")
fetch(%"two\nlines", name = "y", col = 0)
$ pirkit check in.pir --target onnx
