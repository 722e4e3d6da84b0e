#!/usr/bin/env python3
"""Print the precision at 10 of `photolore search` on the shared albums in one library, beside the image model alone.

A row of sentences.csv says which photos answer a sentence: those of some albums whose truth has a class or a venue, or
that were taken on some days. The image model alone gets the whole sentence, in quotes.
"""

import argparse
import csv
import json
import re
from pathlib import Path
from statistics import mean

from accuracy import Library, Row, read_csv, table

TOP = 10


def labelled(library: Library, shared: Path, albums: dict[str, Path]) -> dict[str, Row]:
    """Each photo's row of its truth table, with its album and time, by its path."""
    times = {photo["path"]: photo["time"] or "" for photo in library.rows("photos")}
    photos = {}
    for album, folder in albums.items():
        for row in read_csv((shared / "albums" / album / "truth.csv").read_text()):
            path = str(folder / row["file"])
            photos[path] = {**row, "album": album, "time": times[path]}
    return photos


def answers(question: Row, photo: Row) -> bool:
    classes, venue = question["classes"], question["venue"]
    return bool(
        re.search(question["albums"], photo["album"])
        and re.match(question["days"], photo["time"])
        and (not classes or classes in photo["accept"].split("|"))
        and (not venue or (photo.get("venue") and re.search(photo["venue"], venue)))
    )


def precision(library: Library, text: str, right: set[str]) -> float:
    """A sentence with fewer than ten answers is judged by as many as it has. A missing photo counts as wrong."""
    count = min(TOP, len(right))
    found = [row["name"] for row in library.rows("search", text, "--limit", str(count)) if row["kind"] == "photo"]
    return len(right.intersection(found)) / count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the photolore to measure")
    parser.add_argument("shared", type=Path, help="the folder that holds albums/")
    parser.add_argument("photos", type=Path, help="a folder with ALBUM/photos for albums that come without pictures")
    parser.add_argument("library", type=Path, help="the library to make, or to bring up to date")
    args = parser.parse_args()
    albums, contexts = {}, set()
    for about in sorted(args.shared.glob("albums/*/album.json")):
        homes = (about.parent / "photos", args.photos / about.parent.name / "photos")
        albums[about.parent.name] = next(home for home in homes if home.is_dir()).resolve()
        contexts.update(json.loads(about.read_text()).get("context", []))
    library = Library(args.binary, args.library)
    options = [f"--context={args.shared / 'albums' / 'context' / name}" for name in sorted(contexts)]
    library.run("narrate", *albums.values(), "--vision", *options)
    photos = labelled(library, args.shared, albums)
    scores = {}
    with Path(__file__).with_name("sentences.csv").open() as file:
        for question in csv.DictReader(file):
            right = {path for path, photo in photos.items() if answers(question, photo)}
            text = question["sentence"]
            scores[text] = [precision(library, text, right), precision(library, f'"{text}"', right)]
    means = [mean(column) for column in zip(*scores.values(), strict=True)]
    table(["sentence", "photolore", "image model"], [*([text, *it] for text, it in scores.items()), ["mean", *means]])


if __name__ == "__main__":
    main()
