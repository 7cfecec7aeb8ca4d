"""What PyTorch lacks. A model's file gets a copy of each function that it calls.

No function here calls another, and two empty lines come before each.
"""

import torch
import torch.nn.functional as F


def reshape(x, sizes):
    """As in Paddle, a 0 keeps the size that is there, unless `x` is empty."""
    if x.numel() > 0:
        sizes = [size or x.shape[axis] for axis, size in enumerate(sizes)]
    return x.reshape(sizes)


def with_rank(x, rank):
    """The code that follows was written for this rank, or for any if it is -1."""
    if rank not in (x.dim(), -1):
        raise ValueError(f"expected a tensor of rank {rank}, and got one of shape {x.shape}")
    return x


def with_item(items, index, item):
    """A copy of the list with `item` at `index`. It grows if it has to."""
    items = items + [item] * (index + 1 - len(items))
    items[index] = item
    return items


def with_values(x, index, values):
    """A copy of `x` with `values` at `index`."""
    x = x.clone()
    x[index] = values
    return x


def argmax(x, axis, keepdim=False):
    """As in Paddle, a NaN does not count."""
    worst = torch.finfo(x.dtype).min
    return torch.where(x > worst, x, worst).argmax(axis, keepdim)


def argmin(x, axis, keepdim=False):
    """As in Paddle, a NaN does not count."""
    worst = torch.finfo(x.dtype).max
    return torch.where(x < worst, x, worst).argmin(axis, keepdim)


def log_softmax(x, axis):
    """As in Paddle, each logit is raised to within 64 of the largest."""
    return (x - x.amax(axis, keepdim=True)).clamp(min=-64).log_softmax(axis)


def logsumexp(x, axes, keepdim=False):
    """As in Paddle, an infinite element gives NaN."""
    y = x.logsumexp(axes, keepdim)
    return y.masked_fill(y == torch.inf, torch.nan)


def top_k(x, k, axis, largest=True):
    """Unlike `topk`, it keeps equal elements in their order."""
    values, indices = x.sort(dim=axis, descending=largest, stable=True)
    return values.narrow(axis, 0, k), indices.narrow(axis, 0, k)


def unique(x, axis, dtype, in_order=True):
    """The distinct slices, where each first appears, which one each slice is, and their counts."""
    _, inverse, counts = x.unique(dim=axis, return_inverse=True, return_counts=True)
    first = inverse.argsort(stable=True)[counts.cumsum(0) - counts]
    if not in_order:
        first, order = first.sort()
        inverse, counts = order.argsort()[inverse], counts[order]
    return x.index_select(axis, first), first.to(dtype), inverse.to(dtype), counts.to(dtype)


def pool(function, x, kernel, stride=None, padding=0, **options):
    """As in Paddle, an axis that is shorter than the window still has one."""

    def by_axis(given):
        return given if isinstance(given, tuple) else (given,) * (x.dim() - 2)

    rooms = [size + 2 * pad for size, pad in zip(x.shape[2:], by_axis(padding))]
    sizes = [min(k, room) for k, room in zip(by_axis(kernel), rooms)]
    return function(x, sizes, stride or kernel, padding, **options)


def interpolate(x, size, mode):
    """As in Paddle, an axis that shrinks to one element keeps its first, and not its centre."""
    for axis, count in enumerate(size, 2):
        if count == 1:
            x = x.narrow(axis, 0, 1)
    return F.interpolate(x, size, mode=mode)


def interpolate_from_origin(x, size):
    """Linear interpolation with Paddle's `align_mode=1`: the first samples coincide."""
    for axis, count in enumerate(size, 2):
        length = x.shape[axis]
        places = torch.arange(count, device=x.device) * (length / count)
        below = places.long().clamp(max=length - 1)
        above = (below + 1).clamp(max=length - 1)
        share = (places - below).to(x.dtype).view(-1, *[1] * (x.dim() - axis - 1))
        x = torch.lerp(x.index_select(axis, below), x.index_select(axis, above), share)
    return x


