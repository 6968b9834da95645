"""What `meson install` leaves works on its own, wherever it is moved."""

import os
import re
from pathlib import Path

import numpy as np
import pytest
from harness import MUL, ROOT, assert_same, execute, full, require, square, write
from manual import block

BUILD_FOLDER = os.environ["KILN_BUILD_FOLDER"]


@pytest.fixture(autouse=True)
def without_the_built_libraries(monkeypatch):
    """Meson puts them on the loader's path, where they would hide the installed ones."""
    folders = os.environ.get("LD_LIBRARY_PATH", "").split(":")
    others = [folder for folder in folders if not folder.startswith(BUILD_FOLDER)]
    monkeypatch.setenv("LD_LIBRARY_PATH", ":".join(others))


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    install = ["meson", "install", "-C", BUILD_FOLDER, "--no-rebuild"]
    execute(*install, "--destdir", folder / "staged")
    (command,) = folder.glob("staged/**/bin/kiln")
    moved = command.parent.parent.rename(folder / "moved")
    description = find(moved, "kiln.pc")
    description.write_text(re.sub("^prefix=.*", f"prefix={moved}", description.read_text()))
    return moved


def find(prefix, name):
    (path,) = prefix.rglob(name)
    return path


def finding_kiln(prefix):
    return {"PKG_CONFIG_PATH": find(prefix, "kiln.pc").parent}


def pkg_config(prefix, *options):
    return execute("pkg-config", *options, "kiln", env=finding_kiln(prefix)).stdout.split()


def symbols(library, *options):
    listing = execute("nm", "--defined-only", "--extern-only", *options, library).stdout
    return set(re.findall(r"^\w+ \w (\S+)$", listing, re.MULTILINE))


def test_the_headers_are_installed(prefix):
    assert sorted(os.listdir(prefix / "include/kiln")) == sorted(os.listdir(ROOT / "include/kiln"))


def test_the_man_page_is_installed(prefix):
    assert ".TH KILN 1" in find(prefix, "man1/kiln.1").read_text()


def test_pkg_config_gives_the_commands_release(prefix):
    release = execute(prefix / "bin/kiln", "--version").stdout.split()[1:]
    assert pkg_config(prefix, "--modversion") == release


def test_the_shared_library_has_a_soname_and_no_lua(prefix):
    dynamic = execute("readelf", "--dynamic", find(prefix, "libkiln.so")).stdout
    assert "soname: [libkiln.so.0]" in dynamic and "lua" not in dynamic


def test_the_shared_library_exports_exactly_the_headers_functions(prefix):
    headers = "".join(path.read_text() for path in (prefix / "include/kiln").glob("*.h"))
    declared = set(re.findall(r"^KILN_API [^(]*\b(kiln_\w+)\(", headers, re.MULTILINE))
    assert symbols(find(prefix, "libkiln.so"), "--dynamic") == declared


def test_the_static_library_defines_only_kiln_symbols(prefix):
    assert {name[:5] for name in symbols(find(prefix, "libkiln.a"))} == {"kiln_"}


@full
def test_the_command_finds_the_installed_default_bundle(prefix):
    np.save("in.npy", np.uint8([1, 2, 3]))
    execute(prefix / "bin/kiln", "run", "reverse", "in.npy", "-o", "out.npy")
    assert_same(np.load("out.npy"), np.uint8([3, 2, 1]))
    assert pkg_config(prefix, "--variable=default_bundle") == [str(find(prefix, "default.kiln"))]


def test_the_commands_touch_neither_the_checkout_nor_the_build_folder(prefix):
    require("strace")
    watched = ["strace", "-f", "-A", "-o", "trace", "-e", "trace=file"]
    command = [*watched, prefix / "bin/kiln"]
    execute(*command, "build", write("app.lua", MUL), "--source-only", "-o", "source.kiln")
    execute(*watched, prefix / "bin/kiln-bake", "source.kiln", "-o", "app.kiln")
    square(command=command)
    trace = Path("trace").read_text()
    assert f'"{ROOT}/' not in trace and f'"{BUILD_FOLDER}/' not in trace


def test_a_program_links_the_static_library_and_a_bundle_as_c(prefix):
    example = ROOT / "examples/meson"
    execute(prefix / "bin/kiln", "build", example / "kernels.lua", "-o", "kernels.c")
    flags = pkg_config(prefix, "--cflags", "--libs", "--static")
    flags[flags.index("-lkiln")] = "-l:libkiln.a"
    strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
    execute("cc", *strict, "-I.", example / "squares.c", "kernels.c", "-o", "squares", *flags)
    assert execute("./squares").stdout == "1 4 9 16\n"


def build_with_cmake(example, prefix):
    require("cmake")
    source = ROOT / "examples" / example
    execute("cmake", "-S", source, "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    execute("cmake", "--build", "build")


def test_the_cmake_example(prefix):
    build_with_cmake("cmake", prefix)
    assert execute("build/largest", "build/kernels.kiln").stdout == "9 -2\n"


def test_the_manuals_cmake_builds_a_file_and_embeds_a_bundle(prefix):
    require("cmake")
    example = ROOT / "examples/meson"
    program = (example / "squares.c").read_text()
    write("app/app.c", re.sub(r"\bkernels(?=\.h|_kiln)", "linked", program))
    write("app/ops.lua", (example / "kernels.lua").read_text())
    opening = "cmake_minimum_required(VERSION 3.20)\nproject(app C)\nadd_executable(app app.c)\n"
    write("app/CMakeLists.txt", opening + block("docs/install.md", "cmake"))
    execute("cmake", "-S", "app", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    execute("cmake", "--build", "build")
    assert execute("build/app").stdout == "1 4 9 16\n"
    execute(prefix / "bin/kiln", "verify", "build/ops.kiln")


@full
def test_the_opencv_example_shares_a_umat(prefix):
    if not Path("/usr/include/opencv4/opencv2/core/ocl.hpp").exists():
        pytest.skip("OpenCV's headers are not installed")
    build_with_cmake("opencv", prefix)
    device = {"OPENCV_OPENCL_DEVICE": ":CPU:", "OPENCV_OPENCL_CACHE_ENABLE": "0"}
    assert execute("build/umat", env=device).stdout == "-1 0 1.5\n"
