"""Read photolore's exports with rdflib and icalendar, and stop at the first disagreement."""

import re
import sys
import warnings
from collections import Counter
from io import BytesIO
from pathlib import Path

from icalendar import Calendar
from rdflib import BNode, Dataset, Graph, Literal
from rdflib.query import Result
from rdflib.term import Node


def load(path: str) -> Dataset:
    """Parse a file in the syntax that its extension names."""
    dataset = Dataset()
    dataset.parse(path)
    return dataset


def value(term: Node | None) -> object:
    """A term by its value, so that two spellings of a number or a time are equal. Blank nodes are all alike."""
    if isinstance(term, Literal):
        # RDF/XML cannot hold control characters, and its readers drop the first half of CR LF.
        plain = term.toPython()
        if isinstance(plain, str):
            return re.sub("[\x00-\x08]", "\ufffd", plain).replace("\r\n", "\n"), term.language
        return plain
    return "blank" if isinstance(term, BNode) else term


def statements(graph: Graph) -> Counter[tuple[object, ...]]:
    """The statements of a graph, to compare."""
    return Counter(tuple(map(value, triple)) for triple in graph)


def same(*paths: str) -> None:
    """Check that each file has the default graph of the first, and its named graphs if it has any. Print the size."""
    first, *others = (load(path) for path in paths)
    for path, other in zip(paths[1:], others, strict=True):
        names = {graph.identifier for graph in other.graphs()}
        if len(names) > 1 and names != {graph.identifier for graph in first.graphs()}:
            sys.exit(f"{path} has the graphs {names}")
        for name in names:
            own, expected = statements(other.graph(name)), statements(first.graph(name))
            if own != expected:
                sys.exit(f"{path} differs in {name}: {list(own - expected)[:3]} for {list(expected - own)[:3]}")
    print(len(first.default_graph))


def answers(path: str, folder: str) -> None:
    """Check each NAME.rq against the results in NAME.json, and print its number of rows."""
    dataset = load(path)
    for query in sorted(Path(folder).glob("*.rq")):
        stored = Result.parse(BytesIO(query.with_suffix(".json").read_bytes()), format="json")
        text = query.read_text(encoding="utf-8")
        prefixes = dict(re.findall(r"@prefix (\S+): <(\S+)>", Path(path).read_text(encoding="utf-8")))
        own, expected = (
            Counter(tuple(value(row.get(name)) for name in stored.vars or []) for row in result.bindings)
            for result in (dataset.query(text, initNs=prefixes), stored)
        )
        if own != expected:
            sys.exit(f"{query.name}: rdflib has {list(own - expected)[:3]} for {list(expected - own)[:3]}")
        print(query.stem, own.total())


def calendar(path: str) -> None:
    """Print each entry's start and summary."""
    for entry in Calendar.from_ical(Path(path).read_bytes()).walk("VEVENT"):
        print(entry.decoded("DTSTART"), entry["SUMMARY"])


if __name__ == "__main__":
    warnings.simplefilter("ignore", DeprecationWarning)
    match sys.argv[1:]:
        case ["same", *files]:
            same(*files)
        case ["answers", export, queries]:
            answers(export, queries)
        case ["calendar", file]:
            calendar(file)
        case _:
            sys.exit("usage: readers.py same FILE... | answers FILE FOLDER | calendar FILE")
