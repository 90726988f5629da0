#!/usr/bin/env bash
# Times every feature. Options go to `python -m tests.benchmarks`; see its --help.
set -euo pipefail
source "$(dirname "$0")/set_up.sh"
install_system_packages xvfb xauth
install_python_packages dev

PYTHONPATH="$ROOT" python -m tests.benchmarks "$@"
