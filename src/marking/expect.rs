//! Holds a run to what its case says must be so.

use anyhow::{Result, bail, ensure};
use fox_driver::Language;
use fox_source::{Diagnostic, counted};
use toml::Value;

use super::cases::{Assignment, Case, text};
use super::observe::{Cut, Observed};
use super::program::Program;
use super::worker::Verdict;
use crate::test_lists::compare::{compare_lines, quoted, shortened};

const MOST_REPORTS: usize = 3;
const MOST_VALUES_SHOWN: usize = 20;
/// Of a number that has a fraction, relative to its size.
const TOLERANCE: f64 = 1e-6;

pub fn judge(
    assignment: &Assignment,
    case: &Case,
    program: &Program,
    observed: &Observed,
) -> Verdict {
    let (run, sources) = (&observed.run, program.executable.sources());
    let warnings: Vec<_> =
        program.warnings.iter().chain(run.warnings()).filter(|it| it.kind.is_some()).collect();
    let language = if case.collected.is_some() { Language::Fox } else { assignment.language };
    let is_strict = assignment.setups[case.setup].simulator.strict;
    let checked = ending(case, observed)
        .and_then(|()| printed(case, observed, language))
        .and_then(|()| memory(case, observed, language))
        .and_then(|()| findings(case, run.fault(), &warnings, is_strict))
        .and_then(|()| shape(case, observed));
    let Err(reason) = checked else { return Verdict::default() };
    let (forbidden, others): (Vec<_>, Vec<_>) =
        warnings.into_iter().partition(|it| is_among(it, &case.forbid));
    let reports = forbidden
        .into_iter()
        .chain(others)
        .take(MOST_REPORTS)
        .map(|it| it.render_in(sources, false) + "\n");
    Verdict {
        reason: Some(reason.to_string()),
        detail: run.error().into_iter().chain(reports).collect(),
    }
}

fn is_among(finding: &Diagnostic, kinds: &[String]) -> bool {
    kinds.iter().any(|kind| finding.kind == Some(kind))
}

fn ending(case: &Case, Observed { run, cut, errors, .. }: &Observed) -> Result<()> {
    match cut {
        Some(Cut::Steps(limit)) => {
            bail!("it was still running at the limit of {}", counted(*limit as usize, "step"))
        }
        Some(Cut::Output(limit)) => {
            bail!("it printed more than the limit of {}", counted(*limit, "byte"))
        }
        None => {}
    }
    let report = run.error().unwrap_or_default();
    let message = report.lines().next().unwrap_or_default();
    let has_words = |words: &String| {
        [message, errors].iter().any(|it| it.to_lowercase().contains(&words.to_lowercase()))
    };
    let is_expected = match run.fault().filter(|fault| fault.kind.is_some()) {
        Some(fault) => is_among(fault, &case.findings),
        None => case.error.as_ref().is_some_and(has_words) || case.status == Some(run.status()),
    };
    ensure!(message.is_empty() || is_expected, "it failed with {message}");
    if let Some(words) = &case.error {
        ensure!(has_words(words), "expected an error with {}, but there was none", quoted(words));
    }
    let usual = Some(0).filter(|_| message.is_empty() && case.error.is_none());
    match case.status.or(usual) {
        Some(status) if status != run.status() => {
            bail!("expected the status {status}, but it ended with {}", run.status())
        }
        _ => Ok(()),
    }
}

fn printed(case: &Case, observed: &Observed, language: Language) -> Result<()> {
    let (mut output, mut result) = (observed.output.as_str(), observed.run.result());
    // A FOX program's value is the last line that it prints.
    if language == Language::Fox && case.result.is_some() {
        let start = output.trim_end().rfind('\n').map_or(0, |at| at + 1);
        (output, result) = (&output[..start], Some(output[start..].trim_end()));
    }
    if let Some(expected) = &case.result {
        let Some(result) = result else {
            bail!("expected the result {}, but it returned none", text(expected))
        };
        ensure!(
            is_same(expected, result, language),
            "expected the result {}, but it was {}",
            text(expected),
            shortened(result)
        );
    }
    if let Some(expected) = &case.output {
        let tidy =
            |text: &str| text.trim_end().lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
        compare_lines(&tidy(expected), &tidy(output))?;
        if case.exact && expected != output {
            compare_lines(expected, output)?;
            bail!(
                "the output differs in how its lines end: expected {}, but it printed {}",
                quoted(expected),
                quoted(output)
            );
        }
    }
    for part in &case.output_contains {
        ensure!(
            output.contains(part),
            "expected it to print {}, but it printed {}",
            quoted(part),
            quoted(output)
        );
    }
    Ok(())
}

