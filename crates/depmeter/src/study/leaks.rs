//! The remark and the notes on columns that may be leaks.

use depmeter_analysis::{Leak, LeakSign};
use depmeter_measure::{Error, Frame};

use super::Study;
use super::words::value_of;
use crate::erased::ardc;
use crate::{Findings, Remark, Suspect};

impl Study<'_> {
    /// With a target, adds a remark on any leaks, and a note to the rows that name one in this field.
    pub(super) fn add_leaks(&self, findings: &mut Findings, field: &str) -> Result<(), Error> {
        let Some(target) = self.target() else { return Ok(()) };
        let suspects = self.suspects(target)?;
        if suspects.is_empty() {
            return Ok(());
        }
        for row in 0..findings.rows() {
            let place = findings.columns(field, row)[0];
            let is_named = |suspect: &Suspect| {
                suspect.place == place || self.gaps_of(suspect.place) == Some(place)
            };
            if suspects.iter().any(is_named) {
                findings.add_note(row, "may be a leak");
            }
        }
        let target = self.series[target].name().to_owned();
        findings.remarks.insert(0, Remark::Leak { target, suspects });
        Ok(())
    }

    fn suspects(&self, target: usize) -> Result<Vec<Suspect>, Error> {
        let outcome = &self.series[target];
        let (mut series, mut places) = (vec![outcome.clone()], vec![self.places[target]]);
        // A date or the name of a unit is known beforehand, however well it tells the target.
        for (own, &place) in self.series.iter().zip(&self.places) {
            if place != places[0] && !self.locates_rows(place) {
                series.push(own.clone());
                places.push(place);
            }
        }
        for gaps in self.gaps.iter().filter(|gaps| !self.places.contains(&gaps.of)) {
            // Of a column that was set aside, only the gaps count.
            series.push(gaps.series.without(|is_gap| is_gap == 1.0));
            places.push(gaps.of);
        }
        let frame = Frame::new(series)?.structured(self.related.structure.clone())?;
        let Ok(leaks) = Error::split(Leak::find(ardc(), &frame, 0))? else {
            return Ok(Vec::new());
        };
        let suspect = |Leak { column, sign, .. }: Leak| {
            let (place, target) = (places[column], outcome.name());
            let name = &self.names[place];
            let reason = match sign {
                LeakSign::Gaps => format!("the gaps in `{name}` give `{target}` away"),
                LeakSign::ConstantIn { class } => {
                    format!("it never varies where `{target}` is {}", value_of(outcome, class))
                }
                LeakSign::StandsIn { leak } => {
                    format!("it can stand in for `{}`", self.names[places[leak]])
                }
                _ => format!("it almost gives `{target}` away"),
            };
            Suspect { column: name.clone(), place, reason }
        };
        Ok(leaks.into_iter().map(suspect).collect())
    }
}
