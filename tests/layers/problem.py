"""One drawn call: its operands on the device, amid poison, and the check of its result."""

from dataclasses import dataclass, field

import numpy as np
import references
from layers import IS_SIMULATED
from places import DENSE
from precision import ROUNDOFF, assert_rounds_from, rounded
from views import GUARD, pick

MOST_SCRATCH = 16 << 20


def size(rng, choices):
    """A simulator gets only the two smallest."""
    return pick(rng, sorted(choices)[:2] if IS_SIMULATED else choices)


def small_integers(rng, shape):
    """Their products add up exactly in f32, in any order."""
    return np.asarray(rng.integers(-3, 4, shape), np.float64)


def maybe_with_nan(rng, values):
    """A NaN shows which outputs read an element, even those that give it a weight of 0."""
    if values.size and rng.integers(4) == 0:
        values.flat[rng.integers(values.size)] = np.nan
    return values


def broadcastable(rng, shape):
    """The shape, with some extents turned to 1 and some leading axes dropped."""
    kept = [pick(rng, [n, n, 1]) for n in shape]
    return tuple(kept[pick(rng, [0, 0, rng.integers(len(shape) + 1)]) :])


def last_two_swapped(rank):
    return (*range(rank - 2), rank - 1, rank - 2) if rank > 1 else None


class Placed:
    """A tensor of these values, whose axes lie in memory in that order, amid the filler."""

    def __init__(self, k, rng, values, type, order, place, filler):
        order = order or range(values.ndim)
        stored = values.transpose(order)
        self._place, self._filler = (place if values.ndim else DENSE)(rng, stored.shape), filler
        is_mask = values.dtype == bool
        parent = np.full(self._place.parent_shape, filler, bool if is_mask else np.float32)
        self._place.of(parent)[...] = stored
        self._parent = k.tensor(parent, "bool" if is_mask else type, copy=True)
        self.tensor = self._place.of(self._parent).transpose(np.argsort(order).tolist())
        self._order = order

    def read(self):
        written = np.array(self._parent)
        values = self._place.of(written).transpose(np.argsort(self._order)).copy()
        self._place.of(written)[...] = self._filler
        assert (written == self._filler).all(), "an element outside the output was written"
        return values


@dataclass
class Problem:
    op: str
    inputs: list
    places: list
    options: dict = field(default_factory=dict)
    orders: dict = field(default_factory=dict)  # By an input's number, or "out".
    error: float = 0  # What a result may be off by before it is rounded.
    rounds_weights: bool = False

    def values(self, type):
        return [x if x.dtype == bool else rounded(x, type) for x in self.inputs]

    def exact(self, type):
        return np.asarray(getattr(references, self.op)(*self.values(type), **self.options))

    def bind(self, k, rng, type, shape):
        """The call, and its output of that shape. At random the op makes the output itself."""
        places = pick(rng, self.places)

        def placed(key, values, filler):
            return Placed(k, rng, values, type, self.orders.get(key), pick(rng, places), filler)

        inputs = [placed(at, x, np.nan).tensor for at, x in enumerate(self.values(type))]
        # An element that is not written stays infinite, which no right result is.
        output = placed("out", np.full(shape, np.inf), GUARD) if rng.integers(5) else None
        out = output and output.tensor
        print(self.op, self.options, [(x.shape, x.strides) for x in inputs], output and out.strides)
        call = k[self.op].bind(*inputs, out=out, **self.options)
        print(call.info)
        return call, output

    def check(self, k, rng, type):
        exact = self.exact(type)
        call, output = self.bind(k, rng, type, exact.shape)
        assert call().type == type
        result = output.read() if output else np.asarray(call.output)
        assert_rounds_from(
            result, exact, type, self.error + self.rounds_weights * 2 * ROUNDOFF[type]
        )
        is_split, phases = bool(call.info.finish_kernel), 1
        if self.op == "conv_transpose":
            phases = np.broadcast_to(self.options["stride"], exact.ndim - 2).prod()
            is_split = any(launch.strategy == "product.finish" for launch in call.trace())
        assert call.info.launches <= (1 + is_split) * phases
        assert call.info.scratch_bytes <= is_split * MOST_SCRATCH
