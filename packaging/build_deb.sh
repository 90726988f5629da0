#!/usr/bin/env bash
# Builds dist/herbscan_VERSION_ARCH.deb. It runs on the Debian release that built it, and on later ones.
set -euo pipefail
source "$(dirname "$0")/set_up.sh"
# Debian's own Python goes into the bundle. The libraries are those that the package is to depend on.
install_system_packages python3 python3-venv libpython3-dev binutils debhelper make \
    libcups2 libwayland-client0 libwayland-cursor0

/usr/bin/python3 "$ROOT/packaging/bundle/build.py"

version=$("$ROOT/build/bundle/environment/bin/python" -c 'import importlib.metadata as m; print(m.version("herbscan"))')
stage="$ROOT/build/deb/herbscan"
rm -rf "$ROOT/build/deb"
mkdir -p "$stage" "$ROOT/dist"
cp -r "$ROOT"/{packaging/debian,README.md,CHANGELOG.md,docs} "$stage"
cp -al "$ROOT/build/bundle/herbscan" "$stage"
cp "$ROOT/appliance/herbscan/appliance/qt/icon.svg" "$stage/herbscan.svg"
cat >"$stage/debian/changelog" <<END
herbscan ($version) stable; urgency=medium

  * See CHANGELOG.md.

 -- $(sed -n 's/^Maintainer: //p' "$stage/debian/control")  $(date -R)
END

(cd "$stage" && debian/rules binary >&2)
mv "$ROOT"/build/deb/herbscan_*.deb "$ROOT/dist"
ls "$ROOT/dist/herbscan_${version}_"*.deb
