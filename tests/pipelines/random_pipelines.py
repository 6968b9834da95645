"""Draws a pipeline as Lua, and computes it step by step with NumPy.

What is drawn depends only on the seed, so one pipeline can be computed for inputs of many sizes.
"""

import random
from dataclasses import dataclass, replace

import numpy as np

DTYPES = {"u8": np.uint8, "i32": np.int32, "f16": np.float16, "f32": np.float32}
INPUTS = {"a": ("u8", "h w 3"), "b": ("f32", "h w 3"), "c": ("f16", "w 3"), "d": ("i32", "h 1 1")}
GAIN = 0.75


@dataclass(frozen=True)
class Value:
    name: str
    type: str
    axes: tuple  # Extents are equal if their names are.
    array: np.ndarray
    is_exact: bool = True  # NumPy gives the same bits.
    is_summed: bool = False  # The order of a sum may change its bits.

    @property
    def is_float(self):
        return self.type[0] == "f"

    @property
    def wide(self):
        return self.array.astype(np.float32) if self.is_float else self.array


def draw_inputs(seed, h, w):
    rng = np.random.default_rng(seed)
    shapes = {
        name: [{"h": h, "w": w}.get(axis) or int(axis) for axis in axes.split()]
        for name, (_, axes) in INPUTS.items()
    }
    return [
        rng.integers(0, 256, shapes["a"], np.uint8),
        rng.standard_normal(shapes["b"], np.float32),
        rng.standard_normal(shapes["c"]).astype(np.float16),
        rng.integers(-9, 9, shapes["d"], np.int32),
    ]


def broadcasts_to(small, large):
    pairs = zip(reversed(small), reversed(large), strict=False)
    return len(small) <= len(large) and all(axis in (other, "1") for axis, other in pairs)


