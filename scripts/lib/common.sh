# shellcheck shell=bash
# Shared by the scripts. They keep their own output off stdout, which belongs to rocmcheck.

project=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cache=${ROCMCHECK_CACHE:-${XDG_CACHE_HOME:-${HOME:-}/.cache}/rocmcheck}
if ! mkdir -p "$cache" 2>/dev/null || [[ ! -w $cache ]]; then
  cache=$project/.cache
  mkdir -p "$cache"
fi
export ROCMCHECK_CACHE=$cache

say() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
}

die() {
  say "$@"
  exit 2
}

have() {
  command -v "$1" >/dev/null
}

# Prints the lines of package lists, less comments and blanks.
listed() {
  sed -e 's/[[:space:]]*#.*//' -e '/^[[:space:]]*$/d' "$@"
}

# Runs a command, and shows its output only if it fails.
quietly() {
  local log status=0
  log=$(mktemp)
  "$@" >"$log" 2>&1 </dev/null || status=$?
  if ((status != 0)); then
    tail -n 100 "$log" >&2
  fi
  rm -f "$log"
  return "$status"
}
