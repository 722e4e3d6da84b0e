"""Add seeded random ontologies to a library, and compare what its queries see with owlrl's closure of its export."""

import random
import subprocess
from pathlib import Path

import owlrl  # type: ignore[import-untyped]
from rdflib import OWL, RDF, RDFS, BNode, Graph, Literal, Namespace, URIRef
from rdflib.collection import Collection

OWN = Namespace("https://example.org/own#")
LORE = Namespace("https://w3id.org/photolore/core#")
VACATION = Namespace("https://w3id.org/photolore/vacation#")
SCHEMA = Namespace("https://schema.org/")
CLASSES = [LORE.Photo, LORE.Day, LORE.Place, LORE.Eatery, LORE.Occasion, VACATION.Meal, SCHEMA.Event]
PROPERTIES = [LORE.witnesses, LORE.occursAt, LORE.parent, LORE.before, LORE.subeventOf, SCHEMA.location]
SEEDS = 12


def photolore(*arguments: str) -> str:
    return subprocess.run(["photolore", *arguments], check=True, capture_output=True, text=True).stdout


def ontology(chance: random.Random, things: list[URIRef]) -> Graph:
    """Sixteen axioms, which conclude only in the ontology's own terms or make things the same as its own individuals."""
    graph = Graph()
    own_classes, own_properties = [OWN[f"C{n}"] for n in range(4)], [OWN[f"p{n}"] for n in range(4)]

    def node(*pairs: tuple[URIRef, URIRef | BNode]) -> BNode:
        made = BNode()
        for pair in pairs:
            graph.add((made, *pair))
        return made

    def listed(*members: URIRef | BNode) -> BNode:
        head = BNode()
        Collection(graph, head, list(members))
        return head

    for term in own_classes:
        graph.add((term, RDF.type, OWL.Class))
    for term in own_properties:
        graph.add((term, RDF.type, OWL.ObjectProperty))
    for _ in range(16):
        c, p = chance.choice(own_classes), chance.choice(own_properties)
        d, e = chance.sample(CLASSES + own_classes, 2)
        q, r = chance.sample(PROPERTIES + own_properties, 2)
        on = ((RDF.type, OWL.Restriction), (OWL.onProperty, q))
        match chance.randrange(13):
            case 0:
                graph.add((node((RDF.type, OWL.Class), (OWL.unionOf, listed(d, e))), RDFS.subClassOf, c))
            case 1:
                graph.add((node((RDF.type, OWL.Class), (OWL.intersectionOf, listed(d, e))), RDFS.subClassOf, c))
            case 2:
                graph.add((node(*on, (OWL.someValuesFrom, d)), RDFS.subClassOf, c))
            case 3:
                graph.add((node(*on, (OWL.hasValue, chance.choice(things))), RDFS.subClassOf, c))
            case 4:
                graph.add((d, RDFS.subClassOf, node(*on, (OWL.allValuesFrom, c))))
            case 5:
                graph.add((node((OWL.inverseOf, q)), RDFS.subPropertyOf, p))
            case 6:
                graph.add((p, OWL.propertyChainAxiom, listed(q, r)))
            case 7:
                graph.add((p, RDF.type, chance.choice([OWL.TransitiveProperty, OWL.SymmetricProperty])))
            case 8 | 9:
                graph.add((q, RDFS.subPropertyOf, p))
            case 10:
                graph.add((q, chance.choice([RDFS.domain, RDFS.range]), c))
            case 11:
                graph.add((OWN[f"i{chance.randrange(99)}"], OWL.sameAs, chance.choice(things)))
            case _:
                graph.add((c, RDFS.subClassOf, chance.choice(own_classes)))
    return graph


def statements(graph: Graph) -> set[tuple[str, str, str]]:
    """What a graph says of individuals in the terms that the ontologies use."""
    return {
        (str(s), str(p), str(o))
        for s, p, o in graph
        if str(s).startswith(("urn:photolore:", "https://www.openstreetmap.org/", OWN + "i"))
        and isinstance(o, URIRef)
        and (str(o).startswith(OWN) or o in CLASSES if p == RDF.type else str(p).startswith(OWN) or p in PROPERTIES)
    }


def main() -> None:
    exported = Graph().parse(data=photolore("export", "rdf", "--format", "ntriples"), format="nt")
    # owlrl is slow, so it is spared the statements that no axiom can reach.
    used = {RDF.type, RDFS.subClassOf, RDFS.subPropertyOf, RDFS.domain, RDFS.range, OWL.inverseOf, LORE.after}
    kept = [(s, p, o) for s, p, o in exported if p in used.union(PROPERTIES) and isinstance(s, URIRef)]
    kinds = {o for s, p, o in kept if p == RDF.type and str(s).startswith(("urn:", "https://www.open"))}
    links = {*PROPERTIES, LORE.after}
    things = sorted({o for _, p, o in kept if p in links and isinstance(o, URIRef)})
    about = {*things, *kinds, *links, *(s for s, p, _ in kept if p in links)}
    story = [(s, p, o) for s, p, o in kept if s in about and not isinstance(o, BNode | Literal)]
    inferred = 0
    for seed in range(SEEDS):
        axioms = ontology(random.Random(seed), things)
        Path("own.ttl").write_text(axioms.serialize(format="turtle"))
        photolore("ontology", "add", "own.ttl")
        seen = photolore("query", "CONSTRUCT { ?s ?p ?o } { { ?s ?p ?o } UNION { ?s schema:location [] } }")
        for triple in story:
            axioms.add(triple)
        owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(axioms)
        ours, theirs = statements(Graph().parse(data=seen, format="turtle")), statements(axioms)
        assert ours == theirs, f"seed {seed}: lacks {sorted(theirs - ours)[:5]}, adds {sorted(ours - theirs)[:5]}"
        inferred += sum(OWN in "".join(statement) for statement in ours)
    assert inferred > 100 * SEEDS, inferred
    print(f"agreed on {SEEDS} ontologies and {inferred} inferred statements")


if __name__ == "__main__":
    main()
