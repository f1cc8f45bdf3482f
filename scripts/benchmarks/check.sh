# shellcheck shell=bash disable=SC2154 # scripts/bench sets the variables.

environment=$(input torch-2.8)
apt_install "$project/scripts/packages/strace.apt" || have strace || die "install strace first"

# count_calls COMMAND... prints how many of its system calls take a path or read a file or folder.
count_calls() {
  strace --follow-forks --summary-only --output "$work/.calls" \
    --trace=%file,read,pread64,getdents64,fstat "$@" >/dev/null 2>&1 </dev/null || true
  awk '$NF == "total" { print $4 }' "$work/.calls"
}

# compare_calls CASE PEER OUR_COUNT PEER_COUNT prints one row. On Lustre or NFS, these calls are what takes the time.
compare_calls() {
  awk -v name="$1" -v peer="$2" -v ours="$3" -v theirs="$4" 'BEGIN {
    printf "| %s | %d file calls | %s | %d file calls | %.1f |\n", name, ours, peer, theirs, theirs / ours }'
}

# make_venv COUNT makes a venv that sees the real torch, and has that many small distributions of its own.
make_venv() {
  local site=$work/$1/lib/python3.10/site-packages i
  "$environment/bin/python" -m venv --without-pip --system-site-packages "$work/$1"
  seq --format "$site/package%g-1.0.dist-info" "$1" | xargs -d '\n' mkdir
  seq --format "$site/package%g" "$1" | xargs -d '\n' mkdir
  for ((i = 1; i <= $1; i++)); do
    : >"$site/package$i/__init__.py"
    printf 'Metadata-Version: 2.1\nName: package%d\nVersion: 1.0\n' "$i" >"$site/package$i-1.0.dist-info/METADATA"
    printf 'package%d/__init__.py,,\n' "$i" >"$site/package$i-1.0.dist-info/RECORD"
  done
}

# beside_collect_env CASE PREFIX
beside_collect_env() {
  local ours=("$rocmcheck" --python "$2") peer=("$2/bin/python" -m torch.utils.collect_env)
  runs=3 compare "$1" collect_env "${ours[@]}" --- "${peer[@]}"
  compare_calls "$1" collect_env "$(count_calls "${ours[@]}")" "$(count_calls "${peer[@]}")"
}

beside_collect_env "check conda-forge's torch 2.8" "$environment"
for count in 300 3000; do
  make_venv "$count"
  beside_collect_env "check it with $count more distributions" "$work/$count"
done
