//! Flags as bits. To walk them costs one wrongly guessed branch a word, not one a flag.

pub(crate) const WORD: usize = u64::BITS as usize;

/// Up to [`WORD`] flags, the first in the lowest bit.
#[inline(always)]
pub(crate) fn word_of(flags: impl Iterator<Item = bool>) -> u64 {
    flags.enumerate().fold(0, |word, (place, flag)| word | u64::from(flag) << place)
}

/// The places of the bits that are set, lowest first.
#[inline(always)]
pub(crate) fn ones(mut word: u64) -> impl ExactSizeIterator<Item = u32> {
    (0..word.count_ones()).map(move |_| {
        let place = word.trailing_zeros();
        word &= word.wrapping_sub(1);
        place
    })
}
