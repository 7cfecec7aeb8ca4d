"""Where a runtime falls short for some inputs of a model that it otherwise runs rightly.

The model's file does not tell whether such an input will come, so pirkit cannot refuse it. Each of
these is in the target's pages of docs/.
"""

import re
from typing import NamedTuple


class Limit(NamedTuple):
    target: str
    cases: str  # A regular expression for FAMILY/CASE.
    symptom: str  # And one for "VERDICT DETAIL".


LITE_ON_EMPTY = r"failed: size:|offset \+ size > size|greater than start|begin < end|start < end"

LIMITS = [
    # It stops at a tensor that turns out empty.
    Limit("paddle-2.6", "manipulation/empty_tensors", "broken.*must not empty"),
    Limit("paddle-2.6", "convolution/pool$", "broken.*output size must be greater than 0"),
    Limit("openvino", "convolution/pool$", "broken.*larger than the data shape"),
    Limit(
        "lite",
        "convolution/pool$|detection/|indexing/|manipulation/empty_tensors|backward",
        f"broken.*({LITE_ON_EMPTY})",
    ),
    Limit("lite", "legacy_only/reshape_of_nothing", "broken.*negative dimensions"),
    Limit("lite", "graphs/", rf"broken.*({LITE_ON_EMPTY}|status 8)"),
    # Before opset 14, Reshape cannot give a size of 0.
    Limit("onnx", "onnx_edges/reshape_of_nothing", "broken.*Reshape node"),
    # It measures the overlap of boxes without an area, or under a pixel apart, in its own way.
    Limit("openvino", "detection/multiclass_nms_of_batch", "wrong"),
    # It has no tensors whose rank varies.
    Limit("openvino", "squeeze_to_varying_rank|squeeze_that_keeps", "broken.*reshape pattern"),
    # It computes in less precision.
    Limit("openvino", "reductions/large_integers|legacy_only/constants", "wrong"),
    Limit("openvino", "range_with_its_end", "wrong.*, expected float"),
    Limit("openvino", "versions/round_halves", r"wrong.* [12] of 24 differ"),
]


def is_known_limit(target: str, case: str, verdict: str) -> bool:
    return any(
        limit.target == target and re.search(limit.cases, case) and re.match(limit.symptom, verdict)
        for limit in LIMITS
    )
