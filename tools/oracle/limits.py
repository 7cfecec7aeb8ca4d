"""Where a runtime stops with an error on some inputs of a model that it otherwise runs rightly.

The model's file does not tell whether such an input will come, so pirkit cannot refuse it. Each of
these is in the target's page of docs/. Nothing excuses wrong numbers, and `replay` fails on a limit
that no recorded case meets.
"""

import re
from typing import NamedTuple


class Limit(NamedTuple):
    target: str
    cases: str  # A regular expression for FAMILY/CASE.
    error: str  # And one for the runtime's error.


CASES_THAT_MAY_BE_EMPTY = (
    "pool$|detection/|indexing/|backward|graphs/|nothing_is_left|repeat_interleave|empty_tensors"
)
# Status 8 is a division by a size of 0.
LITE_ON_EMPTY = (
    r"failed: size:|offset \+ size > size|greater than start|begin < end|start < end|status 8\)"
)

# Their numbers may differ in 32 bits, so a refusal that offers --narrow is right for them. In the
# last three, a rounding error decides a sign, a count or a rank.
CASES_THAT_NEED_64_BITS = (
    "large_int|^constants|wrap_around|shifts|infinities|special_values"
    "|arithmetic_graph|range_with_its_end|pseudo_inverse"
)

LIMITS = [
    # It stops at a tensor that turns out empty.
    Limit(
        "paddle-2.6",
        "empty_tensors|slice_bounds|least_squares",
        "must not empty|meta data must be valid",
    ),
    Limit("paddle-2.6", "of_nothing", "expand_v2 op must be greater than 0"),
    Limit("paddle-2.6", "arithmetic_on_a_selection", r"must be valid|expand_shape\[i\]:0"),
    Limit("lite", CASES_THAT_MAY_BE_EMPTY, LITE_ON_EMPTY),
    Limit("lite", "of_nothing|arithmetic_on_a_selection", r"expand_shape\[i\] >= x_shape"),
    # It has no tensors whose rank varies.
    Limit("openvino", "squeeze_to_varying_rank|squeeze_that_keeps", "reshape pattern"),
    # They stop at an empty tensor too.
    Limit("onnx+1.16", "empty_tensors|of_nothing", "while running Reduce"),
    Limit("opencv", "empty_tensors|of_nothing|proposals", "forwardGraph|of elements|slice|axis"),
    Limit("mnn", "empty_tensors|of_nothing", r"gives no results|status 11\)"),
    # So does tract. And since it has no loops, a run with a box that has no area is stopped.
    Limit("tract", "of_nothing|detection/.*(nms|proposals)", "panic"),
]


def known_limit(target: str, case: str, error: str) -> Limit | None:
    for limit in LIMITS:
        if (
            limit.target == target
            and re.search(limit.cases, case)
            and re.search(limit.error, error)
        ):
            return limit
    return None
