#!/usr/bin/env bash
# Rebuilds the demo method from simulated spectra: an SVM for origin, and one CNN for the six contents.
set -euo pipefail
source "$(dirname "$0")/set_up.sh"
install_system_packages
install_python_packages cnn

mkdir -p "$ROOT/build"
herbscan simulate -o "$ROOT/build/demo.csv" --seed 0
herbscan-train fit "$ROOT/build/demo.csv" --preset gastrodia --unit nm --signal absorbance \
    --recipe cnn --origin-recipe svm -o "$ROOT/models/herbscan/models/demo.hsm"
