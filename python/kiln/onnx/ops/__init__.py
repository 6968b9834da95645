"""ONNX's ops in terms of Kiln's. Importing a module adds its rows to the table."""

from . import (
    activations,
    arithmetic,
    constants,
    convolutions,
    decoders,
    fourier,
    fused,
    indexing,
    norms,
    pools,
    products,
    quantised,
    reductions,
    resize,
    shapes,
    slices,
)

__all__ = [
    "activations",
    "arithmetic",
    "constants",
    "convolutions",
    "decoders",
    "fourier",
    "fused",
    "indexing",
    "norms",
    "pools",
    "products",
    "quantised",
    "reductions",
    "resize",
    "shapes",
    "slices",
]
