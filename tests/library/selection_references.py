"""The selection ops, in float64 and exact integers."""

import numpy as np


def gather(data, indices, axis=0):
    n, indices = data.shape[axis], indices.astype(np.int64)
    widths = [(0, 0)] * data.ndim
    widths[axis] = (0, 1)
    places = np.where((indices < -n) | (indices >= n), n, indices % max(n, 1))
    return np.asarray(np.take(np.pad(data, widths), places, axis))


def top_k(x, k, axis=-1, largest=True):
    sign, is_nan = -1 if largest else 1, np.isnan(x)
    # Ranks, since a double cannot hold every integer of 64 bits.
    ranks = np.unique(np.where(is_nan, x.dtype.type(0), x), return_inverse=True)[1]
    keys = (sign * ranks.reshape(x.shape), sign * is_nan)
    indices = np.take(np.lexsort(keys, axis), np.arange(k), axis)
    return np.take_along_axis(x, indices, axis), indices.astype(np.int32)


def cumsum(x, axis=-1, exclusive=False, reverse=False):
    step = -1 if reverse else 1
    rows = np.moveaxis(x, axis, -1)[..., ::step]
    if exclusive:
        rows = np.concatenate([np.zeros_like(rows[..., :1]), rows[..., :-1]], -1)
    sums = np.cumsum(rows, -1, np.float64 if x.dtype.kind == "f" else x.dtype)
    return np.moveaxis(sums[..., ::step], -1, axis).astype(x.dtype)


def compact(x, mask):
    values, indices = np.zeros(x.shape, x.dtype), np.full(mask.shape, -1, np.int32)
    for at in np.ndindex(mask.shape[:-1]):
        kept = np.flatnonzero(mask[at])
        values[at][: len(kept)], indices[at][: len(kept)] = x[at][kept], kept
    return values, indices, np.asarray(mask.sum(-1), np.int32)


def survivors(boxes, scores, classes, iou_threshold, score_threshold):
    boxes = boxes.astype(np.float64)
    low, high = np.minimum(boxes[:, :2], boxes[:, 2:]), np.maximum(boxes[:, :2], boxes[:, 2:])
    areas, kept = (high - low).prod(-1), np.zeros(0, int)
    for i in np.argsort(-scores.astype(np.float64), kind="stable"):
        rivals = kept[classes[kept] == classes[i]]
        sides = np.minimum(high[i], high[rivals]) - np.maximum(low[i], low[rivals])
        shared = np.maximum(sides, 0).prod(-1)
        is_covered = (shared > iou_threshold * (areas[i] + areas[rivals] - shared)).any()
        if float(scores[i]) > score_threshold and not is_covered:
            kept = np.append(kept, i)
    return kept


def nms(boxes, scores, classes=None, capacity=300, iou_threshold=0.5, score_threshold=-np.inf):
    classes = np.zeros(scores.shape, int) if classes is None else classes
    indices = np.full((*scores.shape[:-1], capacity), -1, np.int32)
    for at in np.ndindex(scores.shape[:-1]):
        kept = survivors(boxes[at], scores[at], classes[at], iou_threshold, score_threshold)
        indices[at][: len(kept)] = kept[:capacity]
    return indices, np.asarray((indices >= 0).sum(-1), np.int32)
