#!/usr/bin/env bash
# Plays the invoice case in a new folder: held, shown, overridden, published.
set -euo pipefail
folder=${1:?usage: demo.sh FOLDER}

# Shows a command, runs it, and stops unless it exits with the expected status.
play() {
    local expected=$1 status=0 word shown=""
    shift
    for word in "$@"; do
        if [[ $word == *" "* ]]; then shown+=" \"$word\""; else shown+=" $word"; fi
    done
    printf '\n$%s\n' "$shown"
    "$@" || status=$?
    if [[ $status != "$expected" ]]; then
        echo "Expected exit status $expected, got $status." >&2
        exit 2
    fi
}

play 0 dqrun init "$folder"
play 0 cd "$folder"
play 1 dqrun run
batch=$(basename archive/invoice/*)
play 0 dqrun show "$batch"
play 0 dqrun override "$batch" --rule 3 --reason "The supplier confirmed the March dates"
play 0 dqrun resume "$batch"
play 0 cat outbox/Invoice_202001.csv
play 0 dqrun report --output report.html
printf '\nThe project is in %s/. Open %s/report.html in a browser.\n' "$folder" "$folder"
