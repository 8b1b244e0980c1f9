//! Judging a rate of false positives.

/// A count may pass its limit by this many standard errors. On the root scale one is a half. At the
/// limit 5%, a thousand runs may then have 73 rejections.
const STANDARD_ERRORS: f64 = 3.0;

/// This many runs expect 100 rejections at a level. A test that rejects 1.6 times too often then
/// fails a limit of 1.2 times.
pub(crate) fn runs_to_tell(level: f64) -> u64 {
    (100.0 / level) as u64
}

/// No more rejections at `level` than the rate `limit` allows. There must be enough p-values for
/// twice that rate to fail.
#[track_caller]
pub(crate) fn assert_rare(p_values: &[f64], level: f64, limit: f64, what: &str) {
    let runs = p_values.len();
    let allowed = ((limit * runs as f64).sqrt() + STANDARD_ERRORS / 2.0).powi(2);
    assert!(allowed < 2.0 * limit * runs as f64, "{what}: {runs} runs are too few at {level}");
    let rejected = p_values.iter().filter(|&&p_value| p_value <= level).count();
    assert!(rejected as f64 <= allowed, "{what}: {rejected} of {runs} at {level}");
}

#[test]
#[should_panic(expected = "too few")]
fn no_p_values_prove_nothing() {
    assert_rare(&[], 0.05, 0.06, "none");
}

#[test]
#[should_panic(expected = "200 of 2000")]
fn twice_the_level_fails() {
    let p_values: Vec<f64> = (1..=2000).map(|run| f64::from(run) / 4000.0).collect();
    assert_rare(&p_values, 0.05, 0.06, "halved");
}
