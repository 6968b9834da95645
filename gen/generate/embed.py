"""Writes the generator's Lua and the templates as a C table, so that `kiln` needs no data files."""

import sys
from pathlib import Path


def main(output: Path, depfile: Path, root: Path) -> None:
    runtime = root / "runtime"
    shared_headers = [runtime / "bundle/costs.h", runtime / "shape/walk.h"]
    shared_headers += runtime.glob("engines/*/*_job.h")
    files = {path.relative_to(runtime).as_posix(): path for path in shared_headers}
    for folder, prefix in (("gen/lua", ""), ("templates", ""), ("cache/tuning", "tuning/")):
        for path in (root / folder).rglob("*"):
            if path.suffix in (".lua", ".cl"):
                files[prefix + path.relative_to(root / folder).as_posix()] = path

    lines = ['#include "generate/files.h"', "", "const struct embedded_file embedded_files[] = {"]
    for name, path in sorted(files.items()):
        text = ",".join(str(byte) for byte in path.read_bytes() + b"\0")
        source = path.relative_to(root).as_posix()
        lines.append(f'    {{"{name}", "{source}", (const unsigned char[]){{{text}}}}},')
    output.write_text("\n".join([*lines, "    {0},", "};", ""]))

    # Listing the folders too makes a new file trigger a rebuild.
    inputs = sorted({*files.values(), *(path.parent for path in files.values())})
    escaped = [str(path).replace(" ", "\\ ") for path in (output, *inputs)]
    depfile.write_text(f"{escaped[0]}: {' '.join(escaped[1:])}\n")


if __name__ == "__main__":
    main(*(Path(argument) for argument in sys.argv[1:]))
