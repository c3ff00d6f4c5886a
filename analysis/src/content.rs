//! One version of a file, in the form git would store it.

use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

/// Larger files are compared as a whole, like binary ones.
pub const TEXT_LIMIT: usize = 2 << 20;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Content {
    Absent,
    Text(Arc<[u8]>),
    /// Binary, huge, behind a git filter or not in this clone. Equal numbers mean equal content.
    Opaque(u64),
}

impl Content {
    pub fn text(bytes: impl AsRef<[u8]>) -> Self {
        Self::Text(bytes.as_ref().into())
    }

    /// Content that is known only by a name, such as an object id.
    pub fn opaque(identity: &[u8]) -> Self {
        Self::Opaque(xxh3_64(identity))
    }

    /// Whether these bytes can be compared by lines. The test for binary data is git's.
    pub fn is_text(bytes: &[u8]) -> bool {
        bytes.len() <= TEXT_LIMIT && memchr::memchr(0, &bytes[..bytes.len().min(8000)]).is_none()
    }

    pub fn bytes(&self) -> Option<&[u8]> {
        match self {
            Self::Text(bytes) => Some(bytes),
            _ => None,
        }
    }

    /// A number that is equal for equal content.
    pub fn state(&self) -> u64 {
        match self {
            Self::Absent => 0,
            Self::Text(bytes) => xxh3_64(bytes),
            Self::Opaque(identity) => *identity,
        }
    }

    /// Each line with its line end. Only text has lines.
    pub fn lines(&self) -> impl Iterator<Item = &[u8]> {
        let mut rest = self.bytes().unwrap_or_default();
        std::iter::from_fn(move || {
            let end = memchr::memchr(b'\n', rest).map_or(rest.len(), |at| at + 1);
            let (line, after) = rest.split_at(end);
            rest = after;
            (!line.is_empty()).then_some(line)
        })
    }

    pub fn version(&self) -> Version {
        match self {
            Self::Absent => Version::Absent,
            Self::Text(_) => Version::Lines(self.lines().map(xxh3_64).collect()),
            Self::Opaque(identity) => Version::Opaque(*identity),
        }
    }
}

/// [`Content`] reduced to what a merge needs: a hash for each line. It holds no code, so it can be stored.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Version {
    Absent,
    Lines(Vec<u64>),
    Opaque(u64),
}

impl Version {
    pub fn lines(&self) -> &[u64] {
        match self {
            Self::Lines(lines) => lines,
            _ => &[],
        }
    }

    pub fn is_opaque(&self) -> bool {
        matches!(self, Self::Opaque(_))
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let (tag, words) = match self {
            Self::Absent => (0, &[][..]),
            Self::Lines(lines) => (1, &lines[..]),
            Self::Opaque(identity) => (2, std::slice::from_ref(identity)),
        };
        std::iter::once(tag).chain(words.iter().flat_map(|word| word.to_le_bytes())).collect()
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (tag, rest) = bytes.split_first()?;
        let mut words = rest.as_chunks().0.iter().map(|word| u64::from_le_bytes(*word));
        match tag {
            0 => Some(Self::Absent),
            1 => Some(Self::Lines(words.collect())),
            2 => words.next().map(Self::Opaque),
            _ => None,
        }
    }
}
