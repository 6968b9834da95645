"""Lists what the last `meson test` skipped, and how long each suite took.

With --strict, an unplanned skip fails.
"""

import json
import re
import sys
from collections import defaultdict
from pathlib import Path

PLANNED = "it is in the full suite"
SKIP = re.compile(r"^\[SKIP\] (\S+): (.*)$", re.MULTILINE)


def name_of(result):
    """Such as "cli/run"."""
    return result["name"].removeprefix("kiln:").replace(" ", "")


def skips_in(results):
    by_reason = defaultdict(set)
    for result in results:
        output = result.get("stdout") or ""
        if result["result"] == "SKIP":
            by_reason[output.strip()].add(name_of(result))
        for name, reason in SKIP.findall(output):
            by_reason[reason].add(name)
    return by_reason


def print_times(results):
    suites = defaultdict(dict)
    for result in results:
        suite, _, test = name_of(result).partition("/")
        if result["result"] != "SKIP":
            suites[suite][test] = result["duration"]
    print("Seconds for each suite, and its slowest test. Tests run in parallel.")
    for suite, tests in sorted(suites.items(), key=lambda item: -sum(item[1].values())):
        slowest = max(tests, key=tests.get)
        print(f"  {suite:<14}{sum(tests.values()):6.1f}   {slowest} {tests[slowest]:.1f}")


def main(log, *options):
    results = [json.loads(line) for line in Path(log).read_text().splitlines()]
    skips = skips_in(results)
    for reason, names in sorted(skips.items()):
        print(f"Skipped, because {reason}:", *sorted(names), sep="\n  ")
    if not skips:
        print("Nothing was skipped.")
    print_times(results)
    if "--strict" in options and skips.keys() - {PLANNED}:
        sys.exit("Only the full suite's tests may be skipped here.")


if __name__ == "__main__":
    main(*sys.argv[1:])
