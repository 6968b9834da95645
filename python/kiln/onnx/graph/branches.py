"""Values that depend on a flag which only a run knows.

A plan computes the side that its flag picks. Each check of a side is gated by the flag, since the
other may be invalid at the run's sizes.
"""

from collections.abc import Callable, Sequence

import numpy as np

from ..._error import Error
from ..errors import MISFITS, Invalid
from ..names import printable
from .data_sizes import is_small
from .generator import current
from .sizes import Extent, gate, require
from .values import Value, call, constant

Results = Sequence[Value | None]


def is_forked(value: Value | None) -> bool:
    """Whether it is a pick that no op can take, so that each side must go through the op alone."""
    if not value or value.op != "pick":
        return False
    a, b = value.inputs
    are_lists = a.array is not None and b.array is not None and a.shape != b.shape
    return a.rank != b.rank or are_lists or is_forked(a) or is_forked(b)


def picked(flag: Extent, yes: Value, no: Value) -> Value:
    def pick_size(a: Extent, b: Extent) -> Extent:
        return (
            a + 0 if a == b else gate(flag, a + 0) + gate(1 - flag, b + 0)
        )  # A bool becomes 0 or 1.

    if yes.type != no.type:
        raise Invalid(f"one side gives {yes.type}, and the other {no.type}")
    if yes is no:
        return yes
    are_sizes = yes.type in ("bool", "i32", "i64") and yes.shape == no.shape
    are_sizes = are_sizes and is_small(yes) and is_small(no)
    if are_sizes and yes.array is not None and no.array is not None and yes.array.size <= 64:
        sides = (each.astype(object) for each in (yes.array, no.array))
        return constant(np.frompyfunc(pick_size, 2, 1)(*sides), yes.type)
    return call("pick", no, yes, index=flag)


def side_of(flag: Extent, make: Callable[[], Results]) -> Results | Exception:
    session = current.get()
    frame, guard, place = session.frame, session.frame.guard, session.place
    frame.guard = gate(guard, flag)
    try:
        return make()
    except (Error, *MISFITS) as error:
        if getattr(error, "status", "") == "unsupported":
            raise
        return error
    finally:
        frame.guard, session.place = guard, place


def either(flag: Extent, yes: Callable[[], Results], no: Callable[[], Results]) -> Results:
    """The results of one function where the flag is 1, and of the other where it is 0."""
    first, second = side_of(flag, yes), side_of(1 - flag, no)
    if isinstance(first, Exception):
        if isinstance(second, Exception):
            raise first
        require(-flag, f"its branch is invalid: {printable(first)}")
        return second
    if isinstance(second, Exception):
        require(flag - 1, f"its branch is invalid: {printable(second)}")
        return first
    return [a and b and picked(flag, a, b) for a, b in zip(first, second, strict=False)]
