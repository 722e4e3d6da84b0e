use super::*;

fn from_text(name: &str, text: &str) -> Result<Vec<Feature>> {
    assert!(recognises(name.as_ref(), text.as_bytes()));
    read(&Text::decode(name.as_ref(), text.as_bytes()))
}

#[test]
fn csv_and_geojson_give_the_same_feature() {
    let expected = [Feature {
        geometry: Some(Point::new(9.25, 45.5).into()),
        when: Some(When::Floating {
            start: "2022-05-31T22:00:00".parse().unwrap(),
            end: "2022-06-01T01:30:00".parse().unwrap(),
        }),
        properties: vec![
            ("post_code".into(), Property::Text("00184".into())),
            ("ticket_price".into(), Property::Number(12.5)),
        ],
    }];
    for text in [
        "lat,lng,start,end,Ticket Price,post_code,note\n45.5,9.25,2022-05-31T22:00,2022-06-01 01:30,12.5,00184,\n",
        "Gigs\r\n\r\nPost code;Latitude;Longitude;Date;Start;End;Ticket price\r\n00184;45,5;9,25;31.05.2022;22:00;1:30;12,5",
        "WKT,date,time,end,ticket-price,post code\nPOINT(9.25 45.5),5/31/2022,10:00 PM,1:30 AM,12.5,00184\n",
    ] {
        assert_eq!(from_text("gigs.csv", text).unwrap(), expected, "{text}");
    }
    let json = r#"{"type": "Feature", "geometry": {"type": "Point", "coordinates": [9.25, 45.5]}, "properties":
        {"ticketPrice": 12.5, "postCode": "00184", "note": null, "start": "2022-05-31T22:00", "end": "01:30"}}"#;
    assert_eq!(from_text("gigs.json", json).unwrap(), expected);
}

#[test]
fn days_include_their_end_and_offsets_are_kept() {
    let found = from_text("t.csv", "start,end\n2022-05-01,2022-05-03\n2022-05-01T10:00+02:00,\n").unwrap();
    let day = |day| NaiveDate::from_ymd_opt(2022, 5, day).unwrap();
    assert_eq!(found[0].when, Some(When::AllDay { first: day(1), last: day(3) }));
    let instant = "2022-05-01T08:00:00Z".parse().unwrap();
    assert_eq!(found[1].when, Some(When::Zoned { start: instant, end: instant }));
}

#[test]
fn faults_name_the_line_and_the_cause() {
    let nested = format!("wkt\n{}", "GEOMETRYCOLLECTION(".repeat(10_000));
    for (text, cause) in [
        ("lat,lon\n5000000,400000", "out of range"),
        ("lat,lon\n45,", "only one of"),
        ("date,name\nsoon,x", "not a clear date"),
        ("date,name\n01/02/2022,x", "may be"),
        ("start,end\n2022-05-03,2022-05-01", "ends before"),
        (&nested, "nested"),
    ] {
        let message = format!("{:#}", from_text("t.csv", text).unwrap_err());
        assert!(message.contains("line 2") && message.contains(cause), "{message}");
    }
}
