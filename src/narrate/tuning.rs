//! The numbers of the joint ranking. They are the same for every domain; what differs lives in the ontologies.

/// The parameters. `docs/figures.md` says how each was checked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tuning {
    /// Log odds for each unit of weight on a constraint about the pictures.
    pub pictures: f64,
    /// The same for any other constraint.
    pub context: f64,
    /// n photos of one moment count as n to this power: they are far from independent.
    pub independence: f64,
    /// The log odds that adjacent clusters share a kind, when they are as close as can be.
    pub cohesion: f64,
    /// How fast cohesion fades, for each pause that the class allows.
    pub fading: f64,
    /// The log odds that other devices' photos of the same moment lend.
    pub company: f64,
    /// The log odds that its lookalikes lend to a cluster with no time.
    pub lookalikes: f64,
    /// With nothing else to go by, an event ends at a pause this many times the occasion's usual one.
    pub patience: f64,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            pictures: 0.75,
            context: 1.0,
            independence: 0.5,
            cohesion: 5.0,
            fading: 2.0,
            company: 1.0,
            lookalikes: 3.0,
            patience: 1.7,
        }
    }
}

impl Tuning {
    /// The defaults with each parameter in turn multiplied by a factor, and that parameter's name.
    pub fn varied(factor: f64) -> impl Iterator<Item = (&'static str, Self)> {
        type Field = fn(&mut Tuning) -> &mut f64;
        let fields: [(&str, Field); 8] = [
            ("pictures", |tuning| &mut tuning.pictures),
            ("context", |tuning| &mut tuning.context),
            ("independence", |tuning| &mut tuning.independence),
            ("cohesion", |tuning| &mut tuning.cohesion),
            ("fading", |tuning| &mut tuning.fading),
            ("company", |tuning| &mut tuning.company),
            ("lookalikes", |tuning| &mut tuning.lookalikes),
            ("patience", |tuning| &mut tuning.patience),
        ];
        fields.into_iter().map(move |(name, field)| {
            let mut tuning = Self::default();
            *field(&mut tuning) *= factor;
            (name, tuning)
        })
    }
}
