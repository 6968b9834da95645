#!/bin/sh
# Stands in for a suite that cannot run, and says why.
echo "$1"
exit 77
