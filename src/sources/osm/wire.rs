//! Protocol buffer messages, by field number.

use anyhow::{Error, Result, anyhow};
use protozero::Message;
use protozero::field::FieldValue;

#[cold]
fn damaged(_: protozero::Error) -> Error {
    anyhow!("the data is damaged")
}

/// Every value of a field that holds strings or messages.
pub fn repeated(message: &[u8], number: u64) -> impl Iterator<Item = Result<&[u8]>> {
    let fields = Message::new(message).fields();
    let wanted = fields.filter(move |field| field.as_ref().map_or(true, |field| field.number == number));
    wanted.map(|field| field.and_then(|field| field.value.get_bytes()).map_err(damaged))
}

/// The last value of each field numbered below `N`. An absent field reads as zero or empty.
pub struct Fields<'a, const N: usize>([Option<FieldValue<'a>>; N]);

impl<'a, const N: usize> Fields<'a, N> {
    /// Splits a message.
    pub fn of(message: &'a [u8]) -> Result<Self> {
        let mut values = [const { None }; N];
        for field in Message::new(message).fields() {
            let field = field.map_err(damaged)?;
            if let Some(slot) = values.get_mut(field.number as usize) {
                *slot = Some(field.value);
            }
        }
        Ok(Self(values))
    }

    fn get<T: Default>(
        &self,
        number: usize,
        read: impl Fn(&FieldValue<'a>) -> Result<T, protozero::Error>,
    ) -> Result<T> {
        self.0[number].as_ref().map_or(Ok(T::default()), |value| read(value).map_err(damaged))
    }

    /// Whether the field is present.
    pub fn has(&self, number: usize) -> bool {
        self.0[number].is_some()
    }

    /// A string or message.
    pub fn bytes(&self, number: usize) -> Result<&'a [u8]> {
        self.get(number, FieldValue::get_bytes)
    }

    /// An `int32` or `int64`.
    pub fn int(&self, number: usize) -> Result<i64> {
        self.get(number, FieldValue::get_int64)
    }

    /// An `sint64`.
    pub fn signed(&self, number: usize) -> Result<i64> {
        self.get(number, FieldValue::get_sint64)
    }

    /// Packed unsigned numbers.
    pub fn numbers(&self, number: usize) -> Result<Vec<u64>> {
        self.get(number, |value| value.get_repeated_uint64()?.collect())
    }

    /// The running sums of packed signed numbers.
    pub fn deltas(&self, number: usize) -> Result<Vec<i64>> {
        self.get(number, |value| {
            let (mut sums, mut sum) = (Vec::new(), 0i64);
            for delta in value.get_repeated_sint64()? {
                sum = sum.wrapping_add(delta?);
                sums.push(sum);
            }
            Ok(sums)
        })
    }
}