fn memory(case: &Case, observed: &Observed, language: Language) -> Result<()> {
    for (label, expected) in &case.memory {
        let items = match expected {
            Value::Array(items) => items.clone(),
            Value::String(text) => {
                text.bytes().chain([0]).map(|byte| Value::Integer(byte.into())).collect()
            }
            single => vec![single.clone()],
        };
        let argument = label
            .strip_prefix("argument ")
            .and_then(|it| it.parse().ok())
            .filter(|_| language == Language::C);
        let name = argument
            .map_or(label.clone(), |position| fox_driver::argument_name(observed.trial, position));
        let Some(values) = observed.run.values_at(&name, items.len()) else {
            bail!("there is no data at `{label}`")
        };
        let wrong = items
            .iter()
            .enumerate()
            .position(|(at, item)| !values.get(at).is_some_and(|it| is_same(item, it, language)));
        let Some(at) = wrong else { continue };
        let held = values.get(at).map_or("is not there".into(), |it| format!("is {it}"));
        ensure!(
            expected.is_array() || expected.is_str(),
            "expected `{label}` to be {}, but it {held}",
            text(expected)
        );
        ensure!(
            items.len() <= MOST_VALUES_SHOWN,
            "expected element {at} of `{label}` to be {}, but it {held}",
            text(&items[at])
        );
        let expected = expected.as_str().map_or(text(expected), quoted);
        bail!("expected `{label}` to hold {expected}, but it holds [{}]", values.join(", "));
    }
    Ok(())
}

/// `shown` is a value as the program's language writes it.
fn is_same(expected: &Value, shown: &str, language: Language) -> bool {
    let is_fox = language == Language::Fox;
    match *expected {
        // A word of assembly has no sign.
        Value::Integer(number)
            if language == Language::Assembly && u32::try_from(number).is_ok() =>
        {
            shown == (number as i32).to_string()
        }
        Value::Integer(number) => {
            let is_character = u8::try_from(number)
                .is_ok_and(|byte| shown == format!("'{}'", byte.escape_ascii()));
            shown == number.to_string()
                || is_character
                || number == 0 && ["'\\0'", "NULL"].contains(&shown)
                || shown == format!("{number}.0")
        }
        Value::Float(number) => shown
            .parse()
            .is_ok_and(|it: f64| (it - number).abs() <= TOLERANCE * number.abs().max(1.0)),
        Value::Boolean(truth) if !is_fox => shown == u8::from(truth).to_string(),
        Value::String(ref text) if is_fox => text.replace(' ', "") == shown.replace(' ', ""),
        Value::String(ref text) => {
            shown == text || shown == format!("\"{}\"", text.as_bytes().escape_ascii())
        }
        _ => shown == text(expected),
    }
}

fn findings(
    case: &Case,
    fault: Option<&Diagnostic>,
    warnings: &[&Diagnostic],
    is_strict: bool,
) -> Result<()> {
    for kind in &case.findings {
        let is_found = warnings.iter().copied().chain(fault).any(|it| it.kind == Some(kind));
        ensure!(is_found, "expected the finding `{kind}`, but there was none");
    }
    let is_unwanted = |it: &&&Diagnostic| {
        is_among(it, &case.forbid) || (is_strict || it.is_error()) && !is_among(it, &case.findings)
    };
    match warnings.iter().find(is_unwanted) {
        Some(found) => bail!(
            "it drew {}[{}]: {}",
            found.severity.name(),
            found.kind.unwrap_or_default(),
            found.message
        ),
        None => Ok(()),
    }
}

fn shape(case: &Case, Observed { calls, frame, .. }: &Observed) -> Result<()> {
    if let Some(function) = &case.recurses {
        ensure!(
            calls.has_recursed,
            "`{function}` must be recursive, but no call of it led to another"
        );
    }
    if let Some(most) = case.max_depth {
        ensure!(
            calls.depth <= most,
            "{} were under way at once, and the limit is {most}",
            counted(calls.depth as usize, "call")
        );
    }
    if let Some(most) = case.max_stack_words {
        ensure!(
            calls.stack_words <= most,
            "the stack grew to {}, and the limit is {most}",
            counted(calls.stack_words as usize, "word")
        );
    }
    let Some(wanted) = &case.frame else { return Ok(()) };
    let Some(seen) = frame else {
        bail!("`{}` was never called, so it had no frame", wanted.function)
    };
    let shown: Vec<_> = seen
        .iter()
        .take(wanted.slots.len() + MOST_VALUES_SHOWN)
        .map(|slot| match slot.split_once(' ') {
            Some((role, name)) if role.replace('-', " ") == name => role,
            _ => slot,
        })
        .collect();
    ensure!(
        wanted.fits(seen),
        "expected the frame of `{}` to be [{}], but the nearest that it came was [{}]",
        wanted.function,
        wanted.slots.join(", "),
        shown.join(", ")
    );
    Ok(())
}
