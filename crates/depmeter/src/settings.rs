//! A measure's settings by name, through its serde form.

use std::fmt;
use std::str::FromStr;

use depmeter_measure::{DEFAULT_SEED, Error, PairMeasure};
use serde_json::{Map, Value, json};

use crate::Measure;

impl Measure {
    /// Parses `name` or `name:setting=value,…`. A measure that draws at random gets `seed`, unless
    /// the text sets its own.
    ///
    /// # Errors
    ///
    /// If the measure or a setting is unknown, or a value is outside its range.
    ///
    /// ```
    /// let measure = depmeter::Measure::parse("rdc:k=30", 7)?;
    /// assert_eq!(measure.to_string(), "rdc:k=30,seed=7");
    /// # Ok::<(), depmeter::Error>(())
    /// ```
    pub fn parse(text: &str, seed: u64) -> Result<Self, Error> {
        let (name, settings) = text.split_once(':').unwrap_or((text, ""));
        let measure = Self::all()
            .into_iter()
            .find(|measure| measure.about().name.eq_ignore_ascii_case(name.trim()));
        let names = Self::all().into_iter().map(|measure| measure.about().name.to_owned());
        let mut measure = measure.ok_or_else(|| unknown("measure", name, names))?.seed(seed);
        for setting in settings.split(',').filter(|setting| !setting.trim().is_empty()) {
            let (key, value) = setting.split_once('=').unwrap_or((setting, ""));
            measure = measure.set(key.trim(), value.trim())?;
        }
        Ok(measure)
    }

    /// Sets the seed, if the measure has one.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        self.replace("seed", seed.into()).unwrap_or(self)
    }

    /// Changes one setting. A number may be a fraction, such as `1/6`.
    ///
    /// # Errors
    ///
    /// If the setting is unknown, or the value is outside its range.
    pub fn set(self, key: &str, text: &str) -> Result<Self, Error> {
        let values = self.values();
        let old = values.get(key).ok_or_else(|| {
            unknown(&format!("setting of {}", self.about().name), key, values.keys().cloned())
        })?;
        let (value, expected) = match old {
            Value::Bool(_) => (text.to_lowercase().parse().ok().map(Value::Bool), "true or false"),
            Value::Number(old) if old.is_u64() => {
                (whole_number(text).map(Value::from), "a whole number from 0")
            }
            Value::String(_) => (Some(text.to_lowercase().into()), "a name"),
            Value::Null if text == "auto" => (Some(Value::Null), "a number"),
            _ => (number(text).map(Value::from), "a number"),
        };
        let unreadable = |reason| Error::Unreadable { text: format!("{key}={text}"), reason };
        let value = value.ok_or_else(|| unreadable(format!("{key} must be {expected}")))?;
        let measure = self.replace(key, value).map_err(|error| unreadable(error.to_string()))?;
        measure.pair().validate()?;
        Ok(measure)
    }

    /// Every setting with its value, as `key=value`.
    pub fn settings(&self) -> Vec<String> {
        let text = |(key, value): (String, Value)| match value {
            Value::String(name) => format!("{key}={name}"),
            Value::Null => format!("{key}=auto"),
            value => format!("{key}={value}"),
        };
        self.values().into_iter().map(text).collect()
    }

    fn values(&self) -> Map<String, Value> {
        let settings = serde_json::to_value(self)
            .ok()
            .and_then(|mut tagged| tagged[self.about().name].as_object_mut().map(std::mem::take));
        settings.unwrap_or_default()
    }

    fn replace(self, key: &str, value: Value) -> Result<Self, serde_json::Error> {
        let mut values = self.values();
        values.insert(key.to_owned(), value);
        serde_json::from_value(json!({ self.about().name: values }))
    }
}

fn unknown(kind: &str, text: &str, known: impl Iterator<Item = String>) -> Error {
    let known = known.collect::<Vec<_>>().join(", ");
    let advice =
        if known.is_empty() { "there are none".to_owned() } else { format!("choose from {known}") };
    Error::Unreadable { text: text.to_owned(), reason: format!("it is no {kind}; {advice}") }
}

fn number(text: &str) -> Option<f64> {
    let (numerator, denominator) = text.split_once('/').unwrap_or((text, "1"));
    Some(numerator.parse::<f64>().ok()? / denominator.parse::<f64>().ok()?)
        .filter(|number| number.is_finite())
}

fn whole_number(text: &str) -> Option<u64> {
    text.parse().ok().or_else(|| {
        number(text)
            .filter(|&number| number.fract() == 0.0 && (0.0..1e15).contains(&number))
            .map(|number| number as u64)
    })
}

impl FromStr for Measure {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::parse(text, DEFAULT_SEED)
    }
}

/// The name, and the settings that differ from the defaults.
impl fmt::Display for Measure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.about().name;
        let defaults = name.parse().map(|measure: Self| measure.settings()).unwrap_or_default();
        let changed: Vec<String> =
            self.settings().into_iter().filter(|setting| !defaults.contains(setting)).collect();
        write!(
            formatter,
            "{name}{}{}",
            if changed.is_empty() { "" } else { ":" },
            changed.join(",")
        )
    }
}
