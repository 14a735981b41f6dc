/// Loops take this many words in a round, since each round also checks the call's deadline.
const ROUND: usize = 8;

/// A set of section numbers.
#[derive(Clone)]
pub struct Bits(Vec<u64>);

impl Bits {
    /// The set can hold the numbers below `size`.
    pub fn of(size: u32, members: impl IntoIterator<Item = u32>) -> Self {
        let mut bits = Self(vec![0; (size.div_ceil(64) as usize).next_multiple_of(ROUND)]);
        bits.extend(members);
        bits
    }

    pub fn words(&self) -> &[u64] {
        &self.0
    }

    #[inline]
    pub fn contains(&self, section: u32) -> bool {
        self.0[section as usize / 64] >> (section % 64) & 1 == 1
    }

    pub fn extend(&mut self, members: impl IntoIterator<Item = u32>) {
        members
            .into_iter()
            .for_each(|section| self.0[section as usize / 64] |= 1 << (section % 64));
    }

    pub fn remove(&mut self, section: u32) {
        self.0[section as usize / 64] &= !(1 << (section % 64));
    }

    pub fn count(&self) -> u32 {
        let of_round = |words: &[u64; ROUND]| words.map(u64::count_ones).iter().sum::<u32>();
        self.0.as_chunks().0.iter().map(of_round).sum()
    }

    pub fn combine(&mut self, other: &Self, operation: impl Fn(u64, u64) -> u64) {
        for (own, other) in
            self.0.as_chunks_mut::<ROUND>().0.iter_mut().zip(other.0.as_chunks::<ROUND>().0)
        {
            *own = std::array::from_fn(|word| operation(own[word], other[word]));
        }
    }

    pub fn members(&self) -> Vec<u32> {
        let mut members = Vec::with_capacity(self.count() as usize);
        for (base, &word) in (0..).step_by(64).zip(&self.0) {
            let mut word = word;
            while word != 0 {
                members.push(base + word.trailing_zeros());
                word &= word - 1;
            }
        }
        members
    }
}
