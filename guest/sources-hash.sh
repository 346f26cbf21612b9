#!/usr/bin/env bash
# Prints a hash of everything that the built guest is made from.
set -euo pipefail
cd "$(dirname "$0")/.."
find wit guest -name target -prune -o -type f \
    \( -name '*.rs' -o -name '*.js' -o -name '*.wit' -o -name '*.wat' -o -name '*.patch' \
    -o -name '*.h' -o -name '*.sh' -o -name 'Cargo.*' \) -print |
    LC_ALL=C sort | xargs sha256sum | sha256sum | cut -d' ' -f1