def suppress(boxes, eligible, threshold, limit=None, pixels=False, empty_boxes_stay=False):
    """Non-maximum suppression: which of `boxes` [groups, count, 4], sorted best first, stay."""
    boxes = boxes.to(torch.promote_types(boxes.dtype, torch.float32))
    near, far = boxes[..., :2], boxes[..., 2:]
    areas = (far - near + int(pixels)).prod(-1).masked_fill((far < near).any(-1), 0)
    groups = torch.arange(len(boxes), device=boxes.device)
    left, kept = eligible.clone(), torch.zeros_like(eligible)
    for _ in range(boxes.shape[1] if limit is None else limit):
        if not left.any():
            break
        best = groups, left.int().argmax(1)
        kept[best] |= left[best]
        left[best] = False
        best_near, best_far = near[best][:, None], far[best][:, None]
        shared = (far.minimum(best_far) - near.maximum(best_near) + int(pixels)).prod(-1)
        overlaps = shared / (areas + areas[best][:, None] - shared)
        apart = ((best_near > far) | (best_far < near)).any(-1)
        if empty_boxes_stay:
            apart |= overlaps.isnan()
        left &= overlaps.masked_fill(apart, 0) <= threshold
    return kept


def roi_align(x, boxes, images, size, scale, samples=0, aligned=False):
    """The mean of bilinear samples in each cell of each box. `images` says whose a box is."""
    corners = boxes.detach().cpu().to(torch.promote_types(boxes.dtype, torch.float32))
    corners = corners * scale - (0.5 if aligned else 0)
    extents = corners[:, 2:] - corners[:, :2]
    if not aligned:
        extents = extents.clamp(min=1)

    def weights(start, extent, cells, length):
        count = samples or max(int((extent / cells).ceil()), 0)
        steps = (torch.arange(count) + 0.5) * (extent / cells) / count
        places = start + torch.arange(cells)[:, None] * (extent / cells) + steps
        inside = (places >= -1) & (places <= length)
        places = places.clamp(0, length - 1)
        first, last = (int(places.min()), int(places.max().ceil())) if count else (0, 0)
        tents = (1 - (places[..., None] - torch.arange(first, last + 1)).abs()).clamp(min=0)
        return slice(first, last + 1), ((tents * inside[..., None]).sum(1) / max(count, 1)).to(x)

    pooled = [x.new_zeros(0, x.shape[1], *size)]
    for image, start, extent in zip(images.tolist(), corners, extents):
        rows, by_row = weights(start[1], extent[1], size[0], x.shape[2])
        columns, by_column = weights(start[0], extent[0], size[1], x.shape[3])
        pooled.append((by_row @ x[image, :, rows, columns] @ by_column.T)[None])
    return torch.cat(pooled)


def roi_pool(x, boxes, images, size, scale):
    """The largest element in each cell of each box. `images` says whose a box is."""
    corners = boxes.detach().cpu() * scale
    corners = (corners + corners.sign() / 2).long().tolist()

    def cells(start, end, count, length):
        step = torch.tensor(max(end - start + 1, 1)) / count
        borders = torch.arange(count + 1) * step
        firsts = (borders[:-1].floor().long() + start).clamp(0, length).tolist()
        ends = (borders[1:].ceil().long() + start).clamp(0, length).tolist()
        return [slice(*span) for span in zip(firsts, ends)]

    pooled = x.new_zeros(len(boxes), x.shape[1], *size)
    for box, (left, top, right, bottom) in enumerate(corners):
        for i, rows in enumerate(cells(top, bottom, size[0], x.shape[2])):
            for j, columns in enumerate(cells(left, right, size[1], x.shape[3])):
                cell = x[images[box], :, rows, columns]
                if cell.numel() > 0:
                    pooled[box, :, i, j] = cell.amax((1, 2))
    return pooled
