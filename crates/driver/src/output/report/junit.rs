//! JUnit XML: a test for reading the inputs, and one for each code and limit.

use askama::Template;

use super::examples::Examples;
use crate::results::summary::Summary;
use crate::words::{joined, printable};

/// The most errors that the test of the inputs lists.
const LISTED_ERRORS: usize = 100;

#[derive(Template)]
#[template(path = "junit.xml")]
struct Suite {
    cases: Vec<TestCase>,
    seconds: f64,
}

struct TestCase {
    name: &'static str,
    /// The element that says why the test did not pass, if it did not.
    fault: Option<&'static str>,
    message: String,
    details: String,
}

impl Suite {
    fn count(&self, fault: &str) -> usize {
        self.cases.iter().filter(|case| case.fault == Some(fault)).count()
    }
}

pub(super) fn render(summary: &Summary, examples: &Examples) -> String {
    let mut cases = vec![TestCase {
        name: "inputs",
        fault: summary.errors.first().map(|_| "error"),
        message: printable(summary.errors.first().map_or("", String::as_str)).into_owned(),
        details: joined(summary.errors.iter().take(LISTED_ERRORS).map(|error| printable(error)), "\n"),
    }];
    let case = |name: &'static str, details: String| {
        let (fault, message) = match summary.limits.iter().find(|limit| limit.name == name) {
            Some(limit) if !limit.passed => (Some("failure"), limit.message.clone()),
            _ if !summary.complete => (Some("skipped"), "not every record was read".to_owned()),
            _ => (None, String::new()),
        };
        TestCase { name, fault, message, details }
    };
    cases.extend(summary.findings.keys().map(|&code| case(code.name(), joined(examples.of(code), "\n"))));
    for limit in summary.limits.iter().filter(|limit| !limit.is_for_code()) {
        cases.push(case(limit.name, String::new()));
    }
    Suite { cases, seconds: summary.seconds }.to_string()
}
