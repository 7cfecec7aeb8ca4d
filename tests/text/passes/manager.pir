=== the program after each pass
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%unused = relu(%x)
%a = exp(%x)
%b = exp(%x)
%y = add(%a, %b)
fetch(%y, name = "y", col = 0)
$ pirkit convert in.pir out.pir --passes dce,cse --print-after-each
wrote out.pir
# after dce
pir 1
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere) : f32[2]
%a = exp(%x) : f32[2]
%b = exp(%x) : f32[2]
%y = add(%a, %b) : f32[2]
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[2]
# after cse
pir 1
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere) : f32[2]
%a = exp(%x) : f32[2]
%y = add(%a, %a) : f32[2]
%fetch_0 = fetch(%y, name = "y", col = 0) : f32[2]
