#!/usr/bin/env bash
# packaging/test_deb.sh runs this as root inside a new Debian. Any step that fails ends it.
set -Eeuo pipefail
trap 'echo "Failed: $BASH_COMMAND" >&2' ERR

install() { apt-get install -y -qq --no-install-recommends "$@" >/tmp/apt.log 2>&1 || { cat /tmp/apt.log; return 1; }; }
analyst() { runuser -u analyst -- env -C /home/analyst "$@"; }
start() { setpriv --reuid=analyst --regid=analyst --init-groups env HOME=/home/analyst "$@" & started=$!; }
stop() { kill "$started"; wait "$started" || true; }
says() { grep -c -- "$1" >/dev/null; }
step() { echo "== $*"; }
within_a_minute() { for _ in {1..120}; do "$@" && return; sleep 0.5; done; return 1; }
focus() { timeout 60 xdotool search --sync --onlyvisible --name "$1" windowfocus --sync; sleep 2; }

mount -t devpts -o newinstance,ptmxmode=666 devpts /dev/pts  # for the serial emulator

step "With only its own dependencies, it scans"
install /srv/earlier.deb
[ ! -e /usr/bin/python3 ]
useradd --create-home analyst
analyst herbscan scan FIRST --yes | says SIMULATED

step "An upgrade waits for herbscan to be closed, and keeps the lab"
start QT_QPA_PLATFORM=offscreen herbscan
sleep 2
(dpkg --install /srv/new.deb 2>&1 || true) | says "herbscan is running"
stop
install --reinstall /srv/new.deb
analyst herbscan results | says FIRST

step "It reports, trains and examines itself"
analyst herbscan report 1 --language zh -o chinese.pdf
analyst herbscan simulate --samples 64 -o scans.csv
analyst herbscan-train fit scans.csv --preset gastrodia -o mine.hsm >/dev/null
analyst herbscan-train report mine.hsm -o validation.pdf
analyst herbscan predict mine.hsm scans.csv -o answers.xlsx
analyst herbscan doctor --bundle support.zip

step "It drives each instrument's emulator"
for kind in asd nano; do
    start herbscan emulate "$kind" >/tmp/url
    within_a_minute test -s /tmp/url
    analyst herbscan collect "$kind" --set tried --instrument "$(head -1 /tmp/url)" --yes
    stop
done

step "The window scans a sample and prints its report"
install xvfb xdotool cups printer-driver-cups-pdf poppler-utils desktop-file-utils
desktop-file-validate /usr/share/applications/herbscan.desktop
sed -i '/^Listen localhost/d; s/^Browsing.*/Browsing No/' /etc/cups/cupsd.conf
cupsd
within_a_minute lpadmin -p paper -v cups-pdf:/ -m lsb/usr/cups-pdf/CUPS-PDF_noopt.ppd -E 2>/dev/null
lpadmin -d paper
Xvfb -displayfd 1 -screen 0 1366x768x24 -nolisten tcp >/tmp/display 2>/dev/null &
within_a_minute test -s /tmp/display
export DISPLAY=":$(cat /tmp/display)"
start herbscan-window --kiosk --instrument 'sim:?scan_s=0'
focus '^herbscan$'
xdotool type SECOND
for _ in 1 2 3; do xdotool key F5 sleep 2; done
xdotool key ctrl+p
focus '^Print preview$'
xdotool key Return
focus '^Print$'
xdotool key Return
is_printed() { pdfimages -list /home/analyst/PDF/*.pdf 2>/dev/null | says image; }
within_a_minute is_printed
analyst herbscan reports | says SECOND
stop
pdftotext /home/analyst/chinese.pdf - | says 检测报告

step "Purging keeps each lab, the kiosk's too"
command install -d -o herbscan -g herbscan /var/lib/herbscan
runuser -u herbscan -- herbscan scan KIOSK --yes >/dev/null
apt-get purge -y -qq herbscan >/dev/null
[ ! -e /opt/herbscan ]
install /srv/new.deb
runuser -u herbscan -- herbscan results | says KIOSK
analyst herbscan results | says SECOND
analyst herbscan verify
