#!/usr/bin/env bash
# Runs the linter, the type checker, the import contracts and the tests. Options go to pytest.
set -euo pipefail
source "$(dirname "$0")/set_up.sh"
install_system_packages poppler-utils postgresql  # the tests start a server of their own, on loopback
install_python_packages dev

cd "$ROOT"
ruff check
ruff format --check
mypy
mypy --platform win32 --cache-dir .mypy_cache/win32
lint-imports
OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile "$@"
