"""The models, and the shapes that they run at."""

from typing import Any, NamedTuple

import numpy as np

Feeds = dict[str, Any]
Shape = tuple[int, ...]

TEXT_INPUTS = ("input_ids", "attention_mask", "token_type_ids")


class Case(NamedTuple):
    name: str
    shapes: list[Shape]
    """Batch, height and width, or batch and length. The first gives the first answer."""
    odd_shape: Shape
    """It is checked, and not timed."""

    @property
    def is_ocr(self) -> bool:
        return self.name.startswith("ocr")


PICTURES: list[Shape] = [(1, 224, 224), (64, 224, 224)]
CASES = {
    case.name: case
    for case in (
        Case("resnet18", PICTURES, (2, 161, 193)),
        Case("resnet50", PICTURES, (2, 161, 193)),
        Case("mobilenet_v2", PICTURES, (2, 161, 193)),
        Case("minilm", [(1, 17), (1, 128), (64, 128)], (3, 45)),
        Case("ocr_det", [(1, 640, 640), (1, 736, 480)], (2, 96, 160)),
        Case("ocr_rec", [(1, 48, 320), (1, 48, 416)], (3, 48, 203)),
    )
}


def spell(shape: Shape) -> str:
    return "x".join(map(str, shape))


def strokes(rng: np.random.Generator, shape: Shape) -> Any:
    """Lines of dark marks on white. On noise, a text detector's output would have no range."""
    n, h, w = shape
    marks = (rng.random((n, 1, h // 4 + 1, w // 2 + 1)) < 0.4).repeat(4, 2).repeat(2, 3)
    is_line = np.arange(h)[:, None] % 48 // 12 % 3 != 0
    return (1 - 2 * (marks[..., :h, :w] & is_line)).repeat(3, 1).astype(np.float32)


def feeds_for(case: Case, shape: Shape) -> Feeds:
    rng = np.random.default_rng(shape)
    if case.is_ocr:
        return {"x": strokes(rng, shape)}
    if len(shape) == 3:
        return {"x": rng.standard_normal((shape[0], 3, *shape[1:]), np.float32)}
    # Each sentence after the first has some padding.
    mask = np.arange(shape[1]) < shape[1] - np.arange(shape[0])[:, None] % 8
    arrays = rng.integers(1000, 30000, shape), mask.astype(np.int64), np.zeros(shape, np.int64)
    return dict(zip(TEXT_INPUTS, arrays, strict=True))
