#!/usr/bin/env python3
"""Print the accuracy tables of docs/figures.md, by running a photolore binary on the shared albums and tables.

Every album is measured with weights that were fitted without its owner. With --weights, those from all the albums are
written too, as the program ships them.
"""

import argparse
import csv
import io
import json
import math
import re
import subprocess
import tempfile
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from itertools import pairwise
from pathlib import Path
from statistics import mean
from typing import Any

Row = dict[str, Any]
# The rows of `photolore eval --fit --ablations`, by album and then by variant.
Results = dict[str, dict[str, Row]]

DEFAULT = "ST-OCP"
MEASURES = ("f1", "class_recall", "segment_f1")
SOURCES = ("no sources", "no pictures", "pictures alone", "no clock repair", DEFAULT)
METHODS = ("S", "T", "OCP", "STOCP", "ST", DEFAULT)
REVIEWS = (DEFAULT, "ten corrections", "the rest, before ten corrections", "the rest, after ten corrections")
WEIGHTS_HEADER = """\
# Fitted on {albums} albums by `photolore eval --fit`, through
#   benches/accuracy.py target/release/photolore ../shared --photos FOLDER --weights src/narrate/weights.csv
"""
SCENES = {"Indoor": "indoor", "Night": "night", "Daylight": "outdoor-day"}
# Words that are in too many names to show that two names are of one place.
GENERIC = {"the", "of", "and", "museum", "museo", "musee", "center", "centre", "park", "house", "national", "at", "de"}


class Library:
    """A library in a scratch folder, and the binary that works on it."""

    def __init__(self, binary: Path, folder: Path) -> None:
        self.command = [str(binary), "--library", str(folder)]

    def run(self, *arguments: str | Path) -> str:
        done = subprocess.run([*self.command, *map(str, arguments)], capture_output=True, text=True, check=False)
        if done.returncode:
            raise SystemExit(done.stderr)
        return done.stdout

    def rows(self, *arguments: str | Path) -> list[Row]:
        rows: list[Row] = json.loads(self.run(*arguments, "--format", "json"))
        return rows


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    def cell(value: object) -> str:
        return f"{value:.2f}" if isinstance(value, float) else "" if value is None else str(value)

    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(cell, row)) + " |")
    print()


def read_csv(text: str) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(text)))


def average(rows: Iterable[Row], measures: Sequence[str] = MEASURES) -> list[float | None]:
    columns = zip(*([row[measure] for measure in measures] for row in rows), strict=True)
    known = ([value for value in column if value is not None] for column in columns)
    return [mean(values) if values else None for values in known]


def narrate(library: Library, album: Path, photos: Path) -> str:
    """Returns the album's owner."""
    about = json.loads((album / "album.json").read_text())
    contexts = [f"--context={album.parent / 'context' / name}" for name in about.get("context", [])]
    library.run("narrate", photos, "--domain", about["domain"], "--vision", *contexts)
    return str(about["repository"])


def fit(binary: Path, albums: dict[Path, Path], scratch: Path) -> tuple[Results, str]:
    """Takes each album's folder of photos, and returns the results and the table of weights."""
    libraries, weights = scratch / "libraries.csv", scratch / "weights.csv"
    with libraries.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["library", "truth", "owner"])
        for album, photos in albums.items():
            owner = narrate(Library(binary, scratch / album.name), album, photos)
            writer.writerow([album.name, (album / "truth.csv").resolve(), owner])
    results: Results = {album.name: {} for album in albums}
    for row in Library(binary, scratch).rows("eval", libraries, "--fit", weights, "--ablations"):
        results[row["library"]][row["variant"]] = row
    return results, weights.read_text()


def report_albums(results: Results) -> None:
    def means(variant: str, measures: Sequence[str] = MEASURES) -> list[float | None]:
        return average((variants[variant] for variants in results.values()), measures)

    rows = [[album, *average([variants[DEFAULT]])] for album, variants in results.items()]
    table(["album", *MEASURES], [*rows, ["mean", *means(DEFAULT)]])
    table(["evidence", *MEASURES], [[variant, *means(variant)] for variant in SOURCES])
    wide = ("precision", "recall", "f1", "correctness", "context", "segment_f1")
    table(["clustering", *wide], [[variant, *means(variant, wide)] for variant in METHODS])
    venues = ("venues_right", "venues_wrong", "venues_unnamed")
    at_venues = [
        (album, variant, variants[variant]) for album, variants in results.items() for variant in SOURCES[1::3]
    ]
    table(["album", "evidence", *venues], [[a, v, *map(row.get, venues)] for a, v, row in at_venues if row[venues[0]]])


def report_weights(results: Results, weights: str) -> None:
    def without(weight: str) -> list[float | None]:
        return average(variants[f"without {weight}"] for variants in results.values())

    rows = [[row["weight"], row["value"], *without(row["weight"])] for row in read_csv(weights)]
    table(["weight", "value", *(f"{measure} without it" for measure in MEASURES)], rows)


def report_corrections(results: Results) -> None:
    errors = [[variant, sum(variants[variant]["errors"] for variants in results.values())] for variant in REVIEWS]
    table(["photos", "errors"], errors)


def report_calibration(results: Results) -> None:
    rows: list[list[object]] = []
    for variant in (DEFAULT, "no pictures"):
        claims = [claim for variants in results.values() for claim in variants[variant]["confidences"]]
        for low, high in pairwise([0, 0.5, 0.7, 0.9, 1]):
            inside = [claim for claim in claims if low < claim[0] <= high]
            means = [mean(map(float, column)) for column in zip(*inside, strict=True)]
            rows.append([variant, f"{low}-{high}", len(inside), *means])
    table(["evidence", "confidence", "events", "claimed", "right"], rows)


