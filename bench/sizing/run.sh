#!/bin/bash
# Takes the figures in docs/library.md. Usage: run.sh build/bench/bin/sizing-bench [cuda:0]
set -eu
bench=("$1" "${2:-cuda:0}")
sizes=(16 256 4096)
LULL_CACHE=$(mktemp -d)
export LULL_CACHE
trap 'rm -r "$LULL_CACHE"' EXIT

for mib in "${sizes[@]}"; do
    "${bench[@]}" sweep "$mib"
    "${bench[@]}" start "$mib"
    "${bench[@]}" start "$mib"
done
"${bench[@]}" verify 16

# The holder ends when this script does, since that closes its input.
coproc holder { "${bench[@]}" hold 4; }
read -r held <&"${holder[0]}"
echo "Another process is $held."
for mib in "${sizes[@]}"; do
    "${bench[@]}" sweep "$mib"
done
