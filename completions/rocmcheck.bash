# shellcheck shell=bash
# Completion for rocmcheck. rocmcheck.bash is generated from rocmcheck.bash.in and the table of commands.

_rocmcheck_ids() {
  "$1" rules --json 2>/dev/null | sed -n 's/^ *"id": "\([a-z0-9-]*\)",$/\1/p'
}

_rocmcheck() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
  local commands='check preflight port fix run inspect explain selftest report diff rules' command='' options='' words='' word
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ $word == -- ]] && return
    [[ -z $command && " $commands " == *" $word "* ]] && command=$word
  done
  case ${command:-check} in
    check) options='--help --python --rocm --arch --root --image --env --from --require-gpu --require-hip --fail-on --strict --no-strict --ignore --config --no-config --format --full --json --output --no-redact --rules --color --verbose' ;;
    preflight) options='--help --compile --resolve --resolve-timeout --requirement --editable --group --python --rocm --arch --root --image --env --from --require-gpu --require-hip --fail-on --strict --no-strict --ignore --config --no-config --format --full --json --output --no-redact --rules --color --verbose' ;;
    port) options='--help --into --python --rocm --arch --env --strict --ignore --full --json --output --rules --color --verbose' ;;
    fix) options='--help --yes --requirement --editable --group --log --resolve-timeout --python --rocm --arch --env --require-gpu --require-hip --fail-on --strict --no-strict --ignore --config --no-config --format --full --json --output --no-redact --rules --color --verbose' ;;
    run) options='--help --force --log --resolve-timeout --python --rocm --arch --env --require-gpu --require-hip --fail-on --strict --no-strict --ignore --config --no-config --format --full --json --output --no-redact --rules --color --verbose' ;;
    inspect) options='--help --verify --python --rocm --arch --root --image --env --from --fail-on --strict --no-strict --ignore --config --no-config --format --full --json --output --no-redact --rules --color --verbose' ;;
    explain) options='--help --here --python --rocm --arch --root --image --env --from --fail-on --strict --no-strict --ignore --config --no-config --format --full --json --output --no-redact --rules --color --verbose' ;;
    selftest) options='--help --compile-only --device --elements --timeout --python --rocm --arch --root --image --env --from --require-gpu --require-hip --fail-on --strict --no-strict --ignore --config --no-config --format --full --json --output --no-redact --rules --color --verbose' ;;
    report) options='--help --log --selftest --schema --python --rocm --arch --root --image --env --from --require-gpu --require-hip --fail-on --strict --no-strict --ignore --config --no-config --format --full --json --output --no-redact --rules --color --verbose' ;;
    diff) options='--help --all --format --json --output --no-redact --rules --color --verbose' ;;
    rules) options='--help --test --format --json --rules --color --verbose' ;;
  esac
  case $previous in
    --arch) words='' ;;
    --image) words='' ;;
    --env) words='' ;;
    --require-hip) words='' ;;
    --fail-on) words='error warning never' ;;
    --format) words='text json markdown github junit' ;;
    --color) words='auto always never' ;;
    --resolve-timeout) words='' ;;
    --group) words='' ;;
    --device) words='' ;;
    --elements) words='' ;;
    --timeout) words='' ;;
    --ignore | rules) words=$(_rocmcheck_ids "${COMP_WORDS[0]}") ;;
    "${COMP_WORDS[0]}") words=$commands ;;
  esac
  [[ $current == -* ]] && words=$options
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _rocmcheck rocmcheck
