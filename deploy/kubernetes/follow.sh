#!/bin/sh
# Keeps $ENGRAM_DB level with $REPLICA_URL, for an engramd --read-only.
#
# It always starts from a new copy: Litestream refuses to resume one that is ahead of the last
# snapshot. A daemon that is already running serves from memory meanwhile.
set -eu
umask 077

if [ -e "$ENGRAM_DB" ] && ! [ -e "$ENGRAM_DB.is-copy" ]; then
    echo "$ENGRAM_DB is not a replica's copy, so it stays; name another path in ENGRAM_DB" >&2
    exit 2
fi
touch "$ENGRAM_DB.is-copy"
rm -f "$ENGRAM_DB" "$ENGRAM_DB"-*
exec litestream restore -f -o "$ENGRAM_DB" "$REPLICA_URL"
