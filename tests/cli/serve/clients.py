"""Counts a library's photos through SPARQLWrapper and rdflib, in each way that they can ask."""

import sys

import rdflib
import SPARQLWrapper
from rdflib.plugins.stores.sparqlstore import SPARQLStore

endpoint, token = sys.argv[1:]
LORE = rdflib.Namespace("https://w3id.org/photolore/core#")

for method, encoding in [("GET", "urlencoded"), ("POST", "urlencoded"), ("POST", "postdirectly")]:
    client = SPARQLWrapper.SPARQLWrapper(endpoint, returnFormat="json")
    client.setCredentials("anyone", token)
    client.setMethod(method)
    client.setRequestMethod(encoding)
    client.setQuery("SELECT ?photo { ?photo a lore:Photo }")
    rows = client.queryAndConvert()
    assert isinstance(rows, dict)
    print(len(rows["results"]["bindings"]))
    client.setReturnFormat("xml")
    client.setQuery("CONSTRUCT WHERE { ?photo a lore:Photo }")
    graph = client.queryAndConvert()
    assert isinstance(graph, rdflib.Graph)
    print(len(graph))

for syntax in ["xml", "json", "csv", "tsv"]:
    store = SPARQLStore(endpoint, returnFormat=syntax, auth=("anyone", token), context_aware=False)
    print(len(list(rdflib.Graph(store).subjects(rdflib.RDF.type, LORE.Photo))))
