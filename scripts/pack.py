"""Put a built photolore, its manual and its licences into an archive and a wheel: pack.py BINARY FOLDER."""

import base64
import hashlib
import io
import json
import platform
import re
import subprocess
import sys
import sysconfig
import tarfile
import time
import zipfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
LICENCE_NAME = re.compile(r"(un)?licen[cs]e|copying|copyright|notice", re.IGNORECASE)
PREFACE = """\
photolore holds the Rust crates below, and RocksDB and LZ4, which oxrocksdb-sys carries.

horned-owl is under the LGPL. To relink photolore with another version of it, build photolore from its source.

Time zones and borders derive from OpenStreetMap (© OpenStreetMap contributors, ODbL), towns from GeoNames (CC BY 4.0),
and the coast from Natural Earth (public domain).
"""


def cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "--locked"], cwd=ROOT, text=True)


def notices(packages: list[dict[str, Any]]) -> bytes:
    """The licence of each crate in the binary. A text that several share stands once."""
    linked = set(cargo("tree", "--edges=normal,no-proc-macro", "--prefix=none", "--format={p}").split("\n"))
    lines, users = [PREFACE], dict[str, list[str]]()
    for package in packages:
        name = f"{package['name']} v{package['version']}"
        if name in linked:
            lines.append(f"{name}: {package['license']}")
            for path in sorted(Path(package["manifest_path"]).parent.rglob("*")):
                if LICENCE_NAME.match(path.name) and path.suffix != ".rs" and path.is_file():
                    users.setdefault(path.read_text(errors="replace"), []).append(name)
    lines += [f"\n==== {', '.join(dict.fromkeys(names))}\n\n{text}" for text, names in users.items()]
    return "\n".join(lines).encode()


def platform_tag() -> str:
    """The binary needs this machine's C library, or a later one."""
    library, version = platform.libc_ver()
    tag = f"manylinux_{version}_{platform.machine()}" if library == "glibc" else sysconfig.get_platform()
    return re.sub(r"[-.]", "_", tag)


def mode(name: str) -> int:
    return 0o755 if name.endswith("/photolore") else 0o644


def write_archive(path: Path, files: dict[str, bytes]) -> None:
    with tarfile.open(path, "w:gz", compresslevel=6) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size, member.mode, member.mtime = len(content), mode(name), int(time.time())
            archive.addfile(member, io.BytesIO(content))


def write_wheel(path: Path, files: dict[str, bytes], record: str) -> None:
    def row(name: str, content: bytes) -> str:
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
        return f"{name},sha256={digest},{len(content)}\n"

    rows = "".join(row(*file) for file in files.items()) + f"{record},,\n"
    with zipfile.ZipFile(path, "w") as wheel:
        for name, content in (files | {record: rows.encode()}).items():
            member = zipfile.ZipInfo(name)
            member.external_attr = (0o100000 | mode(name)) << 16
            wheel.writestr(member, content, zipfile.ZIP_DEFLATED)


def main(binary: Path, folder: Path) -> None:
    packages = json.loads(cargo("metadata", "--format-version=1"))["packages"]
    own = next(package for package in packages if package["name"] == "photolore")
    name, tag, program = f"photolore-{own['version']}", platform_tag(), binary.read_bytes()
    licences = {path.name: path.read_bytes() for path in ROOT.glob("LICENSE-*")} | {"NOTICE": notices(packages)}
    manual = {str(path.relative_to(ROOT)): path.read_bytes() for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*")]}
    folder.mkdir(parents=True, exist_ok=True)
    archive, wheel = folder / f"{name}-{tag}.tar.gz", folder / f"{name}-py3-none-{tag}.whl"
    write_archive(archive, {f"{name}/{k}": v for k, v in ({"photolore": program} | licences | manual).items()})
    fields = {"Name": "photolore", "Version": own["version"], "Summary": own["description"]}
    metadata = ["Metadata-Version: 2.4", *map(": ".join, fields.items()), *(f"License-File: {k}" for k in licences)]
    about = {f"licenses/{k}": v for k, v in licences.items()} | {
        "METADATA": "\n".join([*metadata, ""]).encode(),
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: photolore\nRoot-Is-Purelib: false\nTag: py3-none-{tag}\n".encode(),
    }
    files = {f"{name}.data/scripts/photolore": program} | {f"{name}.dist-info/{k}": v for k, v in about.items()}
    write_wheel(wheel, files, f"{name}.dist-info/RECORD")
    print(archive, wheel, sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