class Drawing:
    def __init__(self, seed, inputs, steps):
        self.rng, self.lines = random.Random(seed), []
        self.values = [
            Value(name, type, tuple(axes.split()), array)
            for (name, (type, axes)), array in zip(INPUTS.items(), inputs, strict=True)
        ]
        kinds = [self.unary, self.with_number, self.binary] * 3
        kinds += [
            self.cast,
            self.move,
            self.move,
            self.pad,
            self.reduce,
            self.reduce,
            self.softmax,
            self.view,
        ]
        latest = self.rng.choice(self.values[:2])
        with np.errstate(all="ignore"):
            for _ in range(steps):
                latest = self.rng.choice(kinds)(latest)
        self.outputs = [latest, self.rng.choice(self.values[-steps:])][: self.rng.choice([1, 1, 2])]

    def add(self, code, like, array, **changes):
        value = replace(like, name=f"v{len(self.values)}", **changes)
        self.lines.append(f"local {value.name} = {code}")
        self.values.append(replace(value, array=np.asarray(array).astype(DTYPES[value.type])))
        return self.values[-1]

    def as_type(self, x, type):
        if x.type == type:
            return x
        limits = np.iinfo(DTYPES[type]) if x.is_float and type[0] != "f" else None
        array = np.clip(x.array.astype(np.float64), limits.min, limits.max) if limits else x.array
        return self.add(f'op.cast({x.name}, {{ output = "{type}" }})', x, array, type=type)

    def cast(self, x):
        # Rounding would turn a small error into a large one.
        return self.as_type(
            x, self.rng.choice(["u8", "i32", "f16", "f32"]) if x.is_exact else "f32"
        )

    def unary(self, x):
        forms = {"op.relu(X)": lambda v: np.maximum(v, 0), "op.abs(X)": np.abs, "-X": np.negative}
        forms["op.clamp(X, { min = 1, max = 90 })"] = lambda v: np.clip(v, 1, 90)
        smooth = {"op.sigmoid(X)": lambda v: 1 / (1 + np.exp(-v)), "op.tanh(X)": np.tanh}
        if x.is_float:
            forms |= smooth
            forms["op.leaky_relu(X, { alpha = named.gain })"] = lambda v: np.where(
                v < 0, v * np.float32(GAIN), v
            )
        code = self.rng.choice(sorted(forms))
        return self.add(
            code.replace("X", x.name),
            x,
            forms[code](x.wide),
            is_exact=x.is_exact and code not in smooth,
        )

    def with_number(self, x):
        if x.type == "u8" and self.rng.random() < 0.5:
            options = '{ scale = { 1, 32 }, round = "half-up", overflow = "saturate" }'
            code = f"op.mul({x.name}, 77, {options})"
            return self.add(code, x, np.minimum((x.array.astype(int) * 77 + 16) // 32, 255))
        text, number = self.rng.choice(
            [("3", 3), ("named.gain", GAIN), ("0.3", 0.3)][: 3 if x.is_float else 1]
        )
        operand = np.asarray(number, DTYPES[x.type]).astype(x.wide.dtype)
        sign, function = self.rng.choice([("+", np.add), ("-", np.subtract), ("*", np.multiply)])
        return self.add(f"{x.name} {sign} {text}", x, function(x.wide, operand))

    def binary(self, x):
        fitting = [
            y
            for y in self.values
            if broadcasts_to(y.axes, x.axes) and (y.is_exact or x.type == "f32")
        ]
        y = self.as_type(self.rng.choice(fitting or [x]), x.type)
        name, function = self.rng.choice(
            [("add", np.add), ("sub", np.subtract), ("maximum", np.maximum)]
        )
        first, second = self.rng.sample([x, y], 2)
        array, code = function(first.wide, second.wide), f"op.{name}({first.name}, {second.name})"
        return self.add(
            code, x, array, is_exact=x.is_exact and y.is_exact, is_summed=x.is_summed or y.is_summed
        )

    def axis_of(self, x):
        return self.rng.randrange(len(x.axes))

    def move(self, x):
        if self.rng.random() < 0.4:
            axis = self.axis_of(x)
            return self.add(f"op.reverse({x.name}, {{ {axis} }})", x, np.flip(x.array, axis))
        order = self.rng.sample(range(len(x.axes)), len(x.axes))
        code = f"op.permute({x.name}, {{ {', '.join(map(str, order))} }})"
        return self.add(
            code, x, x.array.transpose(order), axes=tuple(x.axes[axis] for axis in order)
        )

    def pad(self, x):
        widths = [(self.rng.randrange(3), self.rng.randrange(2)) for _ in x.axes]
        sides = [", ".join(str(width[side]) for width in widths) for side in (0, 1)]
        mode, options = self.rng.choice(
            [("value = 5", {"constant_values": 5}), ('mode = "replicate"', {"mode": "edge"})]
        )
        code = (
            f"op.pad({x.name}, {{ before = {{ {sides[0]} }}, after = {{ {sides[1]} }}, {mode} }})"
        )
        axes = tuple(
            f"{axis}+{sum(width)}" if sum(width) else axis
            for axis, width in zip(x.axes, widths, strict=True)
        )
        return self.add(code, x, np.pad(x.array, widths, **options), axes=axes)

    def reduce(self, x):
        name = self.rng.choice(["max", "mean", "argmax", "sum"][: 4 if x.is_exact else 2])
        if name == "mean" or name == "sum" and x.is_float:
            x = replace(self.as_type(x, "f32"), is_exact=False, is_summed=True)
        axis = self.axis_of(x)
        type = "i32" if name == "argmax" else x.type
        code = f'op.{name}({x.name}, {{ axes = {axis}, keep_dims = true, output = "{type}" }})'
        array = getattr(np, name)(
            x.array.astype(np.float64 if x.is_float else np.int64), axis, keepdims=True
        )
        return self.add(code, x, array, type=type, axes=(*x.axes[:axis], "1", *x.axes[axis + 1 :]))

    def softmax(self, x):
        x, axis = self.as_type(x, "f32"), self.axis_of(x)
        # The scale keeps an earlier error from growing in the exponential.
        powers = np.exp(
            (scaled := x.array.astype(np.float64) / 1024) - scaled.max(axis, keepdims=True)
        )
        code = f"op.softmax({x.name} / 1024, {{ {axis} }})"
        return self.add(
            code, x, powers / powers.sum(axis, keepdims=True), is_exact=False, is_summed=True
        )

    def view(self, x):
        axis = self.axis_of(x)
        name = x.axes[axis]

        def renamed(new):
            return (*x.axes[:axis], new, *x.axes[axis + 1 :])

        kind = self.rng.choice(["slice", "concat", "reshape"])
        if kind == "slice":
            code = f"op.slice({x.name}, {{ axis = {axis}, step = -2 }})"
            return self.add(
                code,
                x,
                np.flip(x.array, axis)[(slice(None),) * axis + (slice(None, None, 2),)],
                axes=renamed(f"{name}/2"),
            )
        if kind == "concat":
            y = self.unary(x)
            code = f"op.concat({{ {y.name}, {x.name} }}, {{ axis = {axis} }})"
            return self.add(
                code, y, np.concatenate([y.array, x.array], axis), axes=renamed(f"2({name})")
            )
        code = f"op.reshape(op.transpose({x.name}), {{ -1, {x.name}.shape[1] }})"
        return self.add(
            code, x, x.array.T.reshape(-1, len(x.array)), axes=(f"all of {x.name}", x.axes[0])
        )

    def lua(self, name, fuses):
        inputs = ", ".join(
            f'"{type} {label}[{axes.replace(" ", ", ")}]"' for label, (type, axes) in INPUTS.items()
        )
        lines = [*self.lines, "return " + ", ".join(value.name for value in self.outputs)]
        return (
            f'pipeline "{name}" {{ inputs = {{ {inputs} }}, params = {{ "f32 gain" }},\n'
            f"fuse = {str(fuses).lower()}, body = function(op, a, b, c, d, named)\n"
            + "\n".join(lines)
            + "\nend }\n"
        )
