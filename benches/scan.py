#!/usr/bin/env python3
"""Time `scan` beside exiv2 on files of full size: with a cold page cache, and on a share that is slow to answer.

Needs exiv2, and for the share FUSE and PyPI's fusepy.
"""

import argparse
import os
import random
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fuse import FUSE, FuseOSError  # type: ignore[import-untyped]

SIZE = 4 << 20
LATENCY = 0.005
TAGS = ["-KExif.Photo.DateTimeOriginal", "-KExif.GPSInfo.GPSLatitude", "-KExif.GPSInfo.GPSLongitude"]


class Share:
    """A read-only view of a folder, which waits before each answer."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def __getattr__(self, name: str) -> Any:
        return name in {"getattr", "readdir", "open", "read", "release"} or None

    def __call__(self, request: str, path: str, *arguments: Any) -> Any:
        source = self.root / path.lstrip("/")
        time.sleep(LATENCY * (request != "release"))
        match request:
            case "getattr":
                found = source.lstat()
                return {name: getattr(found, name) for name in ("st_mode", "st_size", "st_mtime", "st_nlink")}
            case "readdir":
                return os.listdir(source)
            case "open":
                return os.open(source, os.O_RDONLY)
            case "read":
                return os.pread(arguments[2], *arguments[:2])
            case "release":
                return os.close(arguments[0])
        raise FuseOSError(38)


def fill(folder: Path, cameras: Path, count: int) -> None:
    """Copies the cameras' JPEG files, and lengthens the picture data of each with bytes of its own."""
    originals = [path.read_bytes() for path in sorted(cameras.rglob("*")) if path.suffix.lower() == ".jpg"]
    for number in range(count):
        original, path = originals[number % len(originals)], folder / str(number // 100) / f"{number}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(original[:-2] + random.randbytes(SIZE).replace(b"\xff", b"\xfe") + original[-2:])
    os.sync()


def evict(files: list[Path]) -> None:
    for path in files:
        with path.open() as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def timed(commands: Sequence[Sequence[str | Path]]) -> float:
    start = time.perf_counter()
    for process in [subprocess.Popen(it, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) for it in commands]:
        process.wait()
    return time.perf_counter() - start


def compare(label: str, binary: Path, seen: Path, stored: Path) -> None:
    files, library = sorted(stored.rglob("*.jpg")), seen.with_suffix(".library")
    names = [seen / path.relative_to(stored) for path in files]
    runs: list[list[list[str | Path]]] = [[[binary, "scan", seen, "--library", library]]]
    runs += [[["exiv2", *TAGS, *names[at::count]] for at in range(count)] for count in (os.cpu_count() or 1, 32)]
    seconds = []
    for commands in runs:
        evict(files)
        # The kernel remembers a share's answers for a second.
        time.sleep(2)
        seconds.append(timed(commands))
    read = subprocess.check_output([binary, "photos", "--format=csv", "--library", library]).count(b".jpg")
    print(f"| {label}, {read} of {len(files)} files read |", *(f"{it:.2f} s |" for it in seconds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the photolore to measure")
    parser.add_argument("cameras", type=Path, help="a folder with JPEG files as cameras write them")
    parser.add_argument("--count", type=int, default=2_000)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        disk, share = Path(scratch, "disk"), Path(scratch, "share")
        fill(disk, args.cameras, args.count)
        print("| Files | photolore | exiv2, one for each core | 32 of exiv2 |\n|---|---|---|---|")
        compare("Cold disk", args.binary, disk, disk)
        share.mkdir()
        threading.Thread(target=lambda: FUSE(Share(disk), str(share), foreground=True, ro=True), daemon=True).start()
        try:
            time.sleep(1)
            compare("Share", args.binary, share, disk)
        finally:
            subprocess.run(["fusermount", "-u", share], check=False)


if __name__ == "__main__":
    main()
