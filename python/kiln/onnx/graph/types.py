"""The element types that ONNX and Kiln share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper

from ..errors import Invalid, Unsupported

Array = NDArray[Any]

NAMES: dict[int, str] = {
    TensorProto.BOOL: "bool",
    TensorProto.UINT8: "u8",
    TensorProto.INT8: "i8",
    TensorProto.UINT16: "u16",
    TensorProto.INT16: "i16",
    TensorProto.UINT32: "u32",
    TensorProto.INT32: "i32",
    TensorProto.UINT64: "u64",
    TensorProto.INT64: "i64",
    TensorProto.FLOAT16: "f16",
    TensorProto.BFLOAT16: "bf16",
    TensorProto.FLOAT: "f32",
    TensorProto.DOUBLE: "f64",
}
# These lie one to a byte, as this type, and have this many bits.
SUB_BYTES: dict[int, tuple[str, int]] = {
    code: (f"{name[0].lower()}8", int(name[-1]))
    for name, code in TensorProto.DataType.items()
    if name in ("INT2", "INT4", "UINT2", "UINT4")
}
DTYPES: dict[str, np.dtype[Any]] = {
    name: np.dtype(helper.tensor_dtype_to_np_dtype(code)) for code, name in NAMES.items()
}
BYTES = ("u8", "i8")
NARROW_FLOATS = ("f16", "bf16")
FLOATS = (*NARROW_FLOATS, "f32", "f64")


def type_of_code(code: int) -> str:
    if code not in TensorProto.DataType.values():
        raise Invalid(f"{code} is no element type")
    if code not in NAMES:
        raise Unsupported(f"of type {TensorProto.DataType.Name(code)}")
    return NAMES[code]


def stored_type(code: int) -> tuple[str, int | None]:
    """That of a model's tensor, and its bits if it has under eight."""
    return SUB_BYTES.get(code) or (type_of_code(code), None)
