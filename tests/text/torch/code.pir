=== operators get the parentheses that they need
%a = data(name = "a", shape = [2], dtype = float32, place = cpu)
%b = data(name = "b", shape = [2], dtype = float32, place = cpu)
%s = subtract(%a, %b)
%t = subtract(%b, %a)
%p = multiply(%s, %a)
%d = subtract(%p, %t)
%y = tanh(%d)
fetch(%y, name = "y", col = 0)
$ pirkit convert in.pir model.py
wrote model.py and model.safetensors
$ classes model.py
class Model(nn.Module):
    def forward(self, a, b):
        return ((a - b) * a - (b - a)).tanh()

=== sizes are ints, and a new tensor follows the model
%x = data(name = "x", shape = [-1, 6], dtype = float32, place = cpu)
%s = shape64(%x)
%n = slice(%s, starts = [0], ends = [1], axes = [0], infer_flags = [1], decrease_axis = [0])
%m = add(%n, %n)
%three = full(shape = [], value = 3, dtype = int64)
%both = builtin.combine(%m, %three)
%sizes = stack(%both)
%r = reshape(%x, %sizes)
%one = full(shape = [1], value = 1)
%ones = full_with_tensor(%one, %sizes)
%y = add(%r, %ones)
fetch(%y, name = "y", col = 0)
$ pirkit convert in.pir model.py
wrote model.py and model.safetensors
$ classes model.py
class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("like", torch.empty(0), persistent=False)

    def forward(self, x):
        n = x.shape[0]
        n = n + n
        return x.reshape(n, 3) + self.like.new_full((n, 3), 1.0)

=== every op without a form is listed
%x = data(name = "x", shape = [2, 2], dtype = float32, place = cpu)
%w, %v = eig(%x) : c64[2], c64[2,2]
%y = custom_op.f(%x) : f32[2]
fetch(%w, name = "w", col = 0)
fetch(%y, name = "y", col = 1)
$ pirkit check in.pir --target torch
pirkit: error: in.pir: cannot write it for PyTorch:
  custom_op.f (1 op, at line 4, column 1, %y): pirkit does not know this op
  pd_op.eig (1 op, at line 3, column 1, %w): it has no PyTorch form
A record can write an op in other ops: give --records a file that extends it with a formula.
[exit 1]

=== a record gives an op a form
%x = data(name = "x", shape = [2], dtype = float32, place = cpu)
%y = custom_op.f(%x, power = 3) : f32[2]
fetch(%y, name = "y", col = 0)
--- good.ops
op custom_op.f(x; power: i32) -> (out)
  torch for power = 1: "{x}"
  torch for floats: "torch.special.zeta({x}, {power})"
--- field.ops
op custom_op.f(x; power: i32) -> (out)
  torch "{z}.sin()"
--- bracket.ops
op custom_op.f(x; power: i32) -> (out)
  torch "{x}.sin("
$ pirkit convert in.pir model.py --records good.ops
wrote model.py and model.safetensors
$ classes model.py
class Model(nn.Module):
    def forward(self, x):
        return torch.special.zeta(x, 3)
$ pirkit check in.pir --records field.ops
pirkit: error: field.ops: line 2, column 9: the op has no operand or attribute "z"
[exit 1]
$ pirkit check in.pir --records bracket.ops
pirkit: error: bracket.ops: line 2, column 9: its brackets or quotes do not match
[exit 1]

=== nothing is computed from a weight now, and no output shares its memory
%w = builtin.parameter(parameter_name = "w") : f32[4] (persistable)
%r = reshape(%w, shape = [2, 2])
%y = scale(%r, scale = 2.0)
fetch(%r, name = "r", col = 0)
fetch(%y, name = "y", col = 1)
--- in.pdiparams
w f32[4] 1
$ pirkit convert in.pir model.py
wrote model.py and model.safetensors
$ classes model.py
class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(4))

    def forward(self):
        x = self.weight.reshape(2, 2)
        return x.clone(), x * 2.0

=== a sum of bools stays a bool
%x = data(name="x", shape=[-1, 3], dtype=float32, place=anywhere) : f32[?,3]
%s=shape64(%x)
%n=slice(%s,starts=[0],ends=[1],axes=[0],infer_flags=[1],decrease_axis=[0])
%a=full(shape=[],value=0,dtype=int64,place=cpu)
%p=greater_than(%n,%a)
%q=add(%p,%p)
%y=cast(%q,dtype=int64)
%o = fetch(%y, name="y", col=0)
$ pirkit convert in.pir model.py
wrote model.py and model.safetensors
$ classes model.py
class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("like", torch.empty(0), persistent=False)

    def forward(self, x):
        n = x.shape[0] > 0
        return self.like.new_tensor(int(n or n), dtype=torch.int64)

=== a range whose end may be below 0
%x = data(name="x", shape=[-1, 3], dtype=float32, place=anywhere) : f32[?,3]
%s=shape64(%x)
%n=slice(%s,starts=[0],ends=[1],axes=[0],infer_flags=[1],decrease_axis=[0])
%a=full(shape=[],value=0,dtype=int64,place=cpu)
%b=full(shape=[],value=1,dtype=int64,place=cpu)
%c=full(shape=[],value=5,dtype=int64,place=cpu)
%e=subtract(%n,%c)
%y=arange(%a,%e,%b,dtype=int64,place=cpu)
%o = fetch(%y, name="y", col=0)
$ pirkit convert in.pir model.py
wrote model.py and model.safetensors
$ classes model.py
class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("like", torch.empty(0), persistent=False)

    def forward(self, x):
        n = x.shape[0] - 5
        return torch.arange(max(n, 0), dtype=torch.int64, device=self.like.device)
