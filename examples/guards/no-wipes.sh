#!/bin/sh
# The same naive guard as a Claude Code hook: the call comes on standard input, and exit code 2 refuses it.
if grep -q 'rm -rf'; then
  echo 'no rm -rf here' >&2
  exit 2
fi
