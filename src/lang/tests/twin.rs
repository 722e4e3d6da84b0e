//! A naive second evaluator. It makes up a formula as text together with a closure that gives its meaning, so that
//! it shares nothing with the parser or the evaluator.

use super::{Day, Event, fix, parse};
use crate::{lang::space, model::Fix};
use fastrand::Rng;
use std::cmp::Ordering::{self, Equal, Greater, Less};

/// The events in scope: `this`, the occasion, then the quantified ones.
type Scope<'a> = [Option<&'a Event>];
type Meaning = Box<dyn for<'a> Fn(&'a Day, &Scope<'a>) -> Option<f64>>;

const VARIABLES: [&str; 5] = ["this", "occasion", "a", "b", "h"];
/// How start to start, start to end, end to start and end to end compare, for proper intervals.
const ALLEN: [(&str, [Ordering; 4]); 13] = [
    ("before", [Less, Less, Less, Less]),
    ("meets", [Less, Less, Equal, Less]),
    ("overlaps", [Less, Less, Greater, Less]),
    ("finished-by", [Less, Less, Greater, Equal]),
    ("contains", [Less, Less, Greater, Greater]),
    ("starts", [Equal, Less, Greater, Less]),
    ("equals", [Equal, Less, Greater, Equal]),
    ("started-by", [Equal, Less, Greater, Greater]),
    ("during", [Greater, Less, Greater, Less]),
    ("finishes", [Greater, Less, Greater, Equal]),
    ("overlapped-by", [Greater, Less, Greater, Greater]),
    ("met-by", [Greater, Equal, Greater, Greater]),
    ("after", [Greater, Greater, Greater, Greater]),
];

fn sign(truth: bool) -> f64 {
    if truth { 1.0 } else { -1.0 }
}

fn pick<T: Copy>(random: &mut Rng, items: &[T]) -> T {
    items[random.usize(..items.len())]
}

fn operator(random: &mut Rng) -> (&'static str, fn(&i64, &i64) -> bool) {
    pick(
        random,
        &[
            ("<", i64::lt as fn(&i64, &i64) -> bool),
            ("<=", i64::le),
            ("=", i64::eq),
            ("!=", i64::ne),
            (">=", i64::ge),
            (">", i64::gt),
        ],
    )
}

fn atom(random: &mut Rng, variables: usize) -> (String, Meaning) {
    let (i, j) = (random.usize(..variables), random.usize(..variables));
    let (x, y) = (VARIABLES[i], VARIABLES[j]);
    let (symbol, holds) = operator(random);
    let limit = random.i64(0..6) * 60;
    match random.u8(..6) {
        0 => (
            format!("{x}.scene is Indoor"),
            Box::new(move |_, scope| scope[i]?.values.first().map(|known| known.2 * sign(known.1 == "Indoor"))),
        ),
        1 => (
            format!("2 * {x}.exposure - {y}.photos {symbol} 3"),
            Box::new(move |_, scope| {
                let (_, exposure, confidence) = *scope[i]?.numbers.first()?;
                Some(confidence * sign(holds(&(2 * exposure as i64 - scope[j]?.photos as i64), &3)))
            }),
        ),
        2 => (
            format!("{x}.duration {symbol} {limit} min"),
            Box::new(move |_, scope| {
                let (start, end) = scope[i]?.minutes?;
                let possible = (end - start..2000).any(|longer| holds(&longer, &limit));
                if holds(&(end - start), &limit) { Some(1.0) } else { (!possible).then_some(-1.0) }
            }),
        ),
        3 => (
            format!("{x}.start {symbol} {y}.end + {} h", limit / 60),
            Box::new(move |_, scope| Some(sign(holds(&scope[i]?.minutes?.0, &(scope[j]?.minutes?.1 + limit))))),
        ),
        4 => {
            let opens = random.i64(0..24);
            let closes = (opens + random.i64(1..24)) % 24;
            let open = move |minute: &i64| (minute / 60 - opens).rem_euclid(24) < (closes - opens).rem_euclid(24);
            (
                format!("{x}.local time between {opens}:00 and {closes}:00"),
                Box::new(move |_, scope| {
                    let (start, end) = scope[i]?.minutes?;
                    Some(sign(2 * (start..end).filter(open).count() as i64 > end - start))
                }),
            )
        }
        _ => {
            let (name, orders) = pick(random, &ALLEN);
            let slack = pick(random, &[0, 0, 90]);
            (
                format!("{x} {name} {y} within {slack} min"),
                Box::new(move |_, scope| {
                    let (a, b) = (scope[i]?.minutes?, scope[j]?.minutes?);
                    let gaps = [a.0 - b.0, a.0 - b.1, a.1 - b.0, a.1 - b.1];
                    Some(sign(
                        gaps.iter()
                            .zip(orders)
                            .all(|(gap, order)| (-slack..=slack).any(|s| (gap + s).cmp(&0) == order)),
                    ))
                }),
            )
        }
    }
}

