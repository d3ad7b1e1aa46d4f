#!/bin/sh
# Starts nginx in a pod. A job lives in the replica that took it, so nginx must be able to ask each
# of them. It looks up their addresses itself, and for that it needs a name server and a full name.
set -eu

awk '$1 == "nameserver" && !server { server = $2 ~ /:/ ? "[" $2 "]" : $2 }
     $1 == "search" { domain = $2 }
     END {
         print "resolver " server " valid=1s;"
         print "set $each_replica engram-replica-pods." domain ":8080;"
     }' /etc/resolv.conf >/run/engram/pods.conf

exec nginx -e stderr -p /run/engram -c /etc/engram/nginx.conf
