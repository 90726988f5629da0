#!/usr/bin/env bash
# Opens the bench, passing on any options. With no display it scans a simulated sample and writes its report.
set -euo pipefail
source "$(dirname "$0")/set_up.sh"
install_system_packages
install_python_packages train

if [ -n "${DISPLAY:-}${WAYLAND_DISPLAY:-}" ] || (($#)); then
    exec herbscan "$@"
fi

practice="$ROOT/build/practice"
mkdir -p "$practice"
echo "There is no display, so herbscan scans a simulated sample instead." >&2
result_id=$(herbscan scan DEMO-001 --instrument sim: --method demo --lab "$practice/lab" --yes --json |
    python -c 'import json, sys; row = json.load(sys.stdin); print(row["result_id"])')
herbscan results --lab "$practice/lab"
herbscan report "$result_id" --lab "$practice/lab" -o "$practice/report.pdf"
echo "The report of this simulated sample is $practice/report.pdf"
