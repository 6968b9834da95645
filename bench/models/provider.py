"""Times one op through Kiln's provider in ONNX Runtime, beside a runner on its bundle."""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import onnx

import kiln

from .measure import build
from .peers import on_provider
from .timing import medians_in_turn

NAME = "KilnExecutionProvider"
MODEL = '<ir_version: 10, opset_import: ["" : 17]> m (float[n] x) => (float[n] y) { y = Neg(x) }'
LENGTHS = (16, 1 << 14, 1 << 22)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench.models.provider", description=__doc__)
    add = parser.add_argument
    add("--device", default="", metavar="D", help="cpu, gpu, an index or part of a name")
    add("--library", type=Path, default=Path("build/provider/libkiln_onnxruntime.so"))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        model, *outputs = (Path(folder, name) for name in ("m.onnx", "fast.onnx", "own.kiln"))
        onnx.save(onnx.parser.parse_model(MODEL), model)
        for output in outputs:
            build(model, output, [], options.device)
        session = on_provider(outputs[0], options.library, NAME, {"device": options.device})
        runner = kiln.Runner(kiln.open(outputs[1], device=options.device or None))
    print(runner.context.device.name)
    for length in LENGTHS:
        x = np.ones(length, np.float32)
        runs = [partial(session, {"x": x}), partial(runner.run, {"x": x})]
        provided, own, copy = medians_in_turn([*runs, partial(np.copyto, x.copy(), x)])
        print(
            f"{x.nbytes} bytes each way: {provided * 1e6:.1f} us through ONNX Runtime, "
            f"{own * 1e6:.1f} through a runner, and {copy * 1e6:.1f} for one copy"
        )


if __name__ == "__main__":
    main()
