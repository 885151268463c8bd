//! One self-contained page for a curator. Its size does not grow with the findings.

use askama::Template;

use super::charts::{self, Bar, GradeChart};
use super::examples::Examples;
use super::reasons::{LISTED, Reason, news, reasons};
use super::trend::{self, Trend};
use crate::history::PastRun;
use crate::output::board::{Board, Square};
use crate::output::census::Census;
use crate::output::terminal;
use crate::results::code::Code;
use crate::results::finding::Finding;
use crate::results::summary::{InputSummary, Summary};
use crate::words::{grouped, joined, printable};

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    summary: &'a Summary,
    verdict: String,
    reasons: Vec<Reason>,
    news: Option<String>,
    notices: Vec<(&'static str, String)>,
    codes: Vec<CodeRow<'a>>,
    /// Those with most failed records first.
    inputs: Vec<&'a InputSummary>,
    clues: Vec<Bar>,
    ratings: Vec<Bar>,
    grades: Vec<GradeChart>,
    trend: Option<Trend>,
}

struct CodeRow<'a> {
    code: Code,
    count: u64,
    share: String,
    state: &'static str,
    standing: String,
    examples: Vec<Example<'a>>,
}

struct Example<'a> {
    finding: &'a Finding,
    boards: Vec<Board>,
    text: Option<String>,
    /// How its twin becomes it.
    link: Option<String>,
}

impl Page<'_> {
    fn number(&self, number: &u64) -> String {
        grouped(*number)
    }

    fn classes(&self, square: &Square) -> Option<String> {
        let classes = [
            (square.is_marked, "marked"),
            (!square.is_marked && !square.is_given, "filled"),
            (square.is_shaded, "shaded"),
            (square.has_right_wall, "right"),
            (square.has_bottom_wall, "bottom"),
        ];
        let names = joined(classes.into_iter().filter_map(|(applies, name)| applies.then_some(name)), " ");
        (!names.is_empty()).then_some(names)
    }

    fn unchecked(&self, input: &InputSummary) -> Option<String> {
        terminal::unchecked(input)
    }
}

pub(super) fn render(summary: &Summary, examples: &Examples, census: &Census, runs: &[PastRun]) -> String {
    let nothing = Census::default();
    let census = if summary.complete { census } else { &nothing };
    let code_row = |(&code, &count): (&Code, &u64)| {
        let state = if count == 0 {
            "none"
        } else if summary.limit(code).is_some_and(|limit| !limit.passed) {
            "failed"
        } else {
            "allowed"
        };
        let share = match 100.0 * count as f64 / summary.records.max(1) as f64 {
            0.0 => String::new(),
            ..0.01 => "< 0.01%".to_owned(),
            share => format!("{share:.2}%"),
        };
        CodeRow {
            code,
            count,
            share,
            state,
            standing: summary.standing(code),
            examples: examples.of(code).iter().map(example).collect(),
        }
    };
    let warnings = summary.warnings.iter().map(|warning| ("warning", warning));
    let notices = warnings.chain(summary.notes.iter().map(|note| ("note", note))).take(LISTED);
    let page = Page {
        summary,
        verdict: terminal::verdict(summary).1,
        notices: notices.map(|(kind, text)| (kind, printable(text).into_owned())).collect(),
        codes: summary.findings.iter().map(code_row).collect(),
        inputs: summary.worst_inputs(LISTED),
        reasons: reasons(summary),
        news: news(summary),
        clues: charts::clues(census),
        ratings: charts::ratings(census),
        grades: charts::grades(census),
        trend: trend::of(runs),
    };
    page.to_string()
}

fn example(finding: &Finding) -> Example<'_> {
    let is_in_message = matches!(finding.code, Code::ClueCount | Code::WrongGrade | Code::WrongRating);
    let text = finding.evidence.text.as_deref().filter(|text| !text.is_empty() && !is_in_message);
    let boards = Board::of(finding.code, &finding.evidence);
    let link = finding.evidence.twin.as_ref().map(|twin| twin.transformation.to_string());
    Example { finding, boards, link, text: text.map(|text| printable(text).into_owned()) }
}
