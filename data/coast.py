#!/usr/bin/env python3
"""Write coast.bin.gz from the npm package world-atlas, which holds Natural Earth's land at 1:10 million as TopoJSON."""

import gzip
import json
import struct
import sys
import tarfile
from itertools import accumulate, pairwise
from pathlib import Path

# Positions are whole numbers of this many to the degree, which is about as fine as the source.
STEPS = 300


def rings(package: Path) -> list[list[tuple[int, int]]]:
    """Each outline of land or of a sea within it, as latitudes and longitudes."""
    with tarfile.open(package) as archive:
        file = archive.extractfile("package/land-10m.json")
        if file is None:
            raise SystemExit(f"{package} has no land-10m.json")
        topology = json.load(file)
    (x_step, y_step), (west, south) = topology["transform"]["scale"], topology["transform"]["translate"]

    def arc(index: int) -> list[tuple[int, int]]:
        xs, ys = (accumulate(axis) for axis in zip(*topology["arcs"][max(index, ~index)], strict=True))
        points = [(south + y * y_step, west + x * x_step) for x, y in zip(xs, ys, strict=True)]
        return [(round(lat * STEPS), round(lon * STEPS)) for lat, lon in points][:: 1 if index >= 0 else -1]

    polygons = (polygon for land in topology["objects"]["land"]["geometries"] for polygon in land["arcs"])
    return [[point for index in ring for point in arc(index)] for polygon in polygons for ring in polygon]


def encoded(ring: list[tuple[int, int]]) -> list[int]:
    """The number of corners, then the step to each. A ring that crosses the date line goes on past it."""
    numbers = [len(ring), *ring[0]]
    for (lat, lon), (next_lat, next_lon) in pairwise(ring):
        numbers += [next_lat - lat, (next_lon - lon + 180 * STEPS) % (360 * STEPS) - 180 * STEPS]
    return numbers


def main() -> None:
    numbers = [number for ring in rings(Path(sys.argv[1])) for number in encoded(ring)]
    data = gzip.compress(struct.pack(f"<{len(numbers)}i", *numbers), mtime=0)
    Path(__file__).with_name("coast.bin.gz").write_bytes(data)


if __name__ == "__main__":
    main()
