//! A term's postings on disk: for each section, the distance from the one before and the term's
//! counts, as variable-length integers. Its positions lie apart, as little-endian `u16`s.

#[derive(Clone, Copy)]
pub struct Posting {
    pub section: u32,
    pub in_heading: u32,
    pub in_body: u32,
}

impl Posting {
    /// How many positions it has.
    pub fn count(&self) -> usize {
        (self.in_heading + self.in_body) as usize
    }
}

/// Collects one term's list, in ascending order of section.
#[derive(Default)]
pub struct ListWriter {
    pub postings: Vec<u8>,
    pub positions: Vec<u8>,
    previous: u32,
}

impl ListWriter {
    pub fn clear(&mut self) {
        self.postings.clear();
        self.positions.clear();
        self.previous = 0;
    }

    #[inline(always)]
    pub fn push(&mut self, posting: Posting) {
        self.varint(posting.section - self.previous);
        self.varint(posting.in_body << 1 | u32::from(posting.in_heading > 0));
        if posting.in_heading > 0 {
            self.varint(posting.in_heading);
        }
        self.previous = posting.section;
    }

    #[inline(always)]
    fn varint(&mut self, mut value: u32) {
        while value >= 0x80 {
            self.postings.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.postings.push(value as u8);
    }
}

pub fn postings(mut bytes: &[u8]) -> impl Iterator<Item = Posting> {
    let mut section = 0;
    std::iter::from_fn(move || {
        section += varint(&mut bytes)?;
        let counts = varint(&mut bytes)?;
        let in_heading = if counts & 1 == 1 { varint(&mut bytes)? } else { 0 };
        Some(Posting { section, in_heading, in_body: counts >> 1 })
    })
}

#[inline]
fn varint(bytes: &mut &[u8]) -> Option<u32> {
    let (mut value, mut shift) = (0, 0);
    loop {
        let byte = *bytes.split_off_first()?;
        value |= u32::from(byte & 0x7F) << shift;
        if byte < 0x80 {
            return Some(value);
        }
        shift += 7;
    }
}
