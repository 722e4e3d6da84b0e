#!/usr/bin/env python3
"""Run the W3C's tests for OWL 2 RL through a photolore binary and through owlrl, or time photolore beside reasonable.

entailment.py BINARY w3c all.rdf
entailment.py BINARY speed LIBRARY
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import owlrl  # type: ignore[import-untyped]
from rdflib import OWL, RDF, BNode, Graph, Namespace
from rdflib.term import Node

TEST = Namespace("http://www.w3.org/2007/OWL/testOntology#")
KINDS = ("PositiveEntailmentTest", "NegativeEntailmentTest", "ConsistencyTest", "InconsistencyTest")
AXIOMS = """
@prefix : <https://example.org/own#> . @prefix lore: <https://w3id.org/photolore/core#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix vacation: <https://w3id.org/photolore/vacation#> .
:Outing a owl:Class ; owl:unionOf (vacation:Meal vacation:MuseumVisit) .
:AtMuseum a owl:Class .
[ a owl:Restriction ; owl:onProperty lore:occursAt ; owl:someValuesFrom lore:Museum ] rdfs:subClassOf :AtMuseum .
:hosts a owl:ObjectProperty ; owl:inverseOf lore:occursAt .
:shownBy a owl:ObjectProperty ; owl:inverseOf lore:witnesses .
:within a owl:ObjectProperty, owl:TransitiveProperty . lore:parent rdfs:subPropertyOf :within .
:nextTo a owl:ObjectProperty, owl:SymmetricProperty . lore:before rdfs:subPropertyOf :nextTo .
"""
OWN = Namespace("https://example.org/own#")


def photolore(library: Path, *arguments: str | Path) -> str:
    command = [sys.argv[1], "--library", library, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def question(conclusion: Graph) -> str:
    """Whether a graph holds, its blank nodes standing for anything. An ontology's header is no claim."""
    headers = set(conclusion.subjects(RDF.type, OWL.Ontology))

    def spelt(term: Node) -> str:
        return f"?{term}" if isinstance(term, BNode) else term.n3()

    return "ASK { " + " ".join(" ".join(map(spelt, it)) + " ." for it in conclusion if it[0] not in headers) + " }"


def outcomes(kind: str, premise: Graph, conclusion: Graph) -> tuple[bool, bool]:
    """Whether photolore passes, and whether owlrl does."""
    with tempfile.TemporaryDirectory() as folder:
        library, file = Path(folder, "library"), Path(folder, "premise.nt")
        premise.serialize(file, format="nt", encoding="utf-8")
        photolore(library, "update", "--file", file)
        owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(premise)
        if kind.endswith("onsistencyTest"):
            ours = bool(json.loads(photolore(library, "violations", "--format", "json")))
            theirs = any(str(predicate).endswith("#error") for predicate in premise.predicates())
        else:
            ours = json.loads(photolore(library, "query", question(conclusion), "--format", "json"))["boolean"]
            theirs = bool(premise.query(question(conclusion)).askAnswer)
    expected = kind in ("PositiveEntailmentTest", "InconsistencyTest")
    return ours == expected, theirs == expected


def w3c(manifest: str) -> None:
    """The approved tests in the RL profile under the RDF-based semantics, with a premise in RDF/XML and no imports."""
    tests, counts = Graph().parse(manifest), Counter[tuple[str, str]]()
    for test in sorted(tests.subjects(TEST.profile, TEST.RL), key=str):
        premise = tests.value(test, TEST.rdfXmlPremiseOntology)
        needs = [(TEST.status, TEST.Approved), (TEST.semantics, TEST["RDF-BASED"])]
        if not premise or any((test, *it) not in tests for it in needs) or tests.value(test, TEST.importedOntology):
            continue
        for kind in (kind for kind in KINDS if (test, RDF.type, TEST[kind]) in tests):
            is_negative = kind == "NegativeEntailmentTest"
            text = tests.value(test, TEST.rdfXmlNonConclusionOntology if is_negative else TEST.rdfXmlConclusionOntology)
            conclusion = Graph().parse(data=str(text), format="xml") if text else Graph()
            ours, theirs = outcomes(kind, Graph().parse(data=str(premise), format="xml"), conclusion)
            counts.update([(kind, "tests")] + [(kind, "photolore")] * ours + [(kind, "owlrl")] * theirs)
            if not ours:
                print(f"{kind} {tests.value(test, TEST.identifier)}{'' if theirs else ' (owlrl fails too)'}")
    for kind in KINDS:
        print(kind, {name: counts[kind, name] for name in ("tests", "photolore", "owlrl")})


def speed(original: str) -> None:
    """From a changed ontology to the answers. reasonable is not charged for the export, nor for counting."""
    import reasonable  # type: ignore[import-not-found, import-untyped, unused-ignore]

    with tempfile.TemporaryDirectory() as folder:
        library, axioms, story = Path(folder, "library"), Path(folder, "own.ttl"), Path(folder, "story.ttl")
        shutil.copytree(original, library)
        axioms.write_text(AXIOMS)
        photolore(library, "export", "rdf", "--output", story)
        patterns = [f"a <{OWN[name]}>" for name in ("Outing", "AtMuseum")]
        patterns += [f"<{OWN[name]}> ?o" for name in ("hosts", "shownBy", "within", "nextTo")]
        start = time.perf_counter()
        photolore(library, "ontology", "add", axioms)
        queries = (f"SELECT (COUNT(*) AS ?n) {{ ?s {pattern} }}" for pattern in patterns)
        counts = [int(photolore(library, "query", query, "--format", "csv").split()[1]) for query in queries]
        ours = time.perf_counter() - start
        print(f"photolore: {ours:.1f} s, {counts}", flush=True)
        start = time.perf_counter()
        reasoner = reasonable.PyReasoner()
        reasoner.load_file(str(story))
        reasoner.load_file(str(axioms))
        loaded = time.perf_counter() - start
        triples = reasoner.reason()
        theirs = time.perf_counter() - start
        found = Counter(str(o if p == RDF.type else p) for _, p, o in triples)
        counts = [found[pattern.split("<")[1].split(">")[0]] for pattern in patterns]
        print(f"reasonable: {theirs:.1f} s, of which {loaded:.1f} s to load, {counts}; ratio {theirs / ours:.1f}")


if __name__ == "__main__":
    {"w3c": w3c, "speed": speed}[sys.argv[2]](sys.argv[3])
