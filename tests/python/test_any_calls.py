"""No sequence of calls crashes the interpreter, and a program that verifies survives printing."""

import pirkit
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pirkit import Builder

TEXT = """pir 1
%x = data(name = "x", shape = [-1, 3], dtype = float32, place = cpu)
%c = data(name = "c", shape = [], dtype = bool, place = cpu)
%a = softmax(%x, axis = -1)
%r = if(%c) : f32[?,3] {
  %t = tanh(%a)
  cf.yield(%t)
} {
  cf.yield(%x)
}
%b = reshape(%r, shape = [-1])
fetch(%b, name = "b", col = 0)
"""

NAMES = ["add", "relu_", "concat", "reshape", "if", "while", "cf.yield", "builtin.combine", "a.b"]
TYPES = ["f32[?,3]", "bool[]", "i64[2]", "null", "vec<f32[2]>", "array<f32[]>", "f32", "stack", "["]
CONSTANTS = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    st.lists,
    max_leaves=4,
)


class Caller:
    """Makes random calls with every handle that it has ever seen, erased ones too."""

    def __init__(self, data):
        self.draw = data.draw
        self.model = pirkit.parse(TEXT)
        self.ops, self.values, self.blocks = [], [None], [self.model.program.body]

    def pick(self, options):
        return options[self.draw(st.integers(0, len(options) - 1))]

    def some(self, options):
        return [self.pick(options) for _ in range(self.draw(st.integers(0, 3)))]

    def collect(self):
        for op in self.model.program.walk():
            if op not in self.ops:
                self.ops.append(op)
                self.values += op.results
                self.blocks += [block for region in op.regions for block in region]

    def call(self):
        op, other, block = self.pick(self.ops), self.pick(self.ops), self.pick(self.blocks)
        value, kind, small = self.pick(self.values[1:]), self.pick(TYPES), self.pick([0, 1, 2])
        key = self.pick(["axis", "shape", "name", "col", "value", "persistable"])
        calls = [
            lambda: op.erase(),
            lambda: op.move_before(other),
            lambda: op.move_after(other),
            lambda: op.replace_with(self.some(self.values)),
            lambda: op.set_operand(small, self.pick(self.values)),
            lambda: setattr(op, "operands", self.some(self.values)),
            lambda: op.attrs.update({key: self.draw(CONSTANTS)}),
            lambda: op.attrs.pop(key, None),
            lambda: (str(op), repr(op), op.operand("x"), op.result.uses, repr(value)),
            lambda: setattr(value, "type", kind),
            lambda: setattr(value, "name", key),
            lambda: value.replace_all_uses_with(self.pick(self.values[1:])),
            lambda: self.values.extend([block.add_arg(kind), block.add_kwarg(key, kind)]),
            lambda: (block.erase_arg(small), block.erase_kwarg(key)),
            lambda: (block.clear_args(), block.clear_kwargs(), block.clear_ops()),
            lambda: Builder.before(op).op(self.pick(NAMES), self.some(self.values)),
            lambda: Builder.after(op).create(
                self.pick(NAMES), self.some(self.values), {}, self.some(TYPES), small
            ),
            lambda: Builder.at_end(block).clone(op),
            lambda: Builder.at_end(block).parse("relu(%x)"),
            lambda: self.model.optimize(),
            lambda: self.model.program.infer_types(),
            lambda: self.model.to_bytes(format=self.pick(["json", "pdmodel", "onnx"])),
            lambda: (str(self.model.program), self.model.inputs, self.model.clone().check()),
            lambda: (self.model.outputs, str(self.model)),
        ]
        try:
            self.pick(calls)()
        except pirkit.Error as error:
            if isinstance(error, pirkit.InternalError):
                raise


@settings(
    max_examples=300,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(st.data())
def test_any_calls(data):
    caller = Caller(data)
    for _ in range(data.draw(st.integers(1, 12))):
        caller.collect()
        caller.call()
    try:
        caller.model.program.verify()
    except pirkit.InvalidProgramError:
        return
    assert caller.model.diff(pirkit.parse(str(caller.model.program))) == []
