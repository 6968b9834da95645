"""How to start each driver that `./dev test --full` unpacks into cache/tools/."""

import json
import os
import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from harness import ROOT, execute, in_private_mounts, require, write

TOOLS = ROOT / "cache/tools"
BAKE = os.environ["KILN_BAKE_COMMAND"]
HOURS = 7200
SERVES_ANY_CALL = re.compile("general|finish|dynamic")


@dataclass
class Driver:
    """Runs kiln-bake with that driver as the only one."""

    command: list
    env: dict = field(default_factory=dict)

    def bake(self, source, *options, **more):
        words = [*self.command, source, "-o", "app.kiln", *options]
        return execute(*words, env=self.env, timeout=HOURS, **more)

    def check(self, *options, status=0):
        words = [*self.command, "check", "app.kiln", "--json", "--no-timing", *options]
        result = execute(*words, env=self.env, timeout=HOURS, status=status)
        return json.loads(result.stdout)

    def scratch_takers(self):
        """The bytes of scratch memory of each fast kernel that takes any."""
        kernels = self.check("--calls=0")["kernels"]
        fast = [each for each in kernels if not SERVES_ANY_CALL.search(each["strategy"])]
        assert len(fast) >= 15
        return {each["kernel"]: each["private_bytes"] for each in fast if each["private_bytes"]}


def folder(name, remedy="`./dev test --full` fetches it"):
    if not (TOOLS / name / ".complete").exists():
        pytest.skip(f"the driver {name} is absent; {remedy}")
    return (TOOLS / name).resolve()


def only(library):
    return {"OCL_ICD_VENDORS": write("vendors/only.icd", f"{library}\n").parent.resolve()}


def from_conda(name):
    prefix = folder(name, "it needs micromamba") / "env"
    path = f"{prefix}/bin:{os.environ['PATH']}"
    return Driver([BAKE], {"OCL_ICD_VENDORS": prefix / "etc/OpenCL/vendors", "PATH": path})


def mesa_settings(root, name):
    own = {"RUSTICL_ENABLE": name, "MESA_SHADER_CACHE_DIR": folder(root) / "shader-cache"}
    return only("libRusticlOpenCL.so.1") | own


def inside(root, *commands):
    """Mesa finds libclc by a fixed path, and needs a newer C library."""
    return in_private_mounts(" && ".join(['mount --bind "$1/usr" /usr', *commands]), folder(root))


def llvmpipe(root="mesa"):
    return Driver([*inside(root), BAKE], mesa_settings(root, "llvmpipe"))


def intel_tools():
    """The environment in which `ocloc` and Intel's GPU driver run."""
    root = folder("intel-gpu")
    libraries = f"{root}/usr/lib/x86_64-linux-gnu:{root}/usr/lib"
    programs = Path("intel-bin").resolve()
    programs.mkdir(exist_ok=True)
    (programs / "ocloc").unlink(missing_ok=True)
    (programs / "ocloc").symlink_to(root / "usr/bin/ocloc")
    return {"LD_LIBRARY_PATH": libraries, "PATH": f"{programs}:{os.environ['PATH']}"}


def simulated_tiger_lake():
    library = folder("intel-gpu") / "usr/lib/x86_64-linux-gnu/intel-opencl/libigdrcl.so"
    simulation = {
        "NEOReadDebugKeys": "1",
        "SetCommandStreamReceiver": "1",
        "ProductFamilyOverride": "tgllp",
    }
    return Driver([BAKE], {**only(library), **intel_tools(), **simulation})


def root_cross_file(place):
    require("aarch64-linux-gnu-gcc", "qemu-aarch64")
    return write(place / "root.ini", f"[constants]\nroot = '{folder('pocl-arm64')}'")


def cross_compile(build):
    """Builds the runtime and kiln-bake for aarch64."""
    root = root_cross_file(build)
    files = [f"--cross-file={each}" for each in (ROOT / "cross/aarch64.ini", root)]
    options = ["-Dgenerator=false", "-Ddlopen_opencl=true", "-Dwerror=true"]
    execute("meson", "setup", build, ROOT, *options, *files)
    execute("ninja", "-C", build, "gen/kiln-bake", timeout=600)
    return build / "gen/kiln-bake"


@pytest.fixture(scope="module")
def arm_bake(tmp_path_factory):
    return cross_compile(tmp_path_factory.mktemp("arm"))


def emulated(root, program, *settings):
    flags = [word for setting in settings for word in ("-E", setting)]
    return ["qemu-aarch64", "-cpu", "cortex-a72", "-L", root, *flags, program]


def pocl_on_arm(program):
    root = folder("pocl-arm64")
    # PoCL runs a linker, which must be one that this machine can start.
    linker = shutil.which("aarch64-linux-gnu-ld")
    (libgcc,) = root.glob("usr/lib/gcc/*/*/libgcc.a")
    for name in "ld", "aarch64-linux-gnu-ld":
        script = f'#!/bin/sh\nexec {linker} "--sysroot={root}" "-L{libgcc.parent}" "$@"\n'
        write(f"linker/{name}", script).chmod(0o755)
    path = f"{Path('linker').resolve()}:{os.environ['PATH']}"
    # By its whole path, from which it finds its other files.
    library = root / "usr/lib/aarch64-linux-gnu/libpocl.so.2"
    return Driver(emulated(root, program), {**only(library), "PATH": path})


def mesa_on_arm(program, name, root="mesa-arm64", preload="", **env):
    """Mesa's compiler for a GPU that is only simulated, so that no kernel runs."""
    shim = f"LD_PRELOAD=/usr/lib/aarch64-linux-gnu/lib{name}_noop_drm_shim.so:{preload}"
    return Driver(emulated(folder(root), program, shim), mesa_settings(root, name) | env)


def mali_g610(program, preload=""):
    return mesa_on_arm(program, "panfrost", "mesa-unstable-arm64", preload, PAN_GPU_ID="a867")


def adreno_750(preload=""):
    """Debian builds this compiler for x86 too, where it is ten times faster than under QEMU."""
    shim = f"export LD_PRELOAD=/usr/lib/x86_64-linux-gnu/libfreedreno_noop_drm_shim.so:{preload}"
    env = mesa_settings("mesa-unstable", "freedreno") | {"FD_GPU_ID": "750"}
    return Driver([*inside("mesa-unstable", shim), BAKE], env)