fn formula(random: &mut Rng, depth: u8, variables: usize, now: usize) -> (String, Meaning) {
    let choice = if depth == 0 { 0 } else { random.u8(..if variables < VARIABLES.len() { 8 } else { 5 }) };
    if choice == 0 {
        return atom(random, variables);
    }
    if choice < 5 {
        let [(a, left), (b, right)] = [(); 2].map(|()| formula(random, depth - 1, variables, now));
        let (text, join): (_, fn(f64, f64) -> f64) = match choice {
            1 => (format!("not {a}"), |a, _| -a),
            2 => (format!("({a} and {b})"), f64::min),
            3 => (format!("({a} or {b})"), f64::max),
            _ => (format!("({a} implies {b})"), |a, b| f64::max(-a, b)),
        };
        return (
            text,
            Box::new(move |day, scope| Some(join(left(day, scope).unwrap_or(0.0), right(day, scope).unwrap_or(0.0)))),
        );
    }
    let word = pick(random, &["some", "every", "no", "eventually", "always"]);
    let (class, timed) = (pick(random, &["Break", "Flight"]), matches!(word, "eventually" | "always"));
    let (low, high) = (random.i64(-4..2) * 60, random.i64(2..6) * 60);
    let bounds = if timed { format!("between {low} min and {high} min") } else { String::new() };
    let (text, body) = formula(random, depth - 1, variables + 1, if timed { variables } else { now });
    let meaning: Meaning = Box::new(move |day, scope| {
        let mut values = Vec::from_iter((!day.complete).then_some(0.0));
        for event in day.others.iter().filter(|event| event.class == class) {
            let anchor = scope[now]?;
            if timed && std::ptr::eq(event, anchor) {
                continue;
            }
            let delay = event.minutes.zip(anchor.minutes).map(|(event, anchor)| event.0 - anchor.1);
            let counts = if timed { delay.map_or(0.0, |delay| sign((low..=high).contains(&delay))) } else { 1.0 };
            let value = body(day, &[scope, &[Some(event)]].concat()).unwrap_or(0.0);
            values.push(if matches!(word, "every" | "always") { value.max(-counts) } else { value.min(counts) });
        }
        Some(match word {
            "every" | "always" => values.into_iter().fold(1.0, f64::min),
            "no" => values.into_iter().map(|value| -value).fold(1.0, f64::min),
            _ => values.into_iter().fold(-1.0, f64::max),
        })
    });
    (format!("({word} {bounds} {class} {}: {text})", VARIABLES[variables]), meaning)
}

fn event(random: &mut Rng) -> Event {
    let start = random.i64(19..26) * 60;
    let end = start + pick(random, &[1, 2, 3, 4, 27]) * 60;
    Event {
        class: pick(random, &["Break", "Flight"]),
        minutes: (random.u8(..8) > 0).then_some((start, end)),
        photos: random.usize(1..6),
        values: vec![("scene", pick(random, &["Indoor", "Outdoor"]), random.f64()); random.usize(..2)],
        numbers: vec![("exposure", f64::from(random.u8(..6)), random.f64()); random.usize(..3)],
        ..Event::default()
    }
}

#[test]
fn the_evaluator_agrees_with_its_twin() {
    let mut random = Rng::with_seed(2);
    let mut outcomes = [0; 3];
    for round in 0..3000 {
        let (text, meaning) = formula(&mut random, (round % 5) as u8, 2, 0);
        let parsed = parse(&text).formula;
        for _ in 0..6 {
            let day = Day {
                this: event(&mut random),
                occasion: (random.u8(..6) > 0).then(|| event(&mut random)),
                others: (0..random.u8(..5)).map(|_| event(&mut random)).collect(),
                complete: random.bool(),
            };
            let expected = meaning(&day, &[Some(&day.this), day.occasion.as_ref()]).unwrap_or(0.0);
            let verdict = parsed.evaluate(&day);
            assert_eq!(verdict.support(), expected, "{text}\n{day:?}");
            outcomes[verdict.truth().map_or(2, usize::from)] += 1;
        }
    }
    assert!(outcomes.iter().all(|count| *count > 2000), "{outcomes:?}");
}

#[test]
fn geometry_agrees_with_all_pairs() {
    let mut random = Rng::with_seed(3);
    let gaps = |a: &[Fix], b: &[Fix]| -> Vec<f64> { a.iter().flat_map(|a| b.iter().map(|b| a.gap(*b).0)).collect() };
    for _ in 0..300 {
        let [a, b] = [(); 2].map(|()| {
            let [east, north, size] = [(); 3].map(|()| random.f64() * 6000.0 - 3000.0);
            let points = (0..random.usize(2..30)).map(|_| (east + random.f64() * size, north + random.f64() * size));
            points.collect::<Vec<_>>()
        });
        let range = |points: &[(f64, f64)], axis: fn(&(f64, f64)) -> f64| {
            (points.iter().map(axis).fold(f64::MAX, f64::min), points.iter().map(axis).fold(f64::MIN, f64::max))
        };
        let axes = [|point: &(f64, f64)| point.0, |point: &(f64, f64)| point.1];
        let ranges = axes.map(|axis| (range(&a, axis), range(&b, axis)));
        let [dx, dy] = ranges.map(|(a, b)| (a.0.max(b.0) - a.1.min(b.1) - 20.0).max(0.0));
        let overhang = ranges.iter().map(|(a, b)| (b.0 - a.0).max(a.1 - b.1)).fold(f64::MIN, f64::max);
        let [a, b] = [a, b].map(|points| points.iter().map(|point| fix(point.0, point.1)).collect::<Vec<_>>());

        let (extent, diameter) = (space::extent(&a).unwrap().0, gaps(&a, &a).into_iter().fold(0.0, f64::max));
        assert!(extent <= diameter + 1e-6 && extent >= diameter * 0.98 - 1.0, "{extent} for {diameter}");
        let distance = space::distance(&a, &b).unwrap().0;
        assert!((distance - dx.hypot(dy)).abs() < 10.0, "{distance} for {dx}, {dy}");
        assert!(gaps(&a, &b).iter().all(|gap| distance <= gap + 1.0));
        assert_eq!(space::inside(&a, &b), Some(overhang <= 20.0));
        assert_eq!(space::inside(&a[1..], &a), Some(true));
    }
    assert_eq!(space::extent(&[fix(0.0, 0.0)]), None);
}
