# shellcheck shell=bash disable=SC2154 # scripts/bench sets the variables.

# A cluster made from the schema 1 fixture: each node has its own name, serials and free memory, and two are odd.
python3 - "$project/tests/fixtures/reports/schema-1.json" <<'PYTHON'
import json, os, sys

report = json.load(open(sys.argv[1]))
report["redacted"] = False
machine, gpus = report["facts"]["machine"], report["facts"]["gpus"]
os.mkdir("reports")
for node in range(1, 10001):
    machine.update(host_name=f"node{node:05}", memory_available_bytes=node << 20, memory_bytes=(1 << 39) + (node << 12))
    machine["driver"]["version"] = "6.3.6" if node in (17, 4000) else "6.8.5"
    for index, gpu in enumerate(gpus):
        gpu["uuid"] = f"GPU-{node:012x}{index:04x}"
    with open(f"reports/node{node:05}.json", "w") as file:
        file.write(json.dumps(report, indent=2))
PYTHON

# The peer is what an administrator would type: drop the noise, and count the distinct rest.
runs=1 compare "diff 10,000 reports ($(du -sm reports | cut -f1) MB)" "jq, sort and uniq" \
  "$rocmcheck" diff reports --- \
  sh -c "jq -c '.facts | del(.machine | .host_name, .memory_bytes, .memory_available_bytes) | del(.gpus[].uuid)' \
    reports/*.json | sort | uniq -c"
