//! Stepwise selection (Efroymson, 1960) by any criterion.

/// Gains that differ by less than this are equal, and the earlier option wins.
const ROUNDING: f64 = 1e-6;

/// Adds the best of some `options` to the `chosen` ones for as long as that pays, and then drops the worst for as
/// long as that pays. Options of one `kind` exclude each other, as two curves of one column do.
///
/// `gain` says what an option is worth beside the others of a list, less its cost. The list holds the option itself
/// if the question is whether to drop it.
///
/// ```
/// // The first option is worth most, until the other two are both there.
/// let gain = |chosen: &[usize], option: usize| match option {
///     0 if chosen.contains(&1) && chosen.contains(&2) => -1.0,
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
    loop {
        let (mut best, mut highest) = (None, 0.0);
        for &option in options {
            let net = match chosen.iter().position(|&other| kind(other) == kind(option)) {
                None => gain(&chosen, option),
                Some(place) if chosen[place] == option => continue,
                Some(place) => {
                    let others = [&chosen[..place], &chosen[place + 1..]].concat();
                    gain(&others, option) - gain(&others, chosen[place])
                }
            };
            if net > highest + ROUNDING {
                (best, highest) = (Some(option), net);
            }
        }
        let Some(best) = best else { break };
        chosen.retain(|&other| kind(other) != kind(best));
        chosen.push(best);
    }
    loop {
        let (mut worst, mut lowest) = (None, 0.0);
        for (place, &option) in chosen.iter().enumerate() {
            let own = gain(&chosen, option);
            if own < lowest - ROUNDING {
                (worst, lowest) = (Some(place), own);
            }
        }
        let Some(worst) = worst else { return chosen };
        chosen.remove(worst);
    }
}
