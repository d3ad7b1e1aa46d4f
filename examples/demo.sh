#!/usr/bin/env bash
# Starts a daemon on a free port, then trains, recalls, clusters and surveys the example signs.
# Usage, from the top of the source tree: demo.sh ENGRAMD FOLDER, where FOLDER gets the results.
set -euo pipefail

engramd=$1
folder=$2

mkdir -p "$folder"
rm -f "$folder"/demo.db*
: >"$folder/log"
env -u ENGRAM_API_KEY -u ENGRAM_READ_KEY -u ENGRAM_API_KEY_FILE -u ENGRAM_READ_KEY_FILE \
    "$engramd" --listen 127.0.0.1:0 --db "$folder/demo.db" 2>>"$folder/log" &
daemon=$!
trap 'kill "$daemon" 2>/dev/null && wait "$daemon"' EXIT

until address=$(grep -o 'http://[0-9.:]*' "$folder/log"); do
    kill -0 "$daemon" 2>/dev/null || { cat "$folder/log" >&2 && exit 1; }
    sleep 0.1
done

step() {
    printf '\n== %s\n' "$1"
}

call() {
    local path=$1
    shift
    curl --silent --show-error --fail-with-body --noproxy '*' "$@" "$address/v1/models/$path"
}

# Draws a model's 50 by 50 bits from standard input, two rows of pixels to a line.
draw() {
    jq -r '[range(0; 2500; 100) as $row | [range(50) as $x | .[$row + $x:$row + $x + 1]
            + .[$row + $x + 50:$row + $x + 51] | {"00": " ", "01": "▄", "10": "▀", "11": "█"}[.]]
            | add] | .[]'
}

step "Train a Hopfield memory on examples/signs"
call signs -X PUT >/dev/null
tar c -C examples signs | call 'signs/train?label_from=name' --data-binary @- |
    jq -r '"\(.added) signs stored, \(.stable) of them fixed points"'

step "Recall examples/noisy, where 30% of the pixels are flipped"
tar c --sort=name -C examples noisy | call signs/recall --data-binary @- |
    jq -r 'def pad(n): . + " " * (n - length);
           .results[] | (.id | pad(32)) + "-> " + (.label // "unknown" | pad(20))
           + "score \(.score * 100 | round / 100), "
           + if .restored then "restored exactly" else "overlap \(.overlap)" end'

step "The noisy stop sign, and what the network makes of it"
call noisy -X PUT -d '{"kind": "hamming"}' >/dev/null
call noisy/train -F image=@examples/noisy/stop.png >/dev/null
paste -d ' ' <(call noisy/patterns/1 | jq .bits | draw) \
    <(call 'signs/recall?include=bits' -F image=@examples/noisy/stop.png | jq .results[0].bits | draw)
call signs/recall -F image=@examples/noisy/stop.png -H 'Accept: image/png' -o "$folder/restored.png"
echo "The restored picture is in $folder/restored.png"

step "Cluster examples/signs with ART1"
call shapes -X PUT -d '{"kind": "art1"}' >/dev/null
tar c --sort=name -C examples signs | call shapes/cluster --data-binary @- |
    jq -r '.results | group_by(.cluster)[]
           | "cluster \(.[0].cluster): " + (map(.id | ltrimstr("signs/") | rtrimstr(".png")) | join(", "))'

step "Teach the drawings of examples/signs, and find them in examples/frame.jpg"
call road -X PUT -d '{"kind": "photo"}' >/dev/null
tar c --sort=name -C examples signs | call road/train --data-binary @- |
    jq -r '"\(.added) drawings taught"'
call road/detect --data-binary @examples/frame.jpg |
    jq -r '.results[0].detections[]
           | "\(.label // "unknown") at \(.box), score \(.score * 100 | round / 100)"'

step "Survey the made-up drive of examples/drive"
tar c -C examples drive | call 'road/survey?format=geojson&fov=70' --data-binary @- |
    tee "$folder/signs.geojson" |
    jq -r '.features[] | .geometry.coordinates as [$east, $north] | .properties
           | "\(.label // "unknown") at \($north), \($east), within \(.error) m"'
echo "The map, for QGIS or JOSM, is in $folder/signs.geojson"
