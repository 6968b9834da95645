#!/bin/sh
# Runs a Criterion program, and fails if it prints more than its seed and a clean summary. Oclgrind
# and the sanitizers report from each test's process, which Criterion still counts as passing.
output=$("$@" --color=never 2>&1)
status=$?
printf '%s\n' "$output"
[ $status -eq 0 ] || exit $status
! printf '%s\n' "$output" | grep -Eqv '^(KILN_TEST_SEED=|\[SKIP\]|\[====\] Synthesis: Tested: [1-9])'
