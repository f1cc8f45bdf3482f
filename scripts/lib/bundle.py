"""Usage: bundle.py TOOLCHAIN PROGRAM PREFIX

Copies the shared libraries that PROGRAM needs from the conda environment TOOLCHAIN to PREFIX/lib/rocmcheck, and the
licences of all that the program holds or brings to PREFIX/share/doc/rocmcheck/third-party.
"""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

LOADED_ON_DEMAND = ["libarchive.so.13"]
COMPILED_IN = ["cli11", "cpp-expected", "fmt", "nlohmann_json", "spdlog", "tomlplusplus", "zstd"]

NOTICE = """rocmcheck holds or brings the software below, as conda-forge builds it, less debugging symbols. Each folder
here has one package's licence and the recipe that built it, which names its source and holds any patches.

The libraries in lib/rocmcheck are linked dynamically, and you may replace them with your own builds.
Those under the LGPL are used under that licence. libstdc++ and libgcc come with the GCC Runtime Library Exception.

"""


@dataclass(frozen=True)
class CondaPackage:
    name: str
    version: str
    licence: str
    unpacked: Path
    files: frozenset[str]


def conda_packages(toolchain: Path) -> list[CondaPackage]:
    records = [json.loads(path.read_text()) for path in sorted(toolchain.glob("conda-meta/*.json"))]
    return [
        CondaPackage(r["name"], r["version"], r["license"], Path(r["extracted_package_dir"]), frozenset(r["files"]))
        for r in records
    ]


def patchelf(*arguments: str | Path) -> str:
    return subprocess.run(["patchelf", *arguments], check=True, capture_output=True, text=True).stdout


def copy_libraries(toolchain: Path, program: Path, folder: Path) -> list[Path]:
    """Returns the files that were copied. What the environment lacks is glibc's."""
    folder.mkdir(parents=True)
    names = patchelf("--print-needed", program).split() + LOADED_ON_DEMAND
    copied = []
    for name in names:
        source = (toolchain / "lib" / name).resolve()
        if source.exists() and not (folder / name).exists():
            subprocess.run(["strip", "--strip-unneeded", "-o", folder / name, source], check=True)
            patchelf("--force-rpath", "--set-rpath", "$ORIGIN", folder / name)
            names += patchelf("--print-needed", source).split()
            copied.append(source.relative_to(toolchain))
    patchelf("--force-rpath", "--set-rpath", "$ORIGIN/../lib/rocmcheck", program)
    return copied


def copy_licences(packages: list[CondaPackage], folder: Path) -> None:
    notice = NOTICE
    for package in packages:
        shutil.copytree(package.unpacked / "info/recipe", folder / package.name / "recipe")
        licences = [path for part in ("info/licenses", "share/licenses") if (path := package.unpacked / part).is_dir()]
        if not licences:
            sys.exit(f"{package.name} comes with no licence text")
        shutil.copytree(licences[0], folder / package.name, dirs_exist_ok=True)
        notice += f"{package.name} {package.version}: {package.licence}\n"
    (folder / "NOTICE").write_text(notice)


def main(toolchain: Path, program: Path, prefix: Path) -> None:
    copied = {str(path) for path in copy_libraries(toolchain, program, prefix / "lib/rocmcheck")}
    shipped = [one for one in conda_packages(toolchain) if one.name in COMPILED_IN or one.files & copied]
    copy_licences(shipped, prefix / "share/doc/rocmcheck/third-party")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]), Path(sys.argv[3]))
