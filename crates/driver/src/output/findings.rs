//! Every finding, as JSON Lines.
//!
//! A line is what serde makes of a [`Finding`]. It is put together here, since serde takes as long over
//! the keys and the grids, which need no escapes, as the rest of the audit does.

use super::destination::Destination;
use super::sink::Sink;
use crate::problem::Result;
use crate::results::finding::{Evidence, Finding, Origin, Place};
use crate::words::push_json_text;

pub(crate) struct FindingsFile {
    pub file: Destination,
    line: JsonLine,
}

impl FindingsFile {
    pub fn new(file: Destination) -> FindingsFile {
        FindingsFile { file, line: JsonLine::default() }
    }
}

impl Sink for FindingsFile {
    fn max_findings(&self) -> u64 {
        u64::MAX
    }

    fn wants_twins(&self) -> bool {
        true
    }

    fn take(&mut self, finding: &Finding) -> Result<()> {
        self.file.write(self.line.of(finding))
    }
}

#[derive(Default)]
struct JsonLine(Vec<u8>);

impl JsonLine {
    fn of(&mut self, Finding { place, line, code, message, evidence, known }: &Finding) -> &[u8] {
        let Evidence { grid, text, stored_solution, cells, solutions, matches, twin, difficulty, geometry } =
            evidence;
        self.0.clear();
        self.raw("{").place(place).raw(",\"line\":");
        match line {
            Some(line) => self.number(*line),
            None => self.raw("null"),
        };
        self.raw(",\"code\":\"").raw(code.name()).raw("\",\"message\":").string(message);
        self.optional(",\"grid\":", grid).optional(",\"text\":", text);
        self.optional(",\"stored_solution\":", stored_solution);
        self.list(",\"cells\":[", cells, |line, &[row, column]| {
            line.raw("[").number(row as u64).raw(",").number(column as u64).raw("]")
        });
        self.list(",\"solutions\":[", solutions, |line, solution| line.string(solution));
        if let Some(place) = matches {
            self.raw(",\"matches\":{").place(place).raw("}");
        }
        if twin.is_some() || difficulty.is_some() || geometry.is_some() {
            // These findings are slow to make anyway.
            let rest = Evidence {
                twin: twin.clone(),
                difficulty: difficulty.clone(),
                geometry: geometry.clone(),
                ..Evidence::default()
            };
            let object = serde_json::to_string(&rest).expect("it has only string keys");
            self.raw(",").raw(&object[1..object.len() - 1]);
        }
        if *known {
            self.raw(",\"known\":true");
        }
        &self.raw("}\n").0
    }

    fn place(&mut self, Place { origin, record, id }: &Place) -> &mut Self {
        let Origin { path, member, table, .. } = &**origin;
        self.raw("\"path\":").string(path).optional(",\"member\":", member).optional(",\"table\":", table);
        self.raw(",\"record\":").number(*record).optional(",\"id\":", id)
    }

    #[inline(always)]
    fn raw(&mut self, json: &str) -> &mut Self {
        self.0.extend_from_slice(json.as_bytes());
        self
    }

    #[inline]
    fn number(&mut self, number: u64) -> &mut Self {
        match u8::try_from(number) {
            Ok(digit @ ..10) => self.0.push(b'0' + digit),
            _ => self.0.extend_from_slice(itoa::Buffer::new().format(number).as_bytes()),
        }
        self
    }

    #[inline(always)]
    fn string(&mut self, text: &str) -> &mut Self {
        push_json_text(&mut self.0, text);
        self
    }

    #[inline(always)]
    fn optional(&mut self, key: &str, text: &Option<String>) -> &mut Self {
        match text {
            Some(text) => self.raw(key).string(text),
            None => self,
        }
    }

    /// An empty list is left out.
    #[inline(always)]
    fn list<T>(
        &mut self,
        opening: &str,
        items: &[T],
        write: impl for<'s> Fn(&'s mut Self, &T) -> &'s mut Self,
    ) {
        let [first, rest @ ..] = items else { return };
        rest.iter().fold(write(self.raw(opening), first), |line, item| write(line.raw(","), item)).raw("]");
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use sudoku_audit_core::Geometry;

    use super::*;
    use crate::results::code::Code;
    use crate::results::finding::{RatingEvidence, Transformation, Twin};

    #[test]
    fn a_line_is_what_serde_writes() {
        let (mut rng, mut line) = (fastrand::Rng::with_seed(1), JsonLine::default());
        for code in Code::all().collect::<Vec<_>>().repeat(300) {
            let text = |rng: &mut fastrand::Rng| {
                let mut text = "1".repeat(rng.usize(..40));
                text.insert(rng.usize(..=text.len()), rng.char(..'\u{100}'));
                text
            };
            let maybe = |rng: &mut fastrand::Rng| rng.bool().then(|| text(rng));
            let place = |rng: &mut fastrand::Rng| Place {
                origin: Arc::new(Origin::new(text(rng), maybe(rng), maybe(rng))),
                record: rng.u64(..) >> rng.u32(..64),
                id: maybe(rng),
            };
            let rng = &mut rng;
            let evidence = Evidence {
                grid: maybe(rng),
                text: maybe(rng),
                stored_solution: maybe(rng),
                cells: (0..rng.u8(..3)).map(|_| [rng.usize(..17), rng.usize(..17)]).collect(),
                solutions: (0..rng.u8(..3)).map(|_| text(rng)).collect(),
                geometry: rng.bool().then(|| Box::new(Geometry::from_boxes(3, 2).unwrap())),
                matches: rng.bool().then(|| place(rng)),
                twin: rng.bool().then(|| {
                    let (transpose, rows, columns, digits, of_solutions) = Default::default();
                    let transformation = Transformation { transpose, rows, columns, digits, of_solutions };
                    Box::new(Twin { cages: None, grid: text(rng), regions: maybe(rng), transformation })
                }),
                difficulty: rng
                    .bool()
                    .then(|| Box::new(RatingEvidence { rating: text(rng), ..Default::default() })),
            };
            let (place, message, known) = (place(rng), text(rng), rng.bool());
            let finding =
                Finding { place, line: rng.bool().then(|| rng.u64(..)), code, message, evidence, known };
            assert_eq!(line.of(&finding), (serde_json::to_string(&finding).unwrap() + "\n").as_bytes());
        }
    }
}
