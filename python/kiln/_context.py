"""Contexts: a device, its queue and its ops."""

import difflib
import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from . import _native
from ._builder import Builder, Sources, prebuilt_sources
from ._description import Description, describe
from ._device import device_filter
from ._error import Error
from ._op import Op
from ._tensor_maker import TensorMaker
from ._types import Desc

FilePath = str | os.PathLike[str]

# These hold only source, and are here to describe the built-in ops and check calls of them.
BUILT_INS = Path(__file__).with_name("built-ins.kiln")
LIBRARY = Path(__file__).with_name("library.kiln")


class UnknownOp(Error, AttributeError, KeyError):
    __str__ = Error.__str__


class Context(TensorMaker):
    """A device and its ops, which threads may share. An op is a method, or `context["name"]`."""

    def __init__(
        self,
        bundles: Sequence[FilePath] = (),
        *,
        device: str | int | None = None,
        queue: Any = None,
        tag: str | None = None,
        bake_folder: FilePath | None = None,
        flush_every: int = 0,
        builds_calls: bool = False,
    ) -> None:
        """`kiln.open` and `kiln.build` are the usual ways to make one."""
        if queue is not None and device is not None:
            raise Error("give a device or a queue, not both")
        if flush_every < 0:
            raise Error("flush_every cannot be negative")
        opened = [_native.bundle_open(os.fsencode(path)) for path in bundles]
        adopted = (0, 0) if queue is None else (queue.context.int_ptr, queue.device.int_ptr)
        folder = None if bake_folder is None else os.fspath(bake_folder)
        handle = _native.context_create(
            opened, device_filter(device), tag, folder, adopted, flush_every
        )
        super().__init__(handle, 0 if queue is None else queue.int_ptr)
        self._builder = Builder(self.device, tag)
        self._lock = threading.RLock()
        # Runners share the queue, where one thread's bad data would fail another's run.
        self._run_lock = threading.Lock()
        self._descriptions: dict[str, Description] = {}
        self._ops: dict[str, Op] = {}
        self._built: list[str] = []
        self._built_ins = _native.bundle_open(bytes(BUILT_INS)) if builds_calls else None
        self._added = [
            (prebuilt_sources(path), describe(bundle))
            for path, bundle in zip(bundles, opened, strict=True)
        ]
        for _, found in self._added:
            self._learn(found)
        for known in (self._built_ins, _native.bundle_open(bytes(LIBRARY))) if builds_calls else ():
            self._learn(describe(known))

    def _learn(self, descriptions: list[Description]) -> None:
        for found in descriptions:
            known = self._descriptions.get(found.name)
            self._descriptions[found.name] = known.joined(found) if known else found
            if self._descriptions[found.name] != known:
                self._ops.pop(found.name, None)
                if isinstance(self.__dict__.get(found.name), Op):
                    del self.__dict__[found.name]

    def _check_not_hidden(self, sources: Sources, descriptions: list[Description]) -> None:
        """Earlier bundles win, so an edit to their files would silently have no effect."""
        later = {found.name.lower(): found for found in descriptions}
        for old_sources, earlier in self._added:
            edited = [path for path, old in old_sources.items() if sources.get(path, old) != old]
            for old in earlier if edited else ():
                if (new := later.get(old.name.lower())) and old.may_hide(new):
                    raise Error(
                        f'{edited[0]} has changed, and this context would keep its old "{old.name}"'
                        "; make a new context"
                    )

    def _add(self, bundle: object, sources: Sources) -> None:
        descriptions = describe(bundle)
        with self._lock:
            if (sources, descriptions) not in self._added:
                self._check_not_hidden(sources, descriptions)
                _native.context_add_bundle(self._handle, bundle)
                self._added.append((sources, descriptions))
                self._learn(descriptions)

    def load(self, bundle: FilePath) -> None:
        """Adds a prebuilt bundle's ops. Existing tensors work with them."""
        self._add(_native.bundle_open(os.fsencode(bundle)), prebuilt_sources(bundle))

    def build(self, manifest: FilePath) -> None:
        """Builds a manifest, unless it is cached, and adds its ops. It cannot replace any."""
        bundle, sources = self._builder.from_file(Path(manifest))
        self._add(_native.bundle_open(bytes(bundle)), sources)

    def _provide(
        self,
        description: Description,
        op: "_native.Op",
        inputs: tuple[Desc, ...],
        outputs: tuple[Desc, ...],
    ) -> None:
        """Builds the kernels that a call of a built-in op lacks, if this context does so."""
        if self._built_ins is None or not description.is_built_in:
            return
        if description.is_pipeline:
            entry = description.entry_for([desc.type for desc in inputs], dict(op[2]))
        else:
            types = [desc.type for desc in inputs[: len(description.of_kind("input"))]]
            spelling = "->".join(
                filter(None, [",".join(types), self._output_type(op, inputs, outputs)])
            )
            entry = f'{op[0]} {{ types = {{ "{spelling}" }} }}\n'
        with self._lock:
            if entry not in self._built:
                bundle = self._builder.from_text(entry, entry.strip())
                _native.context_add_bundle(self._handle, _native.bundle_open(bytes(bundle)))
                self._built.append(entry)

    def _output_type(
        self, op: "_native.Op", inputs: tuple[Desc, ...], outputs: tuple[Desc, ...]
    ) -> str:
        output = outputs[0].type if outputs else op[1]
        try:
            if inputs or not outputs:
                (desc,) = _native.infer(self._built_ins, True, (op[0], output, op[2]), inputs, 1)
                return str(desc[0])
        except Error as error:
            if error.status != "missing kernel":
                raise
        return output

    def check_answers(self, pipeline: str | None = None, folder: FilePath | None = None) -> None:
        """Raises an Error unless the pipeline gives its stored answers. `folder` records a pass."""
        path = None if folder is None else os.fspath(folder)
        _native.context_check_answers(self._handle, pipeline, path)

    def manifest(self) -> str:
        """The text of a manifest that serves the calls so far. Build it to ship them."""
        lines: list[str] = []
        for line in _native.context_manifest(self._handle).splitlines(True):
            is_repeat = line.startswith("include ") and line in lines
            is_built_in = " types = {" in line.partition(", expr")[0]
            if not is_repeat and not (is_built_in and self._built_ins is not None):
                lines.append(line)
        return "".join(sorted(self._built) + lines)

    @property
    def ops(self) -> list[str]:
        """The names of the ops and pipelines that can be called."""
        return sorted(name for name, known in self._descriptions.items() if known.has_kernels)

    def __getitem__(self, name: str) -> Op:
        if op := self._ops.get(name):
            return op
        if name not in self._descriptions:
            near = " or ".join(difflib.get_close_matches(name, self._descriptions))
            hint = f"did you mean {near}?" if near else "the context's `ops` lists them"
            raise UnknownOp(f'there is no op "{name}"; {hint}', "missing kernel")
        return self._ops.setdefault(name, Op(self, self._descriptions[name], self._provide))

    def __getattr__(self, name: str) -> Op:
        if name.startswith("_"):
            raise AttributeError(name)
        self.__dict__[name] = op = self[name]
        return op

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self.ops})

    def __repr__(self) -> str:
        return f"<kiln.Context on {self.device.name}>"
