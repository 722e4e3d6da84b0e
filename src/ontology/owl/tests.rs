use super::*;
use crate::{model::Term, testing::shared};
use std::{fs, path::Path};

const PREFIXES: &str = "@prefix : <urn:x:> . @prefix lore: <https://w3id.org/photolore/core#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n";

/// One ontology in every syntax. None declares the core's properties. The constraint is on line 4 of each.
const FAIR: [(&str, &str); 5] = [
    (
        "ttl",
        r#"@prefix : <urn:x:> . @prefix lore: <https://w3id.org/photolore/core#> .
        @prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
        :fair a owl:Ontology ; owl:imports <https://w3id.org/photolore/core> . :Fair a owl:Class .
        :Ride a owl:Class ; lore:expects "photos < 9"@en ;
            owl:disjointWith :Fair ;
            rdfs:subClassOf lore:Event, [ a owl:Restriction ; owl:onProperty lore:subeventOf ; owl:someValuesFrom :Fair ] ."#,
    ),
    (
        "rdf",
        r#"<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://www.w3.org/2002/07/owl#"
          xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#" xmlns:lore="https://w3id.org/photolore/core#">
        <Ontology rdf:about="urn:x:fair"><imports rdf:resource="https://w3id.org/photolore/core"/></Ontology>
        <Class rdf:about="urn:x:Ride"><lore:expects xml:lang="en">photos &lt; 9</lore:expects>
          <disjointWith><Class rdf:about="urn:x:Fair"/></disjointWith>
          <rdfs:subClassOf rdf:resource="https://w3id.org/photolore/core#Event"/>
          <rdfs:subClassOf><Restriction><onProperty rdf:resource="https://w3id.org/photolore/core#subeventOf"/>
            <someValuesFrom rdf:resource="urn:x:Fair"/></Restriction></rdfs:subClassOf></Class></rdf:RDF>"#,
    ),
    (
        "owx",
        r#"<!DOCTYPE Ontology [ <!ENTITY lore "https://w3id.org/photolore/core#"> ]>
        <Ontology xmlns="http://www.w3.org/2002/07/owl#" ontologyIRI="urn:x:fair">
        <Import>https://w3id.org/photolore/core</Import><AnnotationAssertion><AnnotationProperty IRI="&lore;expects"/>
          <IRI>urn:x:Ride</IRI><Literal xml:lang="en">photos &lt; 9</Literal></AnnotationAssertion>
        <Declaration><Class IRI="urn:x:Fair"/></Declaration>
        <DisjointClasses><Class IRI="urn:x:Ride"/><Class IRI="urn:x:Fair"/></DisjointClasses>
        <SubClassOf><Class IRI="urn:x:Ride"/><Class IRI="&lore;Event"/></SubClassOf>
        <SubClassOf><Class IRI="urn:x:Ride"/><ObjectSomeValuesFrom><ObjectProperty IRI="&lore;subeventOf"/>
          <Class IRI="urn:x:Fair"/></ObjectSomeValuesFrom></SubClassOf></Ontology>"#,
    ),
    (
        "ofn",
        r#"
        Prefix(:=<urn:x:>) Prefix(lore:=<https://w3id.org/photolore/core#>)
        Ontology(<urn:x:fair> Import(<https://w3id.org/photolore/core>) Declaration(Class(:Fair))
        AnnotationAssertion(lore:expects :Ride "photos < 9"@en)
        DisjointClasses(:Ride :Fair)
        SubClassOf(:Ride ObjectIntersectionOf(lore:Event ObjectSomeValuesFrom(lore:subeventOf :Fair))))"#,
    ),
    (
        "omn",
        r#"Prefix: : <urn:x:> Prefix: lore: <https://w3id.org/photolore/core#>
        Ontology: <urn:x:fair> Import: <https://w3id.org/photolore/core>
        Class: Fair
        Class: Ride Annotations: lore:expects "photos < 9"@en
            DisjointWith: Fair
            SubClassOf: lore:Event, lore:subeventOf some Fair"#,
    ),
];

fn x(name: &str) -> Term {
    Term::new(&format!("urn:x:{name}"))
}

fn turtle(body: &str) -> Document {
    Document::parse("test.ttl", &format!("{PREFIXES}{body}")).unwrap()
}

fn failure(name: &str, text: &str) -> String {
    format!("{:#}", Document::parse(name, text).unwrap_err())
}

fn kinds(document: &Document) -> Vec<&str> {
    document.uninterpreted.iter().map(|item| item.kind.as_str()).collect()
}

#[test]
fn every_syntax_gives_the_same_ontology() {
    for (extension, text) in FAIR {
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        for (name, text) in [(format!("fair.{extension}"), text), ("fair.owl".into(), &windows)] {
            let fair = Document::parse(&name, text).unwrap();
            assert_eq!(fair, Document::parse(&name, text).unwrap());
            assert_eq!(fair.iri, Some(x("fair")), "{extension}");
            assert_eq!(fair.imports, [Term::new("https://w3id.org/photolore/core")]);
            assert_eq!(fair.classes, [x("Fair"), x("Ride")].into());
            assert_eq!(fair.subclasses, [(x("Ride"), Term::core("Event"))]);
            let (class, property) = (x("Ride"), Term::core("subeventOf"));
            assert_eq!(fair.restrictions, [Restriction { class, property, filler: x("Fair"), bound: Bound::Some }]);
            let (value, language) = ("photos < 9".into(), Some("en".into()));
            let constraint =
                Annotation { subject: x("Ride"), property: Term::core("expects"), value, language, line: Some(4) };
            assert_eq!(fair.annotations, [constraint], "{extension}");
            assert_eq!(kinds(&fair), ["DisjointClasses"]);
        }
    }
}

#[test]
fn syntax_errors_name_file_and_line() {
    for (extension, text) in FAIR {
        let mut lines: Vec<_> = text.lines().collect();
        lines.insert(4, if matches!(extension, "rdf" | "owx") { "<Class what=\"?\"><a:b/></Class>" } else { "?!" });
        let message = failure(&format!("fair.{extension}"), &lines.join("\n"));
        assert!(message.starts_with(&format!("fair.{extension}:5: ")), "{message}");
    }
    assert!(failure("cut.owx", FAIR[2].1.trim_end_matches("</Ontology>")).contains("cut.owx:9: the file ends"));
    assert!(failure("empty.ttl", "").contains("no ontology"));
}

#[test]
fn what_is_not_interpreted_is_listed() {
    let document = turtle(
        ":A owl:equivalentClass :B .
        :C owl:equivalentClass [ a owl:Class ; owl:intersectionOf ( :A
            [ a owl:Restriction ; owl:onProperty :p ; owl:onClass :B ; owl:qualifiedCardinality 1 ; rdfs:comment 'one' ] ) ] .
        :D rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :p ; owl:minCardinality 2 ], [ owl:onProperty :p ] .
        [] a owl:AllDisjointClasses ; owl:members ( :A :D ) .
        :p owl:equivalentProperty :q . :i a :A ; :p :j, [] .",
    );
    assert_eq!(document.subclasses, [(x("A"), x("B")), (x("B"), x("A")), (x("C"), x("A"))]);
    let bounds: Vec<_> = document.restrictions.iter().map(|r| (r.class.name(), r.filler.name(), r.bound)).collect();
    assert_eq!(bounds, [("C", "B", Bound::Some), ("C", "B", Bound::AtMost(1)), ("D", "Thing", Bound::Some)]);
    assert_eq!((&document.types[..], document.annotations[0].value.as_str()), (&[(x("i"), x("A"))][..], "urn:x:j"));
    let expected = [
        "AllDisjointClasses",
        "EquivalentClasses",
        "EquivalentObjectProperties",
        "SubClassOf",
        "Triple",
        "Triple",
        "Triple",
    ];
    assert_eq!(kinds(&document), expected, "{:#?}", document.uninterpreted);
    assert!(document.uninterpreted[0].text.contains("members <urn:x:A> <urn:x:D>"));
}

#[test]
fn relative_iris_and_standard_prefixes_resolve() {
    let xml = r#"<Ontology xmlns="http://www.w3.org/2002/07/owl#" xml:base="http://example.org/a/" ontologyIRI="urn:x:a">
        <Import>b.ttl</Import><SubClassOf><Class IRI="Ride"/><Class abbreviatedIRI="owl:Thing"/></SubClassOf></Ontology>"#;
    let functional = "Prefix(:=<a/>) Ontology(Import(<b.ttl>) SubClassOf(:Ride owl:Thing))";
    let manchester = "Ontology: <urn:x:a> Import: <b.ttl> Class: <urn:x:Ride> SubClassOf: owl:Thing";
    let cases = [
        ("d/a.owx", xml, "http://example.org/a/Ride"),
        ("d/a.ofn", functional, "file:///d/a/Ride"),
        ("d/a.omn", manchester, "urn:x:Ride"),
    ];
    for (name, text, class) in cases {
        let document = Document::parse(name, text).unwrap();
        assert_eq!(document.imports, [Term::new("file:///d/b.ttl")]);
        assert_eq!(document.subclasses, [(Term::new(class), Term::new(&format!("{OWL}Thing")))]);
    }
}

#[test]
fn blank_nodes_differ_between_documents() {
    let [a, b] =
        [":A rdfs:subClassOf _:b .", ":B rdfs:subClassOf _:b ."].map(|body| turtle(body).triples.remove(0).object);
    assert!(a.is_blank_node() && a != b);
}

#[test]
fn input_past_the_limits_is_refused() {
    let nested = |open: &str, close: &str, depth| format!("{}:A{}", open.repeat(depth), close.repeat(depth));
    let functional =
        |depth| format!("Prefix(:=<urn:x:>) Ontology(SubClassOf(:B {}))", nested("ObjectComplementOf(", ")", depth));
    assert_eq!(kinds(&Document::parse("a.ofn", &functional(100)).unwrap()), ["SubClassOf"]);
    assert!(failure("a.ofn", &functional(50_000)).contains("limit"));
    assert!(failure("a.owx", &nested("<a>", "</a>", 50_000)).contains("limit"));
    assert!(
        failure("a.ttl", &format!("{PREFIXES}:B rdfs:subClassOf {} .", nested("[ owl:complementOf ", "]", 3000)))
            .contains("limit")
    );
    assert!(failure("a.ttl", &format!("{PREFIXES}_:a owl:complementOf _:a .")).contains("circular"));
    let doubling: String =
        (0..40).map(|n| format!("_:n{n} a owl:Class ; owl:unionOf ( _:n{0} _:n{0} ) .", n + 1)).collect();
    assert!(failure("a.ttl", &format!("{PREFIXES}{doubling}")).contains("limit"));
    let entities: String =
        (1..12).map(|n| format!("<!ENTITY e{n} '{}'>", format!("&e{};", n - 1).repeat(10))).collect();
    assert!(failure("a.rdf", &format!("<!DOCTYPE r [<!ENTITY e0 'x'>{entities}]><r/>")).contains("entities"));
    assert!(failure("a.ttl", &format!("{PREFIXES}:p owl:propertyChainAxiom ( 1 ) .")).contains("malformed"));
}

#[test]
fn imports_resolve_locally() {
    let folder = tempfile::Builder::new().prefix("my domains é").tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    let ontology = |name: &str, body: &str| write(name, &format!("{PREFIXES}{body} ."));
    ontology("main.ttl", ":main a owl:Ontology ; owl:imports :core, :fair, :listed, :absent, <part%20one.ttl>");
    ontology("part one.ttl", "[] a owl:Ontology ; owl:imports :main, <main.ttl>, <file:///moved/away/two.ttl>");
    ontology("two.ttl", ":two a owl:Ontology");
    ontology("mapped.ttl", ":other a owl:Ontology");
    write("broken.ttl", "absent");
    write("z.ofn", FAIR[3].1);
    write(
        "catalog-v001.xml",
        r#"<catalog xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog"><uri name="urn:x:listed" uri="mapped.ttl"/></catalog>"#,
    );
    let built_in = [turtle(":core a owl:Ontology ."), turtle("<https://w3id.org/photolore/core#> a owl:Ontology .")];
    let loaded = load(&folder.path().join("main.ttl"), &[&built_in[0], &built_in[1]]).unwrap();
    let names: Vec<_> =
        loaded.documents.iter().map(|document| Path::new(&document.name).file_name().unwrap()).collect();
    assert_eq!(names, ["main.ttl", "part one.ttl", "z.ofn", "mapped.ttl", "two.ttl"]);
    assert!(matches!(&loaded.warnings[..], [only] if only.contains("<urn:x:absent>") && only.contains("broken.ttl:1")));
}

#[test]
fn the_augmented_ontology_reloads() {
    let domain = turtle(":domain a owl:Ontology . :at a owl:ObjectProperty . :size a owl:DatatypeProperty .");
    let facts = turtle(r#":e a :Ride ; :at :park ; :size 3 ; :note :Ride ; rdfs:label "a \"<b>\" \\ & é\nz"@en ."#);
    let write = |triples: &[oxrdf::Triple], format| {
        let mut bytes = Vec::new();
        write_augmented(&x("story"), &[x("domain")], triples, &[&domain], format, &mut bytes).map(|()| bytes)
    };
    let declarations = turtle(
        ":story a owl:Ontology ; owl:imports :domain . :e a owl:NamedIndividual . :park a owl:NamedIndividual .
        :Ride a owl:Class . :at a owl:ObjectProperty . :size a owl:DatatypeProperty . :note a owl:AnnotationProperty .",
    );
    let mut expected = [&facts.triples[..], &declarations.triples].concat();
    expected.sort_by_key(ToString::to_string);
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.ttl", "a.owl", "a.owx", "a.ofn"] {
        let path = folder.path().join(name);
        fs::write(&path, write(&facts.triples, Format::from_path(&path).unwrap()).unwrap()).unwrap();
        let loaded = load(&path, &[&domain]).unwrap();
        assert_eq!(loaded.documents[0].triples, expected, "{name}");
        assert_eq!((loaded.warnings.len(), kinds(&loaded.documents[0])), (0, vec![]));
    }
    for format in [Format::Turtle, Format::RdfXml, Format::OwlXml, Format::Functional] {
        let text = String::from_utf8(write(&turtle(":e :at [ :size 3 ] .").triples, format).unwrap()).unwrap();
        let triples = Document::parse("a.owl", &text).unwrap().triples;
        let [at, size] =
            ["urn:x:at", "urn:x:size"].map(|iri| triples.iter().find(|t| t.predicate.as_str() == iri).unwrap());
        assert_eq!(at.object, size.subject.clone().into(), "{text}");
    }
    for wrong in [":e :at 3 .", ":e :size :park .", ":e rdfs:subClassOf :Ride ."] {
        assert!(write(&turtle(wrong).triples, Format::Turtle).is_err(), "{wrong}");
    }
}

#[test]
fn published_ontologies_load() {
    let Some(folder) = shared("formats/owl") else { return };
    let files = fs::read_dir(folder).unwrap();
    for path in files.map(|file| file.unwrap().path()).filter(|path| Format::from_path(path).is_some()) {
        let document = load(&path, &[]).unwrap().documents.remove(0);
        assert!(document.iri.is_some() && document.classes.len() > 2 && !document.uninterpreted.is_empty(), "{path:?}");
        assert!(document == Document::read(&path).unwrap(), "{path:?} reads differently a second time");
        let has = |class, parent| document.subclasses.iter().any(|(a, b)| (a.name(), b.name()) == (class, parent));
        match path.file_stem().and_then(|stem| stem.to_str()) {
            Some("primer") => assert!(has("Mother", "Woman") && has("Mother", "Parent"), "{path:?}"),
            Some("time") => assert!(has("ProperInterval", "Interval"), "{path:?}"),
            Some("pizza") => assert!(has("Margherita", "NamedPizza")),
            _ => {}
        }
    }
}
