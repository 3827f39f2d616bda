//! The class's marks as CSV.

use anyhow::Result;

use super::cases::Assignment;
use super::results::{Marked, possible, total};

/// A spreadsheet rounds a longer number.
const MOST_DIGITS: usize = 15;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub fn grade_sheet(assignment: &Assignment, class: &[Marked]) -> Result<Vec<u8>> {
    let mut sheet = csv::Writer::from_writer(Vec::new());
    let names = assignment.cases.iter().map(|case| as_text(&case.name));
    sheet
        .write_record(["student", "score", "out of"].map(String::from).into_iter().chain(names))?;
    for marked in class {
        let numbers = [total(marked.scores(assignment)), possible(assignment)]
            .into_iter()
            .chain(marked.scores(assignment));
        sheet.write_record(
            [as_text(&marked.student)].into_iter().chain(numbers.map(|it| it.to_string())),
        )?;
    }
    let bytes = sheet.into_inner()?;
    // Without the mark, Excel does not read UTF-8.
    Ok(if bytes.is_ascii() { bytes } else { [BYTE_ORDER_MARK, &bytes].concat() })
}

/// Puts an apostrophe before what a spreadsheet would run as a formula, or rewrite as a number, a
/// date or a truth value. A plain whole number comes through as it is.
fn as_text(name: &str) -> String {
    let start = name.trim_start();
    let is_plain_number =
        name.len() <= MOST_DIGITS && name.parse::<u64>().is_ok_and(|it| it.to_string() == name);
    let is_numeric = start.starts_with(|it: char| it.is_ascii_digit())
        && start.chars().all(|it| it.is_ascii_digit() || " .,-+/:%eE".contains(it));
    let is_truth = ["true", "false"].iter().any(|it| it.eq_ignore_ascii_case(start));
    let is_formula = start.starts_with(['=', '+', '-', '@']) || name.starts_with(char::is_control);
    if is_formula || is_truth || is_numeric && !is_plain_number {
        format!("'{name}")
    } else {
        name.into()
    }
}
