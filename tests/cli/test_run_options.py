"""The options of `kiln run`."""

import numpy as np
import pytest
from harness import OPS_BUNDLE, assert_same, full, kiln, run, run_arguments, run_failure

CUBE = np.arange(24, dtype=np.uint8).reshape(2, 3, 4)
BYTES = [np.uint8([200, 100, 50, 10]), np.uint8([200, 3, 6, 30])]
HALVES = [np.int16([-3, 3, 5]), np.int16([1])]
CODES = [np.uint8([3, 4]), np.uint8([5])]
WIDE = ((0, 0), (1, 2), (5, 0))


def bf16_bits(values):
    return (np.float32(values).view(np.uint32) >> 16).astype(np.uint16)


@pytest.mark.parametrize(
    ("op", "options", "inputs", "expected"),
    [
        ("sum", "--axes 0,-1", [CUBE], CUBE.sum((0, 2), np.uint64)),
        ("sum", "--axes all", [CUBE], np.uint64(276)),
        ("sum", "--axes none", [CUBE], CUBE.astype(np.uint64)),
        ("sum", "--out-type u8", [CUBE], np.uint8(20)),
        ("SUM", "--out-type F32", [np.float16([60000, 60000])], np.float32(120000)),
        ("max", "--axes 1 --keep-dims", [CUBE], CUBE.max(1, keepdims=True)),
        ("argmax", "--out-type i32", [CUBE], np.int32(23)),
        ("reverse", "", [CUBE], np.flip(CUBE)),
        ("reverse", "--axes none", [CUBE], CUBE),
        ("reverse", "", [CUBE, np.int32([0, 9])], CUBE[::-1]),
        ("reverse", "--innermost-first", [CUBE, np.uint32([0])], CUBE[..., ::-1]),
        ("permute", "", [CUBE], CUBE.T),
        ("mul", "--overflow wrap", BYTES, np.uint8([64, 44, 44, 44])),
        ("mul", "--overflow saturate", BYTES, np.uint8([255] * 4)),
        ("mul", "--scale 1/255", BYTES, np.uint8([157, 1, 1, 1])),
        ("mul", "--out-type i16", BYTES, np.int16([-25536, 300, 300, 300])),
        ("mul", "--scale 0.5 --round zero", HALVES, np.int16([-1, 1, 2])),
        ("mul", "--scale 1/2 --round half-up", HALVES, np.int16([-1, 2, 3])),
        ("mul", "--scale 1/2 --round half-even", HALVES, np.int16([-2, 2, 2])),
        ("mul", "", [np.complex64([1 + 2j]), np.complex64([3 - 1j])], np.complex64([5 + 5j])),
        ("pad", "--pads 0:0,1:2,5:0 --mode constant", [CUBE], np.pad(CUBE, WIDE)),
        ("pad", "--pads 0:0,1:2,5:0 --mode replicate", [CUBE], np.pad(CUBE, WIDE, "edge")),
        ("pad", "--pads 0:0,1:2,5:0 --mode reflect", [CUBE], np.pad(CUBE, WIDE, "reflect")),
        ("pad", "--pads 0:0,1:2,5:0 --mode symmetric", [CUBE], np.pad(CUBE, WIDE, "symmetric")),
        ("pad", "--before 0,1,5 --after 0,2,0", [CUBE], np.pad(CUBE, WIDE)),
        ("fill_border", "--before 0,1,5 --after 0,2,0", [CUBE], np.pad(CUBE, WIDE)),
        ("copy", "--mode constant --scale 1 --value 0 --axes none", [CUBE], CUBE),
        ("pad", "--border 1 --axes all", [CUBE], np.pad(CUBE, 1)),
        ("fill_border", "--border 1", [CUBE], np.pad(CUBE, ((0, 0), (1, 1), (1, 1)))),
        ("fill_border", "--border 1 --value -2", [np.int16([5])], np.int16([-2, 5, -2])),
        ("fill_border", "--pads 0:0,1:2,5:0", [CUBE], np.pad(CUBE, WIDE)),
        ("fill", "--shape 2,3 --value 1.5", [], np.full((2, 3), 1.5, np.float32)),
        ("fill", f"--shape 1 --out-type u64 --value {2**64 - 1}", [], np.uint64([2**64 - 1])),
        ("fill", "--shape 1 --out-type c64 --value 1-2j", [], np.complex64([1 - 2j])),
        ("leaky_relu", "", [np.float32([-1, 2])], np.float32([-0.01, 2])),
        ("copy", "--device cpu", [CUBE], CUBE),
        ("mul", "--in-type bf16", [bf16_bits([1.5, -3]), bf16_bits([2])], bf16_bits([3, -6])),
        ("copy", "--in-type bf16", [np.float32([1 + 3 / 256])], bf16_bits([1 + 4 / 256])),
        ("cast", "--in-type bf16 --out-type f32", [bf16_bits([7]).view("V2")], np.float32([7])),
        ("cast", "--out-type bf16", [np.float32([-2.5])], bf16_bits([-2.5])),
        ("mul", "--in-quant 0.5:0 --out-quant 0.125:0", CODES, np.uint8([30, 40])),
        ("quantize", "--out-quant 1/255:0", [np.float32([0.2, 1])], np.uint8([51, 255])),
        ("mul", "--in-type qu8 --in-quant 1:1,2:3", CODES, np.uint8([9, 13])),
        (
            "quantize",
            "--out-type qi8 --out-quant 0.5:-3",
            [np.float32([1, 99])],
            np.int8([-1, 127]),
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_option_gives(op, options, inputs, expected):
    assert_same(run(op, inputs, options), expected)


@pytest.mark.parametrize(
    ("op", "options", "inputs", "cause"),
    [
        ("mul", "", [CUBE, CUBE.T], "[2, 3, 4] and [4, 3, 2] do not broadcast"),
        ("mul", "", [CUBE], "takes 2 inputs, not 1"),
        ("mul", "--scale -1", BYTES, "scale"),
        ("mul", "--scale 1/0", BYTES, "scale"),
        ("sum", "--axes 3", [CUBE], "axis 3"),
        ("sum", "--axes 0,0", [CUBE], "axis 0"),
        ("sum", "--scale 2", [CUBE], "scale"),
        ("fill", "--value 256", [CUBE], "256"),
        ("pad", "--pads 1:1", [CUBE], "1 pairs, but the input has 3 axes"),
        ("clamp", "--param low=1", [CUBE], 'no parameter "low"; the op has min, max'),
        ("copy", "--in-type i32", [CUBE], "kiln run cast"),
        ("copy", "--in-type qu8", [CUBE], "needs --in-quant"),
        ("copy", "", [bf16_bits([7]).view("V2")], "--in-type bf16"),
        ("copy", "--device no-such-thing", [CUBE], "no-such-thing"),
        ("blur", "", [CUBE], 'no op "blur"'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_call_that_cannot_be_served_exits_with_1(op, options, inputs, cause):
    assert cause in run_failure(op, inputs, options)


@pytest.mark.parametrize(
    ("op", "options", "cause"),
    [
        ("sum", "--axes x", "--axes"),
        ("sum", "--keep", "unknown option --keep"),
        ("sum", "--out-type float", "float"),
        ("mul", "--scale 0,5", "a point for decimals"),
        ("mul", "--round up", "half-even, half-up or zero"),
        ("mul", "--overflow clip", "wrap or saturate"),
        ("pad", "--border 1 --mode wrap", "constant, replicate, reflect or symmetric"),
        ("pad", "--pads 1,1,1", "BEFORE:AFTER"),
        ("pad", "--border -1", "--border"),
        ("pad", "", "either --border or --pads"),
        ("sum", "--border 1", "takes no border"),
        ("sum", "--shape 2", "only for fill"),
        ("clamp", "--param 3", "NAME=VALUE"),
        ("copy", "--out-quant 1:0", "takes no --out-quant"),
    ],
)
def test_a_malformed_option_exits_with_2(op, options, cause):
    assert cause in run_failure(op, [CUBE], options, status=2)


@full
def test_the_default_bundle_is_found_without_being_named():
    words = run_arguments("reverse", [CUBE])
    kiln(*(word for word in words if word not in ("--bundle", OPS_BUNDLE)))
    assert_same(np.load("out.npy"), np.flip(CUBE))


def test_the_output_may_replace_the_input():
    np.save("both.npy", CUBE)
    result = kiln("run", "permute", "both.npy", "-o", "both.npy", "--bundle", OPS_BUNDLE)
    assert_same(np.load("both.npy"), CUBE.T)
    assert result.stdout + result.stderr == ""
