//! Round numbers, and numbers as people write them.

/// A value rounded to this number of significant digits.
pub(crate) fn significant(value: f64, digits: usize) -> f64 {
    let rounded = format!("{value:.*e}", digits.clamp(1, 17) - 1).parse();
    rounded.ok().filter(|rounded: &f64| rounded.is_finite()).unwrap_or(value) + 0.0
}

/// The least number of one significant digit that is at least `width`, and not 7 or 9 of its kind.
pub(crate) fn round_step(width: f64) -> f64 {
    let power = 10_f64.powf(width.log10().floor());
    let digit =
        [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0].into_iter().find(|digit| digit * power >= width);
    digit.unwrap_or(10.0) * power
}

/// With commas from 10,000 on, so that a year has none.
pub(crate) fn written(value: f64) -> String {
    let size = value.abs();
    if size != 0.0 && !(1e-4..1e13).contains(&size) {
        return format!("{value:e}");
    }
    let mut text = value.to_string();
    let mut end = text.find('.').unwrap_or(text.len());
    while size >= 1e4 && end > 3 + usize::from(value < 0.0) {
        end -= 3;
        text.insert(end, ',');
    }
    text
}

/// A share of 1. It has a decimal only where it would else be rounded to none or all.
pub(crate) fn percent(share: f64) -> String {
    match 100.0 * share {
        small @ ..1.0 => format!("{}%", significant(small, 2)),
        large @ 99.0.. => format!("{}%", significant(100.0 - significant(100.0 - large, 1), 8)),
        middle => format!("{middle:.0}%"),
    }
}

#[test]
fn numbers_are_written_as_people_would() {
    assert_eq!(
        [2007.0, -123_456.5, 1e6, 2e-5].map(written),
        ["2007", "-123,456.5", "1,000,000", "2e-5"]
    );
    assert_eq!([0.000_223, 0.427, 0.9968].map(percent), ["0.022%", "43%", "99.7%"]);
    assert_eq!([0.7, 20.0, 21.0, 85.0].map(round_step), [0.8, 20.0, 30.0, 100.0]);
}
