//! HTTP: the pages and the SPARQL endpoint, with no logic of their own.
