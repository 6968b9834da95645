"""A detector's output, and the boxes that must come of it."""

import numpy as np

from ..arrays import Array
from .settings import CANDIDATES, CAPACITY, CLASSES, IOU_THRESHOLD, SCORE_THRESHOLD, SIDE

OBJECTS, HITS = 40, 600


def head(seed: int) -> Array:
    """As YOLOv8 gives it: faint scores everywhere, and a cluster of boxes on each object."""
    rng = np.random.default_rng(seed)

    def boxes(count: int) -> Array:
        return np.vstack([rng.uniform(0, SIDE, (2, count)), rng.uniform(24, 200, (2, count))])

    result = np.vstack([boxes(CANDIDATES), 0.02 * rng.random((CLASSES, CANDIDATES))])
    hits, owners = rng.choice(CANDIDATES, HITS, replace=False), rng.integers(OBJECTS, size=HITS)
    objects = boxes(OBJECTS)[:, owners]
    result[:4, hits] = objects + objects[[2, 3, 2, 3]] * rng.normal(0, 0.08, (4, HITS))
    # A few classes are common, and some hits take their object for another class.
    kinds = np.minimum(rng.geometric(0.15, OBJECTS) - 1, CLASSES - 1)[owners]
    kinds = np.where(rng.random(HITS) < 0.05, rng.integers(CLASSES, size=HITS), kinds)
    result[4 + kinds, hits] = np.linspace(0.1, 0.95, HITS)  # No ties, which peers order freely.
    # Peers move each class's boxes far apart. On this grid, that changes no overlap.
    result[:4] = np.round(result[:4] * 4) / 4
    return result.astype(np.float32)


def heads(batch: int) -> Array:
    return np.stack([head(seed) for seed in range(batch)])


def overlaps(box: Array, others: Array) -> Array:
    sides = np.minimum(box[2:4], others[:, 2:4]) - np.maximum(box[:2], others[:, :2])
    common = np.maximum(sides, 0).prod(1)
    areas = (box[2:4] - box[:2]).prod() + (others[:, 2:4] - others[:, :2]).prod(1)
    return common / (areas - common)


def padded(rows: Array) -> tuple[Array, Array]:
    """The rows as Kiln gives them: a fixed capacity, and a count."""
    return np.pad(rows, ((0, CAPACITY - len(rows)), (0, 0))), np.array(len(rows))


def reference(head: Array) -> tuple[Array, Array]:
    centre, half, scores = head[:2], head[2:4] / 2, head[4:]
    rows = np.vstack([centre - half, centre + half, scores.max(0), scores.argmax(0)]).T
    rows = rows[rows[:, 4] > SCORE_THRESHOLD]
    kept = rows[:0]
    for row in rows[np.argsort(-rows[:, 4], kind="stable")]:
        if not (overlaps(row, kept[kept[:, 5] == row[5]]) > IOU_THRESHOLD).any():
            kept = np.vstack([kept, row])
    return padded(kept[:CAPACITY])