def balanced_accuracy(pairs: Iterable[tuple[str, str | None]]) -> float:
    counts = Counter(pairs)
    totals = Counter(truth for truth, _ in counts.elements())
    return mean(counts[truth, truth] / total for truth, total in totals.items())


def report_scenes(library: Library, tables: Path, scratch: Path) -> None:
    """Each photo gets a day of its own, so that no neighbour helps."""
    photos = read_csv((tables / "scenes.csv").read_text())
    optics = ["FocalLength", "FNumber", "ExposureTime", "ISO", "Flash"]
    with (scratch / "scenes.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["SourceFile", "DateTimeOriginal", *optics])
        for at, photo in enumerate(photos):
            time = f"{date(2003, 1, 2) + timedelta(at):%Y:%m:%d} {int(photo['hour']):02}:30:00"
            writer.writerow([f"p{at}.jpg", time, *map(photo.get, optics)])
    library.run("narrate", scratch / "scenes.csv")
    query = """SELECT ?path ?scene { ?photo lore:path ?path ; lore:cluster/lore:descriptor ?descriptor .
        ?descriptor lore:descriptorType lore:scene ; lore:value ?scene ; lore:confidence ?sure } ORDER BY ?sure"""
    rows = read_csv(library.run("query", query, "--format", "csv"))
    said = {Path(row["path"]).stem: scene for row in rows if (scene := SCENES.get(row["scene"].split("#")[1]))}
    ours = [(photo["scene"], said.get(f"p{at}")) for at, photo in enumerate(photos)]

    def exposure(photo: dict[str, str]) -> float:
        return math.log2(float(photo["FNumber"]) ** 2 / float(photo["ExposureTime"]) / float(photo["ISO"]) * 100)

    def by_threshold(threshold: float) -> list[tuple[str, str | None]]:
        return [(photo["scene"], "outdoor-day" if exposure(photo) >= threshold else "indoor") for photo in photos]

    best = max((step / 2 for step in range(30)), key=lambda threshold: balanced_accuracy(by_threshold(threshold)))
    rules = [["photolore", balanced_accuracy(ours)], [f"EV100 >= {best}", balanced_accuracy(by_threshold(best))]]
    table(["scene rule", "balanced accuracy"], rules)


def words(name: str) -> set[str]:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    return set(re.findall(r"[a-z0-9]+", plain.replace("'", ""))) - GENERIC


def report_museums(library: Library, tables: Path) -> None:
    """A name is right if it shares at least half of the shorter name's telling words with the true one."""
    visits, extract = tables / "museum-visits.csv", tables / "museum-visits.osm.pbf"
    library.run("narrate", visits, "--domain", "vacation", "--context", extract)
    events = {Path(photo["path"]).name: photo["events"] for photo in library.rows("photos")}
    export = ["osmium", "export", str(extract), "--geometry-types=point", "--output-format=geojson"]
    places = [
        place for place in json.loads(subprocess.check_output(export))["features"] if "name" in place["properties"]
    ]

    def nearest(photo: dict[str, str]) -> str:
        north, east = float(photo["GPSLatitude"]), float(photo["GPSLongitude"])
        shrink = math.cos(math.radians(north))

        def distance(place: Row) -> float:
            x, y = place["geometry"]["coordinates"]
            return math.hypot((x - east) * shrink, y - north)

        return str(min(places, key=distance)["properties"]["name"])

    def ours(photo: dict[str, str]) -> str | None:
        return next((event["place"] for event in events.get(photo["SourceFile"], []) if event["place"]), None)

    def verdict(name: str | None, truth: str) -> str:
        if name is None:
            return "unnamed"
        a, b = words(name), words(truth)
        return "right" if name == truth or (a & b and 2 * len(a & b) >= min(len(a), len(b))) else "wrong"

    photos, verdicts = read_csv(visits.read_text()), ["right", "wrong", "unnamed"]
    rows = []
    for label, method in [("photolore", ours), ("nearest place", nearest)]:
        counts = Counter(verdict(method(photo), photo["TrueVenue"]) for photo in photos)
        rows.append([label, *(counts[name] for name in verdicts)])
    table(["museum visits", *verdicts], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the photolore to measure")
    parser.add_argument("shared", type=Path, help="the folder that holds albums/ and tables/")
    parser.add_argument("--photos", type=Path, help="a folder with ALBUM/photos for albums that come without pictures")
    parser.add_argument("--weights", type=Path, help="the file to write the weights to")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch, albums = Path(folder), {}
        for album in sorted(path.parent for path in args.shared.glob("albums/*/album.json")):
            homes = [album, *([args.photos / album.name] if args.photos else [])]
            if photos := next((home / "photos" for home in homes if (home / "photos").is_dir()), None):
                albums[album] = photos
        results, weights = fit(args.binary, albums, scratch)
        if args.weights:
            args.weights.write_text(WEIGHTS_HEADER.format(albums=len(albums)) + weights)
        report_albums(results)
        report_weights(results, weights)
        report_corrections(results)
        report_calibration(results)
        report_scenes(Library(args.binary, scratch / "scenes"), args.shared / "tables", scratch)
        report_museums(Library(args.binary, scratch / "museums"), args.shared / "tables")


if __name__ == "__main__":
    main()
