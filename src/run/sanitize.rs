//! A second opinion on the ranked points, from compute-sanitizer.

use std::ffi::OsString;

use itertools::Itertools;

use super::{Error, Replay, Run};
use crate::journal::{Point, Record};
use crate::judge;
use crate::toolkit::Tool;
use crate::verdict::Verdict;

const CLEAN: &str = "; memcheck and racecheck are clean";
/// The exit status that the sanitizer is asked to give when it finds something.
const FOUND: i32 = 86;

impl Run {
    /// Replaces each ranked point's record with one that says what the sanitizer found.
    pub fn sanitize(&mut self) -> Result<(), Error> {
        let is_due = |point: &Point| point.verdict.is_ranked() && !point.detail.ends_with(CLEAN);
        for (tool, verdict) in [("memcheck", Verdict::OutOfBounds), ("racecheck", Verdict::Wrong)] {
            let mut pending = self.replays(is_due);
            while let Some(replay) = pending.pop() {
                match (self.sanitizer_report(&replay, tool)?, &replay.points[..]) {
                    (None, _) => {}
                    (Some(report), [point]) => {
                        let surprise = judge::is_surprise(self.case(point), verdict);
                        let timing = point.timing.clone().filter(|_| verdict.is_timed());
                        let detail = format!("{tool}: {report}");
                        self.append(Record::Point(Box::new(Point {
                            verdict,
                            detail,
                            surprise,
                            timing,
                            ..point.clone()
                        })))?;
                    }
                    // Starting the tool costs more than most points, so it gets many at once until it complains.
                    (Some(_), _) => pending.extend(replay.halves()),
                }
            }
        }
        for point in self.replays(is_due).into_iter().flat_map(|replay| replay.points) {
            self.append(Record::Point(Box::new(Point { detail: point.detail.clone() + CLEAN, ..point })))?;
        }
        Ok(())
    }

    /// The start of the first complaint.
    fn sanitizer_report(&self, replay: &Replay, tool: &str) -> Result<Option<String>, Error> {
        let options = format!(
            "--tool {tool} --error-exitcode {FOUND} --report-api-errors no --show-backtrace no --print-limit 1 --kernel-name-exclude kns=warpsweep_"
        );
        let program = Tool::Sanitizer.require().map_err(Error::Tool)?;
        let words = [program.into()].into_iter().chain(options.split(' ').map(OsString::from)).collect_vec();
        let output = self.replay(replay, &words, |_| (0, 1))?;
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let said = text.lines().filter_map(|line| line.strip_prefix("=========")).map(str::trim).skip(1);
        let report = said.take_while(|line| !line.is_empty()).take(4).join(" ");
        let complained = report.starts_with("Invalid") || report.contains("Race reported");
        match output.status.code() {
            Some(0) => Ok(None),
            _ if complained => Ok(Some(report)),
            _ => Err(Error::Tool(format!("compute-sanitizer failed ({}): {}", output.status, text.trim()))),
        }
    }
}
