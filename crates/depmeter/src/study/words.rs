//! Values of a column, as a note shows them.

use depmeter_sample::Series;

/// The label of a code, or else the number.
pub(super) fn value_of(series: &Series<'_>, value: f64) -> String {
    series.labels().get(value as usize).cloned().unwrap_or_else(|| value.to_string())
}

/// Two numbers with the decimals that give three digits of their difference, and no more.
pub(super) fn side_by_side(numbers: [f64; 2]) -> [String; 2] {
    let exponent = |number: f64| number.abs().log10().floor().clamp(-400.0, 400.0) as i32;
    let last = exponent(numbers[0] - numbers[1]) - 2;
    numbers.map(|number| {
        let decimals = (exponent(number) - last).clamp(0, 15) as usize;
        let rounded = format!("{number:.decimals$e}").parse().unwrap_or(number);
        if rounded == 0.0 || (1e-5..1e15).contains(&f64::abs(rounded)) {
            rounded.to_string()
        } else {
            format!("{rounded:e}")
        }
    })
}

/// Two shares as percentages, with the decimals that tell them apart.
pub(super) fn percentages(shares: [f64; 2]) -> [String; 2] {
    let gap = 100.0 * (shares[0] - shares[1]).abs();
    let decimals = (0.5 - gap.log10()).ceil().clamp(0.0, 4.0) as usize;
    shares.map(|share| format!("{:.decimals$}%", 100.0 * share.clamp(0.0, 1.0)))
}

#[test]
fn numbers_have_the_digits_of_their_difference() {
    assert_eq!(side_by_side([220.84, 185.912]), ["220.8", "185.9"]);
    assert_eq!(side_by_side([2009.0001, 2007.0]), ["2009", "2007"]);
    assert_eq!(side_by_side([3.14159e-30, 0.0]), ["3.14e-30", "0"]);
    assert_eq!(percentages([0.627, 0.5]), ["63%", "50%"]);
    assert_eq!(percentages([0.0123, 0.0]), ["1.2%", "0.0%"]);
}
