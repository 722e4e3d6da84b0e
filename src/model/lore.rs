//! The terms of the core vocabulary that the code names, spelt as in `ontologies/`.
//!
//! The compiler catches a misspelt one, and a test checks that the ontologies declare each.

#![allow(non_upper_case_globals, reason = "RDF tells `Place` from `place` by case alone")]

use super::Term;

macro_rules! terms {
    ($list:ident: $($name:ident)*) => {
        $(pub const $name: &Term = &Term::constant(concat!("https://w3id.org/photolore/core#", stringify!($name)));)*
        #[cfg(test)]
        pub const $list: &[&Term] = &[$($name),*];
    };
}

terms! { CLASSES_AND_INDIVIDUALS:
    AvailableLight Calendar Clock Closed Cluster Day Descriptor DescriptorType Device Event Exif Flash FolderNames
    Framing Frequent ImageModel Indoor Inquiry Interval Leg Map Match Miscellaneous Occasion Outdoor Person Photo Place
    Series Source SubEvent Town Track Trip Version Visit WeatherRecords Word
}

terms! { PROPERTIES:
    about access acrossPause advice after alternative ambient ambientConstraint areaName basis before branch broader byActivity
    byCorrection byDeclaration byDistance byEvidence byFolder byIsolation byLackOfHome byNesting byRhythm byZone camera
    cameraDay cameraPeriod cameraTime caption captureId check class clockOf clouds cluster clusterMetres clusterMinutes
    clusterTree coLocatedWith coOccurringWith coarserGranularity code column complement concept confidence constraint
    containerTime contributor corrected cost country countryName countryPrompt coverage covers coversFrom coversUntil
    data descriptor descriptorType device deviceWords dimension discarded distance distanceFromHome draw encloses end
    endpoint entry evidence expects exposure exposureTime fNumber falls feast filtering flash focalLength focus framing
    functional gallery gpsError gpsLatitude gpsLongitude gpsTime granularity ground groundType groundValue hasSubevent
    haunt height inferredCountry input inquiry iso joinable keyword landmark latitude leg lentTo lighting localEnd
    localStart localTime longitude make mapping maps matches mayInclude mediaKind member meteringMode model moment month
    monthNames nameWord nests notability note observation occasion occursAt occursDuring offsetSeconds offsetSource
    opening openingHours order ordinal orientation osmTag otherPhoto outcome output ownPhoto pair parent participant
    path pauseMinutes people person phrases picturedAs place placeName plausibility position positionError
    positionSource precipitation property provider query queryFile radiusMetres rating reachMetres reads reason refines region
    regionName reliability required requires rivalTime rule scene sceneCaptureType sceneCode sentence serial series
    setting size source spatiallyNear speed start status stayMinutes storageWords subeventOf subjectDistance sun support
    taggedPerson temperature temporalOverlap time timeSource title town townName transfer translation uncertaintySeconds
    utcTime value valueClass venue versionOf weather weekday wind witnesses words yearly zoneSource
}

// The ledger's own properties, which no query or ontology sees.
terms! { OF_THE_LEDGER:
    digest file madeFrom shared subjects
}
