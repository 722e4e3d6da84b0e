//! The lines of iCalendar (RFC 5545).

use std::io::{Result, Write};

/// A line is folded after this many bytes.
const WIDTH: usize = 75;

/// Writes properties.
pub struct Calendar<'a>(pub &'a mut dyn Write);

impl Calendar<'_> {
    /// A property whose value is in iCalendar's own syntax.
    pub fn property(&mut self, name: &str, value: &str) -> Result<()> {
        let line = format!("{name}:{value}");
        let (mut rest, mut lead) = (line.as_str(), "");
        while !rest.is_empty() {
            let (part, later) = rest.split_at(rest.floor_char_boundary(WIDTH - lead.len()));
            write!(self.0, "{lead}{part}\r\n")?;
            (rest, lead) = (later, " ");
        }
        Ok(())
    }

    /// A property whose value is any text. It is left out if that is empty.
    pub fn text(&mut self, name: &str, text: &str) -> Result<()> {
        if text.is_empty() {
            return Ok(());
        }
        let escaped = text.replace('\\', "\\\\").replace(';', "\\;").replace(',', "\\,").replace('\n', "\\n");
        self.property(name, &escaped.replace(char::is_control, " "))
    }
}
