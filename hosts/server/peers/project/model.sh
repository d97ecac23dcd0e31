# shellcheck shell=sh
if grep -q slowly; then touch begun; sleep 60; fi
echo '"Hello"'
