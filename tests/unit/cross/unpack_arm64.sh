#!/bin/sh
# Usage: unpack_arm64.sh FOLDER PACKAGE...
#
# Unpacks Debian's arm64 packages into FOLDER. Unlike installing them, this needs no root, adds no
# architecture to dpkg, and does not force an upgrade of the machine's own C library.
set -eu

mkdir -p "$1"
root=$(realpath "$1")
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir -p lists/partial cache
if [ "$(id -u)" = 0 ]; then
    chown _apt . # run by root, APT downloads as this user
fi

apt_arm64() {
    apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 \
        -o Dir::State::Lists="$work/lists" \
        -o Dir::State::Status=/dev/null -o Dir::Cache="$work/cache" "$@"
}

apt_arm64 update
apt_arm64 download "$@"
for package in *.deb; do
    dpkg-deb --extract "$package" "$root"
done
