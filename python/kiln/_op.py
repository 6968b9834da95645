"""Ops and pipelines, as functions."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from . import _native
from ._call import Call, outputs_class
from ._description import Description
from ._error import Error
from ._tensor import Tensor
from ._tensor_maker import TensorMaker
from ._trace import Trace
from ._types import Desc, extents, number, option_value, quantised, type_name

MOST_CONSTANTS = 256
OF_THE_OUTPUT = ("out", "dtype", "quant", "shape")
NUMBERS = (bool, int, float, complex)
TYPELESS = (*NUMBERS, list, tuple)

# Builds the kernels that a call lacks. It gets the call's inputs and outputs last.
Provider = Callable[[Description, "_native.Op", tuple[Desc, ...], tuple[Desc, ...]], None]


class Op:
    """An op or a pipeline of one context. Options and parameters are keywords, and so are:

    out    a tensor to write, or one for each output
    dtype  the output's type, and `quant` its (step, zero point)
    shape  the output's, for an op with no input
    """

    def __init__(self, context: TensorMaker, description: Description, provide: Provider) -> None:
        self._context, self._description, self._provide = context, description, provide
        self._params = frozenset(part.name for part in description.of_kind("param"))
        # A user's parameter hides an option of its name.
        options = description.of_kind("option")
        self._options = {part.name: part for part in options if part.name not in self._params}
        self._output_names = tuple(part.name for part in description.of_kind("output"))
        self._named = outputs_class(self._output_names)
        self._takes_out = "out" not in self._params and "out" not in self._options
        self._usual = {name: part.usual for name, part in self._options.items() if part.usual}
        self._input_count = len(description.of_kind("input"))
        self._constants: dict[tuple[str, ...], tuple[Tensor | None, ...]] = {}
        self._idle_caches: list[object] = []
        # python/native/call.c describes these.
        self._callee = (
            (description.name, frozenset(self._options), self._params, len(self._output_names)),
            (self._constants, self._idle_caches),
            (Tensor, context, context._spares.recent, context._handle, context._queue),
        )
        self.__name__, self.__doc__ = description.name, description.text()

    def __repr__(self) -> str:
        return f"<kiln op {(self.__doc__ or '').splitlines()[0]}>"

    def __call__(self, /, *inputs: Any, **keywords: Any) -> Any:
        """Queues the work, and returns a Tensor, or Outputs if there are several."""
        outputs = _native.call_op(self._callee, inputs, self._with_usual(inputs, keywords), False)
        if outputs is None:
            outputs = self._check_and_run(inputs, keywords)
        return outputs[0] if len(outputs) == 1 else self._named(outputs)

    def _with_usual(self, inputs: Sequence[Any], keywords: dict[str, Any]) -> dict[str, Any]:
        """A further input takes the place of an option."""
        takes_usual = self._usual and len(inputs) == self._input_count
        return self._usual | keywords if takes_usual else keywords

    def _check_and_run(self, given: tuple[Any, ...], keywords: dict[str, Any]) -> tuple[Any, ...]:
        inputs = self._as_tensors(given)
        self._keep_constants(given, inputs)
        keywords = self._with_usual(inputs, self._plain(keywords))
        if outputs := _native.call_op(self._callee, inputs, keywords, False):
            return outputs
        with self._naming_overflows():
            _, descs = self._prepare(inputs, keywords)
            if of_output := {"quant", "shape"} & (
                keywords.keys() - self._options.keys() - self._params
            ):
                out = self._outputs(keywords) or tuple(map(self._context._new_result, descs))
                keywords = {name: keywords[name] for name in keywords.keys() - of_output}
                keywords["out"] = out
            outputs = _native.call_op(self._callee, inputs, keywords, True)
        assert outputs, "the call is plain by now"
        return outputs

    def bind(self, /, *inputs: Any, **keywords: Any) -> Call:
        """Plans the call and makes its outputs, but does not run it."""
        tensors = self._as_tensors(inputs)
        keywords = self._with_usual(tensors, self._plain(keywords))
        with self._naming_overflows():
            op, descs = self._prepare(tensors, keywords)
            given = tuple(tensor._desc for tensor in tensors)
            plan = _native.plan_create(self._context._handle, op, given, descs)
        outputs = self._outputs(keywords) or [self._context._new_result(desc) for desc in descs]
        call = Call(plan, tensors, outputs, self._named)
        call.set(**{name: keywords[name] for name in self._params & keywords.keys()})
        return call

    def trace(self, /, *inputs: Any, **keywords: Any) -> Trace:
        """Runs the call twice, and times each launch of the second run."""
        call = self.bind(*inputs, **keywords)
        call()
        return call.trace()

    def _plain(self, keywords: dict[str, Any]) -> dict[str, Any]:
        """The keywords as plain numbers, words, tuples and tensors."""
        plain: dict[str, Any] = {}
        for name, value in keywords.items():
            if name in self._params:
                plain[name] = number(name, value)
                if isinstance(plain[name], complex):
                    raise Error(f"{name} takes a real number")
            elif name not in self._options and name not in OF_THE_OUTPUT:
                known = ", ".join([*self._options, *sorted(self._params), *OF_THE_OUTPUT[:3]])
                raise Error(f'{self.__name__} has no keyword "{name}"; it has {known}')
            elif value is None:
                continue
            elif name == "out" and self._takes_out:
                plain[name] = tuple(value) if isinstance(value, list | tuple) else value
            elif name == "dtype" and name not in self._options:
                plain[name] = type_name(value)
            else:
                plain[name] = option_value(name, value)
        return plain

    def _outputs(self, keywords: dict[str, Any]) -> tuple[Tensor, ...]:
        out = keywords.get("out") if self._takes_out else None
        outputs = () if out is None else out if isinstance(out, tuple) and out else (out,)
        for tensor in outputs:
            if not isinstance(tensor, Tensor):
                raise Error("out takes tensors; the context's tensor() makes one of an array")
            tensor._check_writable()
        return outputs

    def _as_tensors(self, inputs: Sequence[Any]) -> tuple[Tensor, ...]:
        """Python's numbers and lists take the type that suits the other inputs."""
        context = self._context
        typed = [None if type(each) in TYPELESS else context.tensor(each) for each in inputs]
        return tuple(
            context._constant(each, self._type_for(at, typed)) if tensor is None else tensor
            for at, (each, tensor) in enumerate(zip(inputs, typed, strict=True))
        )

    def _keep_constants(self, given: Sequence[Any], tensors: Sequence[Tensor]) -> None:
        """So that a repeated call with the same numbers uploads nothing."""
        numbers = {at: tensors[at] for at, each in enumerate(given) if type(each) in NUMBERS}
        key = tuple(
            repr(given[at]) if at in numbers else each.type for at, each in enumerate(tensors)
        )
        if len(self._constants) >= MOST_CONSTANTS:
            self._constants.clear()
        if numbers:
            self._constants[key] = tuple(map(numbers.get, range(len(given))))

    def _type_for(self, index: int, typed: list[Tensor | None]) -> str | None:
        known = {at: tensor.type for at, tensor in enumerate(typed) if tensor is not None}
        forms = [form for form in self._description.input_types() if len(form) == len(typed)]
        if self._description.is_built_in and not self._description.is_pipeline:
            # Only where's first input has a type of its own.
            fixed = {form[index] for form in forms} == {"bool"} and len(typed) > 2
            others = [name for at, name in known.items() if at > 0 or len(typed) == 2]
            return "bool" if fixed else others[-1] if others and forms else None
        fitting = (form for form in forms if all(form[at] == name for at, name in known.items()))
        # The library's further inputs have the same types whatever the first one's is.
        any_form = forms if self._description.is_built_in and index > 0 else []
        return next((form[index] for form in [*fitting, *any_form]), None)

    @contextmanager
    def _naming_overflows(self) -> Iterator[None]:
        try:
            yield
        except OverflowError as error:
            raise Error(f"{self.__name__}: {error}") from None

    def _prepare(
        self, inputs: Sequence[Tensor], keywords: dict[str, Any]
    ) -> tuple["_native.Op", tuple[Desc, ...]]:
        """Builds the kernels that the call lacks. Gives its op, and its outputs' descriptors."""
        options = {name: keywords[name] for name in self._options if name in keywords}
        of_output = {
            name: keywords[name] for name in keywords.keys() - options.keys() - self._params
        }
        op = (self.__name__, of_output.get("dtype", ""), tuple(options.items()))
        descs, quant = tuple(tensor._desc for tensor in inputs), of_output.get("quant")
        outputs = tuple(tensor._desc for tensor in self._outputs(keywords))
        if "shape" in of_output:
            if inputs or outputs:
                raise Error("shape is only for an op that has neither an input nor an out")
            outputs = (quantised(Desc(op[1] or "f32", extents(of_output["shape"])), quant),)
        self._provide(self._description, op, descs, outputs)
        if not outputs:
            count = len(self._output_names)
            inferred = _native.infer(self._context._handle, False, op, descs, count)
            outputs = tuple(quantised(Desc(*desc), quant) for desc in inferred)
        return op, outputs
