"""Ops that have no public API, built alike in either kind of program."""

from collections.abc import Mapping
from typing import Any

import paddle
from paddle.base.layer_helper import LayerHelper

from .draw import Tensor

LEGACY = ["2.6.2"]
PIR = ["3.0.0", "3.1.1", "3.2.2", "3.3.1"]
NEWEST = ["3.3.1"]


def is_legacy() -> bool:
    return paddle.__version__ in LEGACY


def raw_op(
    name: str, inputs: Mapping[str, Any], outputs: Mapping[str, str], **attributes: Any
) -> list[Tensor]:
    """The results of one op.

    The keys are the legacy slots, in the order of the PIR signature, and so are the attributes.
    `outputs` gives each one's dtype. A slot that starts with "_" is a scratch result, which the
    legacy op needs and the PIR call does not return.
    """
    wanted = [slot for slot in outputs if not slot.startswith("_")]
    if not is_legacy():
        results = getattr(paddle._C_ops, name)(*inputs.values(), *attributes.values())
        return list(paddle.utils.flatten(results))[: len(wanted)]
    helper = LayerHelper(name)
    made = {slot: helper.create_variable_for_type_inference(outputs[slot]) for slot in outputs}
    helper.append_op(
        type=name,
        inputs={slot: value for slot, value in inputs.items() if value is not None},
        outputs={slot.lstrip("_"): value for slot, value in made.items()},
        attrs=attributes,
    )
    return [made[slot] for slot in wanted]
