"""The generator's size algebra and shape rules, which gen/lua/queries.lua offers."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple

from ... import _generator


@dataclass(frozen=True)
class Handle:
    """Something that lives in the generator, for as long as the session does."""

    number: int


class Size(Handle):
    """A whole number that only a plan knows. Equal formulas mostly compare equal."""

    def __add__(self, other: "Extent") -> "Extent":
        return combine("add", self, other)

    def __mul__(self, other: "Extent") -> "Extent":
        return combine("multiply", self, other)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Extent":
        return self * -1

    def __sub__(self, other: "Extent") -> "Extent":
        return combine("subtract", self, other)

    def __rsub__(self, other: "Extent") -> "Extent":
        return combine("subtract", other, self)

    def __floordiv__(self, other: "Extent") -> "Extent":
        return combine("divide", self, other)

    def __rfloordiv__(self, other: "Extent") -> "Extent":
        return combine("divide", other, self)

    def __mod__(self, other: "Extent") -> "Extent":
        return self - self // other * other

    def __rmod__(self, other: "Extent") -> "Extent":
        return other - other // self * self

    def __str__(self) -> str:
        return str(ask("text", self))


Extent = int | Size
Shape = tuple[Extent, ...]


class Description(NamedTuple):
    kind: str
    """"view", "elementwise", "layer", "indexed", "reduce", "softmax" or "pad"."""
    types: tuple[str, ...]
    fast_extent: int | None = None
    """The longest last axis that its fast kernels take, if that is limited."""


@dataclass
class Frame:
    """What belongs to the model's own graph, or to the body of one loop."""

    outer: "Frame | None" = None
    checks: dict[Extent, str] = field(default_factory=dict)
    """The sizes that a plan must not find negative, each with its message."""
    guard: Extent = 1
    """It is 0 in the runs that do not take the branch which is being translated."""
    sources: dict[Size, Any] = field(default_factory=dict)
    """Of the sizes that come from tensors, in the order of their making."""
    reads: dict[tuple[Any, int], Size] = field(default_factory=dict)
    selections: dict[Any, Any] = field(default_factory=dict)


@dataclass
class Session:
    """One import's own generator, so that no import depends on another."""

    state: object = field(default_factory=_generator.open_state)
    answers: dict[Hashable, Any] = field(default_factory=dict)
    frame: Frame = field(default_factory=Frame)
    serials: Iterator[int] = field(default_factory=count)
    has_unseeded: bool = False
    """Whether a random op has no seed of its own."""
    dimensions: set[Extent] = field(default_factory=set)
    """The free ones of the model's inputs."""
    place: str = ""
    """The node that is being translated, for a message."""
    node: str = ""
    """Its name alone."""


current: ContextVar[Session] = ContextVar("session")


@contextmanager
def session() -> Iterator[Session]:
    token = current.set(Session())
    try:
        yield current.get()
    finally:
        current.reset(token)


@contextmanager
def inside(frame: Frame | None) -> Iterator[None]:
    own = current.get()
    before, own.frame = own.frame, frame or own.frame
    try:
        yield
    finally:
        own.frame = before


def new_handle(number: int, kind: str | None) -> Handle:
    return Size(number) if kind == "size" else Handle(number)


def ask(query: str, *arguments: Any) -> Any:
    """Raises ValueError with the generator's message for a mistake."""
    return _generator.ask(current.get().state, new_handle, (query, *arguments))


def ask_once(query: str, *arguments: Any) -> Any:
    """The same, for a query whose answer does not change. A model repeats its layers."""
    answers, key = current.get().answers, (query, repr(arguments))
    if key not in answers:
        answers[key] = ask(query, *arguments)
    return answers[key]


def combine(query: str, a: Extent, b: Extent) -> Extent:
    size: Extent = ask(query, a, b)
    return size


def describe(op: str) -> Description:
    return Description(*ask_once("describe", op))
