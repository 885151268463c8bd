//! What a format shows to detection.

/// The records that detection looks at: a few, and many if those do not settle it.
pub const SAMPLE_ROWS: [usize; 2] = [200, 20_000];
/// Of a longer value, only the start is looked at. A 16×16 grid as NumPy writes floats fits.
pub(super) const LONGEST_VALUE: usize = 8 << 10;

/// A column's name and its first values, as text.
#[derive(Clone, Default)]
pub struct Sample {
    pub name: Option<String>,
    pub values: Vec<Vec<u8>>,
    /// Whether the column's type allows only numbers, or lists of them.
    pub is_numeric: bool,
    /// Whether it is its table's primary key.
    pub is_key: bool,
}

impl Sample {
    pub fn named(name: impl Into<String>) -> Sample {
        Sample { name: Some(name.into()), ..Sample::default() }
    }

    /// A column without a name.
    pub fn of(values: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Sample {
        let mut sample = Sample::default();
        values.into_iter().for_each(|value| sample.push(value.as_ref()));
        sample
    }

    pub fn push(&mut self, value: &[u8]) {
        self.values.push(value[..value.len().min(LONGEST_VALUE)].to_vec());
    }
}
