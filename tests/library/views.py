"""Random draws, and operands that lie inside larger tensors."""

import zlib

import numpy as np

GUARD = 93


def draws(count, *names):
    """Generators seeded by the names. A failure's output ends with the number of its draw."""
    for number in range(count):
        print("draw", number)
        yield np.random.default_rng([zlib.crc32(repr(names).encode()), number])


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def extent(rng, least=1):
    return pick(rng, [n for n in (0, 1, 1, 2, 3, 4, 5, 7, 8, 9, 13, 16, 17, 23, 33) if n >= least])


def batch(rng):
    return pick(rng, [(), (), (), (), (1,), (2,), (3,), (2, 2), (2, 1), (0,)])


class Window:
    """A place for a shape in a larger array. Its last `packed` axes are contiguous."""

    def __init__(self, rng, shape, packed):
        self.parent_shape, self.slices, self.directions = [], [], []
        for axis, n in enumerate(shape):
            from_end = len(shape) - axis
            before, after = rng.integers(1, 3, 2).tolist() if from_end >= packed else (0, 0)
            step = pick(rng, [1, 2, -1, -2]) if from_end > packed else 1
            if from_end == 1 and step == 1 and not packed:
                step = 3
            end = before + n * abs(step)
            self.parent_shape.append(end + after)
            self.slices.append(slice(before, end, abs(step)))
            self.directions.append(slice(None, None, 1 if step > 0 else -1))

    def of(self, parent):
        return parent[(*self.slices, ...)][(*self.directions, ...)]


def as_view(k, rng, array, packed=0):
    """The array as a view, of NumPy's or of a tensor, amid elements that would spoil a result."""
    window = Window(rng, array.shape, packed)
    poison = np.nan if array.dtype.kind == "f" else GUARD
    parent = np.full(window.parent_shape, poison, array.dtype)
    window.of(parent)[...] = array
    return window.of(pick(rng, [np.asarray, k.tensor])(parent))


def into_views(k, rng, op, inputs, outputs, packed=0, /, **options):
    """The op's results, written to views of these (shape, dtype). Nothing around them changes."""
    windows = [Window(rng, shape, packed) for shape, _ in outputs]
    parents = [
        k.tensor(np.full(window.parent_shape, GUARD, dtype), copy=True)
        for window, (_, dtype) in zip(windows, outputs, strict=True)
    ]
    views = tuple(window.of(parent) for window, parent in zip(windows, parents, strict=True))
    op(*inputs, out=views if len(views) > 1 else views[0], **options)
    results = []
    for window, parent in zip(windows, parents, strict=True):
        written = np.array(parent)
        results.append(window.of(written).copy())
        window.of(written)[...] = GUARD
        assert (written == GUARD).all(), "an element outside the output was written"
    return results


def call(k, rng, op, inputs, outputs, packed=0, /, **options):
    """The op's results as arrays. At random it makes them itself, or writes them to views."""
    print(op.__name__, [each.shape for each in inputs], options)
    if rng.integers(2):
        return into_views(k, rng, op, inputs, outputs, packed, **options)
    results = op(*inputs, **options)
    results = [np.asarray(each) for each in (results if len(outputs) > 1 else [results])]
    assert [(each.shape, each.dtype) for each in results] == list(outputs)
    return results
