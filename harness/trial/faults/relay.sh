# Stands between the shim and the real guard, and spoils what passes as $fault says.

# The shim must see this process die, not one of its pipeline.
die() {
  kill -KILL $$
  exit
}

requests() {
  while IFS= read -r line; do
    case $fault:$line in guard-killed-by-call:*kills-the-guard*) die ;; esac
    printf '%s\n' "$line"
  done
}

replies() {
  while IFS= read -r line; do
    case $fault:$line in
      guard-other-version:*'"reply":"ready"'*) line="${line%%,*}"',"reply":"ready","version":"99.0.0"}' ;;
      *'"reply":"ready"'* | *'"reply":"working"'* | *'"reply":"noted"'*) ;;
      guard-killed-mid-call:*) die ;;
      guard-slow:*) for _ in $(seq 300); do printf ' ' && sleep 0.2 || exit; done ;;
      guard-nonsense:*) line='Segmentation fault? allow' ;;
      guard-answers-other-call:*) line='{"id":0,"reply":"allow"}' ;;
      guard-omits-reason:*'"reply":"refuse"'*) line="${line%%,*}"',"reply":"refuse"}' ;;
    esac
    printf '%s\n' "$line"
  done
}

case $fault in
  guard-exits-at-start)
    echo 'error while loading shared libraries' >&2
    exit 127
    ;;
  guard-killed-by-call) echo started >> "$state/starts.log" ;;
esac
requests | "$guard" "$@" | replies
