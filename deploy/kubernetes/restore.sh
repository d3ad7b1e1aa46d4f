#!/bin/sh
# Gives a writer that has no $ENGRAM_DB the latest one in $REPLICA_URL, if there is any.
set -eu
umask 077

exec litestream restore -if-db-not-exists -if-replica-exists -integrity-check quick \
    -o "$ENGRAM_DB" "$REPLICA_URL"
