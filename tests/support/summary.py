"""Lists what the last `meson test` skipped, and why. With --strict, an unplanned skip fails."""

import json
import re
import sys
from collections import defaultdict
from pathlib import Path

PLANNED = "it is in the full suite"
SKIP = re.compile(r"^\[SKIP\] (\S+): (.*)$", re.MULTILINE)


def skips_in(log):
    by_reason = defaultdict(set)
    for line in log.read_text().splitlines():
        result = json.loads(line)
        output = result.get("stdout") or ""
        if result["result"] == "SKIP":
            by_reason[output.strip()].add(result["name"].removeprefix("kiln:").replace(" ", ""))
        for name, reason in SKIP.findall(output):
            by_reason[reason].add(name)
    return by_reason


def main(log, *options):
    skips = skips_in(Path(log))
    for reason, names in sorted(skips.items()):
        print(f"Skipped, because {reason}:", *sorted(names), sep="\n  ")
    if not skips:
        print("Nothing was skipped.")
    if "--strict" in options and skips.keys() - {PLANNED}:
        sys.exit("Only the full suite's tests may be skipped here.")


if __name__ == "__main__":
    main(*sys.argv[1:])
