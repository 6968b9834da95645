"""Ops and pipelines, as functions."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from . import _native
from ._call import Call, Plan, named
from ._description import Description
from ._error import Error
from ._tensor import Tensor
from ._trace import Trace
from ._types import Desc, extents, option_value, quantised, type_name

if TYPE_CHECKING:
    from ._context import Context

MOST_PLANS = 256
OF_THE_OUTPUT = ("out", "dtype", "quant", "shape")
TYPELESS = (bool, int, float, complex, list, tuple)


def as_key(value: Any) -> Any:
    """Something hashable, and equal only for values that plan alike. 0.0 equals -0.0."""
    if type(value) in (int, str, bool) or type(value) is tuple and set(map(type, value)) == {int}:
        return value
    return repr(value.tolist() if hasattr(value, "tolist") else value)


class Op:
    """An op or a pipeline of one context. Options and parameters are keywords, and so are:

    out    a tensor to write, or one for each output
    dtype  the output's type, and `quant` its (step, zero point)
    shape  the output's, for an op with no input
    """

    def __init__(self, context: "Context", description: Description) -> None:
        self._context, self._description = context, description
        self._options = {part.name: part for part in description.of_kind("option")}
        self._params = frozenset(part.name for part in description.of_kind("param"))
        self._output_names = [part.name for part in description.of_kind("output")]
        self._takes_out = "out" not in self._params and "out" not in self._options
        self._plans: dict[tuple[Any, ...], Plan] = {}
        self.__name__, self.__doc__ = description.name, description.text()

    def __repr__(self) -> str:
        return f"<kiln op {(self.__doc__ or '').splitlines()[0]}>"

    def __call__(self, /, *inputs: Any, **keywords: Any) -> Any:
        """Queues the work, and returns a Tensor, or Outputs if there are several."""
        context = self._context
        key: list[Any] = []
        handles = []
        for tensor in inputs:
            if type(tensor) is not Tensor:
                return self(*self._as_tensors(inputs), **keywords)
            key.append(tensor._desc)
            handles.append(tensor._handle)
        outputs = params = None
        if keywords:
            outputs, params = self._split(keywords)
            key += [(name, as_key(value)) for name, value in keywords.items()]
            key += [*params, *(tensor._desc for tensor in outputs or ())]
        plan = self._plans.get(frozen := tuple(key))
        if plan is None:
            plan = self._new_plan(inputs, outputs, keywords)
            if len(self._plans) >= MOST_PLANS:
                self._plans = dict(list(self._plans.items())[MOST_PLANS // 2 :])
            self._plans[frozen] = plan
        outputs = outputs or plan.new_outputs(context)
        with plan.lock:
            if params:
                plan.set_params(params)
            _native.plan_run(
                plan.handle, context._queue, handles, [each._handle for each in outputs]
            )
        return outputs[0] if len(outputs) == 1 else named(outputs, self._output_names)

    def bind(self, /, *inputs: Any, **keywords: Any) -> Call:
        """Plans the call and makes its outputs, but does not run it."""
        tensors = self._as_tensors(inputs)
        outputs, params = self._split(keywords)
        plan = self._new_plan(tensors, outputs, keywords)
        plan.set_params(params)
        return Call(plan, tensors, outputs or plan.new_outputs(self._context), self._output_names)

    def trace(self, /, *inputs: Any, **keywords: Any) -> Trace:
        """Runs the call twice, and times each launch of the second run."""
        call = self.bind(*inputs, **keywords)
        call()
        return call.trace()

    def _split(self, keywords: dict[str, Any]) -> tuple[list[Tensor] | None, dict[str, Any]]:
        """Takes the outputs and the parameters out of the keywords."""
        params = {name: keywords.pop(name) for name in self._params if name in keywords}
        out = keywords.pop("out", None) if self._takes_out else None
        if out is None:
            return None, params
        outputs = list(out) if isinstance(out, list | tuple) else [out]
        for tensor in outputs:
            if not isinstance(tensor, Tensor):
                raise Error("out takes tensors; the context's tensor() makes one of an array")
            tensor._check_writable()
        return outputs, params

    def _as_tensors(self, inputs: Sequence[Any]) -> list[Tensor]:
        """Python's numbers and lists take the type that suits the other inputs."""
        context = self._context
        typed = [None if type(each) in TYPELESS else context.tensor(each) for each in inputs]
        return [
            context._constant(each, self._type_for(at, typed)) if tensor is None else tensor
            for at, (each, tensor) in enumerate(zip(inputs, typed, strict=True))
        ]

    def _type_for(self, index: int, typed: list[Tensor | None]) -> str | None:
        known = {at: tensor.type for at, tensor in enumerate(typed) if tensor is not None}
        forms = [form for form in self._description.input_types() if len(form) == len(typed)]
        if self._description.is_built_in:
            # Only where's first input has a type of its own.
            fixed = {form[index] for form in forms} == {"bool"} and len(typed) > 2
            others = [name for at, name in known.items() if at > 0 or len(typed) == 2]
            return "bool" if fixed else others[-1] if others and forms else None
        fitting = (form for form in forms if all(form[at] == name for at, name in known.items()))
        return next((form[index] for form in fitting), None)

    def _new_plan(
        self, inputs: Sequence[Tensor], outputs: list[Tensor] | None, keywords: dict[str, Any]
    ) -> Plan:
        given = {name: value for name, value in keywords.items() if value is not None}
        of_output = {
            name: given.pop(name)
            for name in OF_THE_OUTPUT
            if name in given.keys() - self._options.keys()
        }
        if unknown := given.keys() - self._options.keys():
            known = ", ".join([*self._options, *sorted(self._params), *OF_THE_OUTPUT[:3]])
            raise Error(f'{self.__name__} has no keyword "{min(unknown)}"; it has {known}')
        if len(inputs) == len(self._description.of_kind("input")):
            given = {name: part.usual for name, part in self._options.items() if part.usual} | given
        options = tuple((name, option_value(name, value)) for name, value in given.items())
        op = (self.__name__, type_name(of_output["dtype"]) if "dtype" in of_output else "", options)
        descs = tuple(tensor._desc for tensor in inputs)
        try:
            return self._plan_for(op, descs, outputs, of_output)
        except OverflowError as error:
            raise Error(f"{self.__name__}: {error}") from None

    def _plan_for(
        self,
        op: "_native.Op",
        inputs: tuple[Desc, ...],
        outputs: list[Tensor] | None,
        of_output: dict[str, Any],
    ) -> Plan:
        context = self._context
        if "shape" in of_output and (inputs or outputs):
            raise Error("shape is only for an op that has neither an input nor an out")
        results = tuple(tensor._desc for tensor in outputs or ())
        if "shape" in of_output:
            results = (
                quantised(
                    Desc(op[1] or "f32", extents(of_output["shape"])), of_output.get("quant")
                ),
            )
        context._provide(self._description, op, inputs, results)
        if not results:
            inferred = _native.infer(context._handle, False, op, inputs, len(self._output_names))
            results = tuple(quantised(Desc(*desc), of_output.get("quant")) for desc in inferred)
        return Plan(_native.plan_create(context._handle, op, inputs, results), results)
