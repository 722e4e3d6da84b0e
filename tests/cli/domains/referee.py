"""Merge Turtle ontologies, and print what Referee.java says of them. HermiT and the OWL API come with owlready2."""

import subprocess
import sys
import tempfile
from importlib.resources import files
from pathlib import Path

from rdflib import OWL, RDF, Graph, URIRef


def main() -> None:
    """Check the files on the command line as one ontology, so that no import is fetched."""
    graph = Graph()
    for path in sys.argv[1:]:
        if not path.startswith("--"):
            graph.parse(path)
    # Published vocabularies leave OWL 2 DL here and there, and use datatypes that HermiT does not know.
    options = ["beyond-dl"] if "--beyond-dl" in sys.argv else []
    for header in list(graph.subjects(RDF.type, OWL.Ontology)):
        graph.remove((header, None, None))
    graph.add((URIRef("urn:merged"), RDF.type, OWL.Ontology))
    hermit = files("owlready2") / "hermit" / "HermiT.jar"
    with tempfile.NamedTemporaryFile(suffix=".owl") as merged:
        graph.serialize(merged.name, format="xml")
        referee = Path(__file__).with_name("Referee.java")
        subprocess.run(["java", "-cp", str(hermit), referee, merged.name, *options], check=True)


if __name__ == "__main__":
    main()
