"""Usage: tidy.py BUILD_FOLDER CACHE_FOLDER FILE...

Runs clang-tidy on the files that have changed since they were last clean.

clang-tidy spends nine tenths of a run in the standard headers, so the files that the build compiles together
(cmake/Units.cmake) are checked together too.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Tuple

TIDY = "clang-tidy-19"
BATCH_SIZE = 40
STANDS_ALONE = re.compile(r"/tests/(fuzz|fixtures|device/runtimes)/|/main\.cpp$")
INCLUDE = re.compile(rb'^#include "([^"]+)"', re.MULTILINE)
DIAGNOSTIC = re.compile(r"^(/.+?):\d+:\d+: (?:fatal )?error: ", re.MULTILINE)

Flags = Tuple[str, ...]


@dataclass(frozen=True)
class Source:
    path: Path
    flags: Flags
    config: Path
    stamp: Path


@lru_cache(maxsize=None)
def direct_includes(file: Path) -> list[Path]:
    names = [name.decode() for name in INCLUDE.findall(file.read_bytes())]
    candidates = [folder / name for name in names for folder in (Path("src"), Path("tests"), file.parent)]
    return [path.resolve() for path in candidates if path.is_file()]


def reached_files(file: Path) -> list[Path]:
    reached = [file]
    for found in reached:
        reached += [path for path in dict.fromkeys(direct_includes(found)) if path not in reached]
    return reached


def flags_by_file(build: Path) -> dict[Path, Flags]:
    flags = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        flags[Path(entry["file"])] = tuple(words[1 : words.index("-o")])
    return flags


def unchecked_sources(build: Path, cache: Path, files: list[Path]) -> list[Source]:
    flags = flags_by_file(build)
    # Fuzz targets and fixtures are built outside CMake.
    usual_flags = flags[Path("tests/main.cpp").resolve()]
    tool = subprocess.run([TIDY, "--version"], capture_output=True, check=True).stdout
    sources = []
    for file in files:
        config = Path("tests/.clang-tidy" if Path("tests").resolve() in file.parents else ".clang-tidy")
        inputs = [Path(".clang-tidy"), config, *reached_files(file)]
        key = hashlib.sha256(tool + b"\0".join(path.read_bytes() for path in inputs)).hexdigest()
        sources.append(Source(file, flags.get(file, usual_flags), config, cache / key))
    return [source for source in sources if not source.stamp.exists()]


def check(build: Path, batch: list[Source]) -> bool:
    # The static analyzer looks into included .cpp files only under a name that holds "UnifiedSource".
    with tempfile.NamedTemporaryFile("w", dir=build, prefix="UnifiedSource", suffix=".cpp") as unit:
        unit.writelines(f'#include "{source.path}"\n' for source in batch)
        unit.flush()
        command = [TIDY, "--quiet", f"--config-file={batch[0].config}", unit.name, "--", *batch[0].flags, "-w"]
        result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if result.returncode != 0:
        print(result.stdout or result.stderr, file=sys.stderr)
    blamed = {Path(name) for name in DIAGNOSTIC.findall(result.stdout)}
    is_explained = blamed and blamed <= {source.path for source in batch} and "clang-diagnostic" not in result.stdout
    for source in batch:
        if result.returncode == 0 or (is_explained and source.path not in blamed):
            source.stamp.touch()
    return result.returncode == 0


def main(build: Path, cache: Path, files: list[Path]) -> int:
    cache.mkdir(parents=True, exist_ok=True)
    groups: dict[tuple[Flags, Path], list[Source]] = defaultdict(list)
    for source in unchecked_sources(build, cache, files):
        group = source.path if STANDS_ALONE.search(str(source.path)) else source.path.parent
        groups[source.flags, group].append(source)
    batches = [alike[at : at + BATCH_SIZE] for alike in groups.values() for at in range(0, len(alike), BATCH_SIZE)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda batch: check(build, batch), batches))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]), [Path(name).resolve() for name in sys.argv[3:]]))
