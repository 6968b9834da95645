"""Takes code out of the manual, and runs its shell commands."""

import os
import re
from pathlib import Path

from harness import KILN, ROOT, execute


def block(page, language, having=""):
    """The page's one block of code in that language that has those words."""
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
    (found,) = (code for kind, code in blocks if kind == language and having in code)
    return found


def general_only(manifest):
    """The same ops with no fast kernels, which take most of a build's time."""
    return re.sub(r'^(\w+ +(?:"\w+" )?\{)', r"\1 strategies = {},", manifest, flags=re.M)


def shell(script, **env):
    """Runs the lines with the built commands on the path, and gives what they printed."""
    path = f"{Path(KILN).parent}:{os.environ['PATH']}"
    return execute("sh", "-ec", script, env={"PATH": path, **env}).stdout
