//! Starts a submission's worker, and another after a case that the first did not survive.

use std::ffi::OsString;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::cases::Assignment;
use super::process::was_interrupted;
use super::results::Marked;
use super::submissions::Submission;
use super::worker::{Message, Verdict};

pub fn mark(
    assignment: &Assignment,
    Submission { student, path }: Submission,
    seconds: u32,
) -> Result<Marked> {
    let (count, mut verdicts) = (assignment.cases.len(), Vec::new());
    match path {
        Some(path) => {
            while verdicts.len() < count {
                run_worker(&path, &mut verdicts, count, seconds)?;
            }
        }
        None => verdicts.resize(count, Verdict::failed("nothing was handed in")),
    }
    Ok(Marked { student, verdicts })
}

/// Adds at least one verdict.
fn run_worker(path: &Path, verdicts: &mut Vec<Verdict>, count: usize, seconds: u32) -> Result<()> {
    let mut child = Command::new(std::env::current_exe()?)
        .arg("test")
        .arg(OsString::from_iter(["--worker=".as_ref(), path.as_os_str()]))
        .arg(format!("--first-case={}", verdicts.len()))
        .args(std::env::args_os().skip(2))
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .context("cannot start fox")?;
    let lines = BufReader::new(child.stdout.take().expect("the stream is piped")).lines();
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(line)));
    let mut is_compiling = true;
    let ending = loop {
        match receiver
            .recv_timeout(Duration::from_secs(seconds.into()))
            .map(|line| serde_json::from_str(&line))
        {
            Ok(Ok(Message::Compiling)) => is_compiling = true,
            Ok(Ok(Message::Running)) => is_compiling = false,
            Ok(Ok(Message::Judged(verdict))) => verdicts.push(verdict),
            Ok(Err(_)) => break RecvTimeoutError::Disconnected,
            Err(ending) => break ending,
        }
    };
    if ending == RecvTimeoutError::Timeout {
        child.kill()?;
    }
    let status = child.wait()?;
    let what = if is_compiling { "compiling" } else { "running" };
    let reason = match ending {
        _ if verdicts.len() == count => return Ok(()),
        RecvTimeoutError::Timeout => format!("it was still {what} after {seconds} s"),
        // Neither is the student's doing, so neither may cost a mark.
        _ if was_interrupted(status) || status.code() == Some(1) => {
            bail!("the marking of `{}` was cut short, with {status}", path.display())
        }
        _ => format!("fox ran out of memory or failed while {what} it"),
    };
    verdicts.resize(if is_compiling { count } else { verdicts.len() + 1 }, Verdict::failed(reason));
    Ok(())
}
