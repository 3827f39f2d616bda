//! The marks, for students, teachers and other programs. No file is written until all are known.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde_json::json;

use super::MarkingOptions;
use super::cases::{Assignment, Case, Visibility};
use super::grade_sheet::grade_sheet;
use super::worker::Verdict;
use crate::files;
use crate::test_lists::compare::{quoted, shortened};
use crate::test_lists::{Outcome, Status, report};

pub const GRADE_SHEET: &str = "grades.csv";

const STUDENTS: &str = "students";
const JUNIT: &str = "junit.xml";
const FEEDBACK: &str = "feedback.txt";
const GRADESCOPE: &str = "results.json";

pub struct Marked {
    pub student: String,
    /// One for each case.
    pub verdicts: Vec<Verdict>,
}

impl Marked {
    fn cases<'a>(
        &'a self,
        assignment: &'a Assignment,
    ) -> impl Iterator<Item = (&'a Case, &'a Verdict)> {
        assignment.cases.iter().zip(&self.verdicts)
    }

    pub fn scores<'a>(&'a self, assignment: &'a Assignment) -> impl Iterator<Item = f64> {
        self.cases(assignment)
            .map(|(case, verdict)| if verdict.reason.is_none() { case.points() } else { 0.0 })
    }

    fn name(&self) -> String {
        self.student.replace(char::is_control, " ")
    }
}

/// Rounded, so that 0.1 and 0.2 make 0.3.
pub fn total(points: impl Iterator<Item = f64>) -> f64 {
    (points.fold(0.0, |sum, each| sum + each) * 1e6).round() / 1e6
}

pub fn possible(assignment: &Assignment) -> f64 {
    total(assignment.cases.iter().map(Case::points))
}

/// All that marking may write in a folder.
pub fn written_in(folder: &Path) -> [PathBuf; 5] {
    [GRADE_SHEET, STUDENTS, JUNIT, FEEDBACK, GRADESCOPE].map(|name| folder.join(name))
}

/// Fails now, rather than when the class has been marked.
pub fn prepare(folder: &Path, options: &MarkingOptions) -> Result<()> {
    for input in options.roster.iter().chain(&options.submissions).chain(&options.submission) {
        let is_input = |path: &PathBuf| same_file::is_same_file(path, input).unwrap_or(false);
        ensure!(
            !written_in(folder).iter().any(is_input),
            "the marks would be written over `{}`: give `-o` another folder",
            input.display()
        );
    }
    let made = fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
    made.map(drop).with_context(|| format!("cannot write to `{}`", folder.display()))
}

/// Each file is replaced whole, and the grade sheet last.
pub fn write(
    assignment: &Assignment,
    class: &[Marked],
    folder: &Path,
    is_class: bool,
) -> Result<()> {
    let write = |path: &Path, text: &[u8]| files::write_whole(path, text, 0o666);
    class.par_iter().try_for_each(|marked| {
        let folder =
            if is_class { folder.join(STUDENTS).join(&marked.student) } else { folder.into() };
        fs::create_dir_all(&folder)
            .with_context(|| format!("cannot write to `{}`", folder.display()))?;
        write(&folder.join(FEEDBACK), feedback(assignment, marked, false).as_bytes())?;
        write(&folder.join(GRADESCOPE), gradescope(assignment, marked)?.as_bytes())
    })?;
    write(&folder.join(JUNIT), report::junit(&outcomes(assignment, class))?.as_bytes())?;
    write(&folder.join(GRADE_SHEET), &grade_sheet(assignment, class)?)
}

pub fn outcomes(assignment: &Assignment, class: &[Marked]) -> Vec<Outcome> {
    let cases =
        class.iter().flat_map(|marked| marked.cases(assignment).map(move |it| (marked, it)));
    let outcomes = cases.map(|(marked, (case, Verdict { reason, detail }))| Outcome {
        list: marked.student.clone(),
        name: case.name.clone(),
        status: if reason.is_none() { Status::Passed } else { Status::Failed },
        reason: reason.clone(),
        detail: Some(detail.clone()).filter(|it| !it.is_empty()),
        time: None,
    });
    outcomes.collect()
}

/// A line for each student of a class, or else all the feedback.
pub fn summary(assignment: &Assignment, class: &[Marked], is_class: bool) -> String {
    if !is_class {
        return feedback(assignment, &class[0], true) + "\n";
    }
    let width = class.iter().map(|marked| marked.student.chars().count()).max().unwrap_or(0);
    let line = |marked: &Marked| {
        let reason = marked.verdicts[0]
            .reason
            .as_ref()
            .filter(|&first| marked.verdicts.iter().all(|it| it.reason.as_ref() == Some(first)));
        let (score, reason) = (
            total(marked.scores(assignment)),
            reason.map_or(String::new(), |it| format!("  {it}")),
        );
        format!("{:width$}  {score} of {}{reason}\n", marked.name(), possible(assignment))
    };
    class.iter().map(line).collect()
}

/// A hidden case shows a student only its mark.
fn feedback(assignment: &Assignment, marked: &Marked, shows_hidden: bool) -> String {
    let mut text = format!(
        "{}: {} of {}\n\n",
        marked.name(),
        total(marked.scores(assignment)),
        possible(assignment)
    );
    let mut explained = Vec::new();
    for (case, verdict) in marked.cases(assignment) {
        let is_shown = shows_hidden || case.visibility != Visibility::Hidden;
        let (name, points) = (if is_shown { &case.name } else { "a hidden case" }, case.points());
        let Some(reason) = &verdict.reason else {
            text += &format!("passed  {name} ({points} of {points})\n");
            continue;
        };
        text += &format!("FAILED  {name} (0 of {points})\n");
        if is_shown {
            let detail = if explained.contains(&&verdict.detail) { "" } else { &verdict.detail };
            explained.push(&verdict.detail);
            let lines = given(case)
                .into_iter()
                .chain([reason.clone()])
                .chain(detail.lines().map(String::from));
            text.extend(lines.map(|line| format!("        {line}").trim_end().to_owned() + "\n"));
        }
    }
    text
}

/// What a student needs in order to try the case again.
fn given(case: &Case) -> Option<String> {
    let parts = [
        case.call.as_ref().map(|call| format!("the call {}", shortened(call))),
        Some(case.sets().join(", ")).filter(|it| !it.is_empty()).map(|it| shortened(&it)),
        Some(case.arguments().join(" "))
            .filter(|it| !it.is_empty())
            .map(|it| format!("the arguments {}", shortened(&it))),
        Some(&case.input).filter(|it| !it.is_empty()).map(|it| format!("the input {}", quoted(it))),
    ];
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    (!parts.is_empty()).then(|| format!("with {}:", parts.join(" and ")))
}

/// Gradescope shows a test's `output` as plain text.
fn gradescope(assignment: &Assignment, marked: &Marked) -> Result<String> {
    let tests =
        marked.cases(assignment).zip(marked.scores(assignment)).map(|((case, verdict), score)| {
            let lines = verdict.reason.iter().flat_map(|reason| {
                given(case).into_iter().chain([reason.clone(), verdict.detail.clone()])
            });
            json!({
                "name": case.name,
                "score": score,
                "max_score": case.points(),
                "status": if verdict.reason.is_none() { "passed" } else { "failed" },
                "output": lines.collect::<Vec<_>>().join("\n").trim_end(),
                "visibility": case.visibility,
            })
        });
    let results =
        json!({ "score": total(marked.scores(assignment)), "tests": tests.collect::<Vec<_>>() });
    Ok(serde_json::to_string_pretty(&results)? + "\n")
}
