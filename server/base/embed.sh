#!/bin/sh
# Prints the C source of the table that embedded.h declares, for the files named as arguments.
set -eu

echo '#include "server/base/embedded.h"'
echo 'const struct embedded_file embedded_files[] = {'
for path in "$@"; do
    echo "{\"$path\", {(const uint8_t[]){"
    xxd -i <"$path"
    echo ", 0}, $(wc -c <"$path")}},"
done
echo '{0}};'
