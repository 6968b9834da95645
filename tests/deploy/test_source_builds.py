"""Other ways to build Kiln itself."""

import shutil
import tarfile
from pathlib import Path

import pytest
from harness import MUL, ROOT, build, execute, full, require, square, write

pytestmark = full

RUNTIME_ONLY = ["-Dgenerator=false", "-Ddlopen_opencl=true", "-Dwerror=true"]


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a new repository, so that changes not yet committed are tested too."""
    require("git")
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    copy = tmp_path_factory.mktemp("repository")
    listing = execute("git", "-C", ROOT, "ls-files", "-z", "-co", "--exclude-standard").stdout
    for name in listing.split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    git = ["git", "-C", copy, "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    execute(*git, "init")
    execute(*git, "add", ".")
    execute(*git, "commit", "--no-gpg-sign", "--message", "Copy the working tree")
    return copy


def compile_project(source, *options, targets=()):
    log = execute("meson", "setup", "build", source, *options).stdout
    execute("ninja", "-C", "build", *targets, timeout=600)
    return log


def test_the_meson_example_uses_kiln_as_a_git_subproject(repository):
    example = repository / "examples/meson"
    compile_project(example, "--force-fallback-for=kiln", "--buildtype=plain", targets=["squares"])
    assert (example / "subprojects/kiln/.git").exists()
    program = shutil.move("build/squares", "squares")
    shutil.rmtree("build")
    assert execute(Path(program).resolve()).stdout == "1 4 9 16\n"


def test_a_release_archive_configures(repository):
    execute("meson", "setup", "build", repository, "-Dgenerator=false")
    execute("meson", "dist", "-C", "build", "--no-tests", "--formats=gztar")
    (archive,) = Path("build/meson-dist").glob("kiln-*.tar.gz")
    with tarfile.open(archive) as contents:
        assert any(name.endswith("/LICENSE") for name in contents.getnames())
    execute("tar", "-xf", archive)
    execute("meson", "setup", "unpacked", archive.name.removesuffix(".tar.gz"))


PIXEL_LIBRARY = """
#include <dlfcn.h>
static void *real;
void enableOpenCL(void) { real = dlopen("libOpenCL.so.1", RTLD_NOW); }
void *loadOpenCLPointer(const char *name) { return real ? dlsym(real, name) : 0; }
"""


def check_the_library_that_is_opened():
    words = ["build/gen/kiln-bake", "check", "app.kiln", "--no-timing", "--calls=1"]
    message = execute(*words, env={"KILN_OPENCL_LIBRARY": "./absent.so"}, status=1).stderr
    assert "./absent.so: cannot open shared object file" in message
    execute("cc", "-shared", "-fPIC", write("pixel.c", PIXEL_LIBRARY), "-o", "pixel.so")
    assert "1 of 1" in execute(*words, env={"KILN_OPENCL_LIBRARY": "./pixel.so"}).stdout


def test_the_runtime_alone_is_small_and_links_neither_lua_nor_opencl():
    log = compile_project(ROOT, *RUNTIME_ONLY)
    assert "lua" not in log.lower() and not Path("build/gen/kiln").exists()
    execute("strip", "build/runtime/libkiln.so", "-o", "stripped.so")
    assert Path("stripped.so").stat().st_size < 450_000
    assert (
        "OpenCL" not in execute("readelf", "--dynamic", "stripped.so", "build/gen/kiln-bake").stdout
    )

    build(MUL, "--source-only", output="source.kiln")
    execute("build/gen/kiln-bake", "source.kiln", "-o", "app.kiln", "--no-cache")
    square()
    check_the_library_that_is_opened()
    example = ROOT / "examples/meson"
    build((example / "kernels.lua").read_text(), output="kernels.c")
    shutil.move("stripped.so", "libkiln.so.0")
    execute("cc", f"-I{ROOT}/include", "-I.", example / "squares.c", "kernels.c", "libkiln.so.0")
    assert execute("./a.out", env={"LD_LIBRARY_PATH": "."}).stdout == "1 4 9 16\n"
