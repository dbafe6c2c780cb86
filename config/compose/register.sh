#!/bin/sh
# Usage: register.sh CONNECT_URL FILE...
# Posts each connector file to Connect. A connector that is there already is left as it is.
set -eu
url=$1
shift
for file in "$@"; do
  for _ in 1 2 3 4 5 6 7 8 9 10; do
    answer=$(curl -sS -w ' %{http_code}' -H 'Content-Type: application/json' -d "@$file" "$url/connectors")
    case $answer in
      *" 201" | *"already exists"*) echo "Registered $file" && continue 2 ;;
      *" 409" | *" 500") sleep 2 ;; # The worker is rebalancing.
      *) break ;;
    esac
  done
  echo "Connect refused $file: $answer" >&2
  exit 1
done
