//! Stepwise selection (Efroymson, 1960) by any criterion.

/// Adds the best of some `options` to the `chosen` ones for as long as that pays, and then drops the worst for as
/// long as that pays. `gain` says what an option is worth beside some others, less its cost. Options of one `kind`
/// exclude each other, as two curves of one column do.
///
/// ```
/// // The first option is worth most, until the other two are both there.
/// let gain = |others: &[usize], option: usize| match option {
///     0 if others.len() == 2 => -1.0,
///     0 => 5.0,
///     _ => option as f64,
/// };
/// assert_eq!(depmeter_regress::stepwise(Vec::new(), &[0, 1, 2], |option| option, gain), [2, 1]);
/// ```
pub fn stepwise<T: Copy + PartialEq, Kind: PartialEq>(
    mut chosen: Vec<T>,
    options: &[T],
    kind: impl Fn(T) -> Kind,
    mut gain: impl FnMut(&[T], T) -> f64,
) -> Vec<T> {
    let without = |chosen: &[T], option: T| {
        Vec::from_iter(chosen.iter().copied().filter(|&other| kind(other) != kind(option)))
    };
    loop {
        let (mut best, mut highest) = (None, 0.0);
        for &option in options.iter().filter(|option| !chosen.contains(option)) {
            let others = without(&chosen, option);
            let replaced = chosen.iter().find(|&&other| kind(other) == kind(option));
            let net = gain(&others, option) - replaced.map_or(0.0, |&old| gain(&others, old));
            if net > highest + ROUNDING {
                (best, highest) = (Some([others, vec![option]].concat()), net);
            }
        }
        let Some(grown) = best else { break };
        chosen = grown;
    }
    loop {
        let (mut best, mut lowest) = (None, 0.0);
        for &option in &chosen {
            let others = without(&chosen, option);
            let own = gain(&others, option);
            if own < lowest - ROUNDING {
                (best, lowest) = (Some(others), own);
            }
        }
        let Some(shrunk) = best else { return chosen };
        chosen = shrunk;
    }
}

/// Gains that differ by less than this are equal, and the earlier option wins.
const ROUNDING: f64 = 1e-6;
