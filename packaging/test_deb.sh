#!/usr/bin/env bash
# Installs a package into a new, minimal Debian and uses it there. Needs root.
#   test_deb.sh PACKAGE.deb [EARLIER.deb]
# With an earlier package, that one makes the lab and is then upgraded. What was printed is left in build/test_deb.
set -euo pipefail
source "$(dirname "$0")/set_up.sh"
if (($# == 0 || EUID != 0)); then
    echo "Run as root: $0 PACKAGE.deb [EARLIER.deb]" >&2
    exit 2
fi
install_system_packages debootstrap

debian=$(mktemp -d /var/tmp/herbscan-debian.XXXXXX)
trap 'rm -rf --one-file-system "$debian"' EXIT
chmod 755 "$debian"
debootstrap --variant=minbase "${DEBIAN_RELEASE:-bookworm}" "$debian" >/dev/null
cp "$1" "$debian/srv/new.deb"
cp "${2:-$1}" "$debian/srv/earlier.deb"
cp "$ROOT/tests/package/use_package.sh" "$debian/srv"

# In namespaces of its own, so that its mounts and its processes end with it.
unshare --mount --pid --fork --root="$debian" --mount-proc \
    env -i PATH=/usr/sbin:/usr/bin LANG=C.UTF-8 DEBIAN_FRONTEND=noninteractive bash /srv/use_package.sh

mkdir -p "$ROOT/build/test_deb"
cp "$debian"/home/analyst/{*.pdf,PDF/*.pdf} "$ROOT/build/test_deb"
echo "The package works. Its reports and its printed page are in $ROOT/build/test_deb."
