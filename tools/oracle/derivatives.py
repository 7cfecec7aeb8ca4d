"""Has Paddle differentiate a drawn model. Runs inside a Paddle environment."""

import paddle

from .draw import Draw, Tensor


def is_float(tensor: Tensor) -> bool:
    return "float" in str(tensor.dtype).lower() or "FP" in str(tensor.dtype)


def uneven_weights(like: Tensor) -> Tensor:
    """With equal weights, the gradient of a softmax or a norm would be zero."""
    places = paddle.arange(paddle.numel(like)).astype("float32")
    weights = (places * 1.3 + 0.4).cos().astype(like.dtype)
    weights = weights.reshape(paddle.shape(like) if like.shape else [])
    weights.stop_gradient = True
    return weights


def derivatives(draw: Draw, outputs: list[Tensor], order: int) -> list[Tensor]:
    """The gradients of a weighted sum of `outputs`, then those of these gradients, and so on."""
    if order == 0:
        return []
    terms = [(y * uneven_weights(y)).sum() for y in outputs if is_float(y) and not y.stop_gradient]
    gradients = paddle.static.gradients([sum(terms[1:], terms[0])], draw.variables)
    gradients = [paddle.assign(gradient) for gradient in gradients if gradient is not None]
    if not gradients:
        raise ValueError("it has no gradient")
    return gradients + derivatives(draw, gradients, order - 1)
