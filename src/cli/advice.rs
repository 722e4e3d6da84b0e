//! What to do about an error, in terms of commands and options. The library names only the cause.

use crate::{
    export::ExposedLogin,
    library::{Damaged, NoLibrary},
};

/// An error as one message, with the command or option that mends it if there is one.
pub fn message(error: &anyhow::Error) -> String {
    if Damaged::is_cause_of(error) {
        return format!("{Damaged}; `photolore narrate` rebuilds it, and keeps your corrections and settings");
    }
    let advice = if error.is::<NoLibrary>() {
        "; `photolore narrate FOLDER` makes it"
    } else if error.is::<ExposedLogin>() {
        ", or --trust-network on a network that is yours alone"
    } else {
        ""
    };
    format!("{error:#}{advice}")
}
