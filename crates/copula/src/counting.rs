//! The steps of a counting sort.

/// A load can be held up until the addresses of earlier stores are known. Reading a batch before
/// writing it pays that wait once, which halves the time of a pass on AMD Zen 3.
const BATCH: usize = 8;

/// Calls `visit` on each item, reading a batch at a time.
#[inline(always)]
pub(crate) fn for_each_batched<T: Copy>(items: &[T], mut visit: impl FnMut(T)) {
    let (batches, tail) = items.as_chunks::<BATCH>();
    for &batch in batches {
        batch.into_iter().for_each(&mut visit);
    }
    tail.iter().copied().for_each(visit);
}

pub(crate) fn counts_to_starts(counts: &mut [u32]) {
    let mut total = 0;
    for count in counts {
        total += std::mem::replace(count, total);
    }
}

/// Takes the items in turn. `split` gives the digit of each, and from it and its index what to
/// store. That goes to the cursor of the digit, which then advances.
#[inline(always)]
pub(crate) fn scatter<T: Copy, U: Copy>(
    items: &[T],
    target: &mut [U],
    cursors: &mut [u32],
    split: impl Fn(usize, T) -> (usize, U),
) {
    let mut claim = |digit: usize| {
        let cursor = &mut cursors[digit];
        std::mem::replace(cursor, *cursor + 1) as usize
    };
    let (batches, tail) = items.as_chunks::<BATCH>();
    for (batch, first) in batches.iter().zip((0..).step_by(BATCH)) {
        let mut entries = [split(first, batch[0]); BATCH];
        for offset in 1..BATCH {
            entries[offset] = split(first + offset, batch[offset]);
        }
        for entry in &mut entries {
            entry.0 = claim(entry.0);
        }
        for (position, stored) in entries {
            target[position] = stored;
        }
    }
    for (&item, index) in tail.iter().zip(BATCH * batches.len()..) {
        let (digit, stored) = split(index, item);
        target[claim(digit)] = stored;
    }
}
