//! The course of one slow column by itself: where it has been, and how smoothly it moves.
//!
//! The first rows of a slow column cover only a part of its range. Elsewhere a curved link may be flat or
//! turn round, and that is no fault. But if such a column turns rough, it is the one at fault.

use std::ops::RangeInclusive;

/// A column is slow if the rows that were learnt are worth fewer independent ones than this.
const FEW_ROWS: f64 = 30.0;

/// A step is a jump if it exceeds the largest one that was learnt by this factor.
const JUMP: f64 = 1.5;

/// A block is rough if it is rougher than any that was learnt, and than their mean by this factor.
const ROUGHER: f64 = 3.0;

/// Links are known to hold at a value of the column once they have had the share `SOUND` of their
/// strength there for `SOUND_BLOCKS` blocks in a row. One block could be luck.
const SOUND: f64 = 0.8;
const SOUND_BLOCKS: usize = 3;

/// A link is *bent* if it flattens where the column leaves its known range. A small CUSUM tells: it adds
/// up how far the link's strength falls short of `LOST`, and signals at `BENT`.
const LOST: f64 = 0.5;
const BENT: f64 = 0.4;

/// The loss stops here, so that one block at full strength clears it however long the links were lost.
const MAX_LOSS: f64 = 2.0 * BENT;

/// Bent links stay flat for as long as the column lingers, so neighbouring blocks repeat each
/// other. Only one block in this many is judged.
const BLOCKS_A_LOOK: usize = 8;

/// Links count as bent for this many blocks after they were last lost, so that one odd day does not
/// mask a column for good.
const BENT_BLOCKS: usize = 40;

/// One column's values in one block.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stretch {
    rows: f64,
    mean: f64,
    variance: f64,
    largest_step: f64,
    /// Von Neumann's ratio of the squared steps to the squared deviations: 2 for noise, and less for a
    /// slow series.
    roughness: f64,
}

impl Stretch {
    /// `None` unless the values are finite and vary.
    pub(super) fn new(values: &[f64], steps: &[f64]) -> Option<Self> {
        let rows = values.len() as f64;
        let mean = values.iter().sum::<f64>() / rows;
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        let roughness = steps.iter().map(|step| step * step).sum::<f64>() / squares;
        let largest_step = steps.iter().fold(0.0, |largest, step| step.abs().max(largest));
        roughness.is_finite().then_some(Self {
            rows,
            mean,
            variance: squares / rows,
            largest_step,
            roughness,
        })
    }
}

/// What is known of a slow column.
pub(super) struct Course {
    /// The means at which its links have been seen to hold. A jump makes them unknown.
    known: Option<RangeInclusive<f64>>,
    jump: f64,
    rough: f64,
    /// The blocks in a row with sound links, with a mean outside the known ones, and that were rough.
    sound_blocks: usize,
    astray_blocks: usize,
    pub(super) rough_blocks: usize,
    /// How long it is masked outside its known range: twice the blocks that were learnt. A sensor that
    /// stays away longer has drifted off.
    longest_mask: usize,
    /// What its links have lost of late, and the blocks for which they still count as bent.
    loss: f64,
    bent_blocks: usize,
}

impl Course {
    /// `None` unless the column is slow.
    pub(super) fn learn(stretches: &[Stretch]) -> Option<Self> {
        let count = stretches.len() as f64;
        let most = |of: fn(&Stretch) -> f64| stretches.iter().map(of).fold(f64::MIN, f64::max);
        let mean = |of: fn(&Stretch) -> f64| stretches.iter().map(of).sum::<f64>() / count;
        let centre = mean(|own| own.mean);
        let between = stretches.iter().map(|own| (own.mean - centre).powi(2)).sum::<f64>() / count;
        let roughness =
            mean(|own| own.roughness * own.variance) / (between + mean(|own| own.variance));
        // Neighbours correlate by r = 1 − roughness/2, and n rows are worth n(1 − r)/(1 + r).
        let is_slow = count * mean(|own| own.rows) * roughness < FEW_ROWS * (4.0 - roughness);
        is_slow.then(|| Self {
            known: Some(-most(|own| -own.mean)..=most(|own| own.mean)),
            jump: JUMP * most(|own| own.largest_step),
            rough: most(|own| own.roughness).max(ROUGHER * mean(|own| own.roughness)),
            sound_blocks: 0,
            astray_blocks: 0,
            rough_blocks: 0,
            longest_mask: 2 * stretches.len(),
            loss: 0.0,
            bent_blocks: 0,
        })
    }

    /// Takes the next block, in which the column's links had this share of their strength.
    pub(super) fn push(&mut self, stretch: Stretch, share: f64) {
        let Stretch { mean, largest_step, roughness, .. } = stretch;
        let counted = |blocks: usize, is: bool| if is { blocks + 1 } else { 0 };
        self.rough_blocks = counted(self.rough_blocks, roughness > self.rough);
        self.sound_blocks = counted(self.sound_blocks, share > SOUND);
        if largest_step > self.jump {
            self.known = None;
        } else if self.sound_blocks >= SOUND_BLOCKS {
            let known = self.known.take().unwrap_or(mean..=mean);
            self.known = Some(known.start().min(mean)..=known.end().max(mean));
        }
        let is_outside = self.known.as_ref().is_some_and(|known| !known.contains(&mean));
        self.astray_blocks = counted(self.astray_blocks, is_outside);
        let is_watched = is_outside || self.bent_blocks > 0;
        self.loss = if is_watched { (self.loss + LOST - share).clamp(0.0, MAX_LOSS) } else { 0.0 };
        self.bent_blocks =
            if self.loss > BENT { BENT_BLOCKS } else { self.bent_blocks.saturating_sub(1) };
    }

    /// Whether it has jumped, and its links have not been sound since.
    pub(super) fn has_jumped(&self) -> bool {
        self.known.is_none()
    }

    /// Whether its links may be lost in the block with this number, and nothing be wrong.
    pub(super) fn is_masked(&self, block: usize) -> bool {
        let is_astray = (1..=self.longest_mask).contains(&self.astray_blocks);
        is_astray || self.bent_blocks > 0 && !block.is_multiple_of(BLOCKS_A_LOOK)
    }
}
