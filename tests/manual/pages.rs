//! Follows each page of the manual from top to bottom, and each example of `--help`.
//!
//! | on a page | is |
//! |---|---|
//! | a block of `sh` that starts with no `#!` | commands. Those that build or install fox are left out |
//! | a block that starts with `$ ` | commands, each with its output. `(fox) ` marks input |
//! | another block, after "`NAME.EXT`:" | that file: it is compared if it is there, else written |
//! | `fox …` in a line of text | run beside the example that it names, else its options are looked up |

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use rayon::prelude::*;

use crate::shell::{Shell, Shown, check};
use crate::support::fox_in;
use crate::toolchain::Workshop;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

enum Item {
    Command(Shown),
    File { name: String, text: String },
    Mention(String),
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "the manual shows native code, and a Unix shell")]
fn each_page_can_be_followed() {
    let helps = helps();
    let follow = |page: &PathBuf| {
        let mut shell = Shell::new();
        let items = items(&fs::read_to_string(page).unwrap());
        let faults = items.iter().filter_map(|item| follow(item, &mut shell, &helps).err());
        let count = items.iter().filter(|item| matches!(item, Item::Command(_))).count();
        (count, faults.map(|fault| format!("{}: {fault}\n", page.display())).collect::<String>())
    };
    let (counts, faults): (Vec<usize>, String) = pages().par_iter().map(follow).unzip();
    assert!(faults.is_empty(), "{faults}");
    assert!(counts.iter().sum::<usize>() > 50, "few commands were found: {counts:?}");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "the examples show native code, and a Unix shell")]
fn each_command_has_examples_that_work() {
    helps().par_iter().for_each(|(command, help)| {
        let mut shell = Shell::new();
        let lines: Vec<_> = help.lines().filter(|line| line.starts_with("  fox ")).collect();
        assert!(!lines.is_empty(), "`fox {command} --help` has no example");
        for line in lines {
            let shown = Item::Command(Shown { line: line.trim().into(), ..Shown::default() });
            follow(&shown, &mut shell, &[]).unwrap_or_else(|fault| panic!("{fault}"));
        }
    });
}

#[test]
fn the_manual_has_each_command_and_option() {
    let manual: String = pages().iter().map(|page| fs::read_to_string(page).unwrap()).collect();
    let known: Vec<_> = options_in(&manual).collect();
    for (command, help) in helps() {
        assert!(manual.contains(&format!("`fox {command}")), "{command}");
        for line in help.lines().filter(|line| is_option(line)) {
            let spellings = line.trim_start().split("  ").next().unwrap();
            assert!(options_in(spellings).any(|it| known.contains(&it)), "{command}: {line}");
        }
    }
}

#[test]
fn each_link_leads_somewhere() {
    for page in pages() {
        for event in Parser::new(&fs::read_to_string(&page).unwrap()) {
            let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event
            else {
                continue;
            };
            let (file, heading) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_found = target.exists() && (heading.is_empty() || has_anchor(&target, heading));
            assert!(is_found || file.contains("://"), "{}: {dest_url}", page.display());
        }
    }
}

fn pages() -> Vec<PathBuf> {
    let docs = Path::new(ROOT).join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let docs = docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    docs.chain([Path::new(ROOT).join("README.md")]).collect()
}

/// Each command with its `--help`, and fox's own under the empty name.
fn helps() -> Vec<(String, String)> {
    let own = fox_in(ROOT, &["--help"]).succeeds();
    let listed = own.split("Commands:\n").nth(1).unwrap().split("\n  help").next().unwrap();
    let names = listed.lines().filter_map(|line| line[2..].split(' ').next());
    let help = |name: &str| (name.into(), fox_in(ROOT, &[name, "--help"]).succeeds());
    names.filter(|name| !name.is_empty()).map(help).chain([("".into(), own.clone())]).collect()
}

fn is_option(line: &str) -> bool {
    line.trim_start().starts_with('-') && !line.trim_start().starts_with("- ")
}

fn options_in(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|it: char| !it.is_ascii_alphanumeric() && it != '-');
    let options = words.filter(|word| word.starts_with('-') && !word.ends_with('-'));
    options.map(|word| if word.starts_with("--") { word } else { &word[..2] })
}

/// By GitHub's rule.
fn has_anchor(page: &Path, anchor: &str) -> bool {
    let text = fs::read_to_string(page).unwrap().to_lowercase();
    let mut headings = text.lines().filter(|line| line.starts_with('#'));
    headings.any(|line| {
        let words = line.trim_start_matches('#').trim().replace(' ', "-");
        words.replace(|it: char| !it.is_alphanumeric() && it != '-' && it != '_', "") == anchor
    })
}

fn items(page: &str) -> Vec<Item> {
    let (mut items, mut events) = (Vec::new(), Parser::new_ext(page, Options::ENABLE_TABLES));
    let mut named = None;
    while let Some(event) = events.next() {
        match event {
            Event::Code(code) if code.starts_with("fox ") => items.push(Item::Mention(code.into())),
            Event::Code(code) => named = Some(code).filter(|it| is_file_name(it)),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => {
                let text = events.by_ref().map_while(|event| match event {
                    Event::Text(text) => Some(text.into_string()),
                    _ => None,
                });
                items.extend(block(&language, text.collect(), named.take().map(Into::into)));
            }
            Event::Text(text) if &*text == ":" => {}
            Event::End(TagEnd::Link | TagEnd::Paragraph) => {}
            _ => named = None,
        }
    }
    items
}

fn is_file_name(text: &str) -> bool {
    !text.contains(' ') && Path::new(text).extension().is_some()
}

fn block(language: &str, text: String, name: Option<String>) -> Vec<Item> {
    let mut commands = Vec::<Shown>::new();
    if text.starts_with("$ ") {
        for line in text.lines() {
            if let Some(line) = line.strip_prefix("$ ") {
                let output = Some(String::new());
                commands.push(Shown { line: line.into(), output, ..Shown::default() });
            } else if let Some(Shown { input, output: Some(output), .. }) = commands.last_mut() {
                input.extend(line.strip_prefix("(fox) ").map(|typed| format!("{typed}\n")));
                *output += &format!("{line}\n");
            }
        }
    } else if language == "sh" && !text.starts_with("#!") {
        commands.extend(text.lines().map(|line| Shown { line: line.into(), ..Shown::default() }));
    } else {
        return name.map(|name| Item::File { name, text }).into_iter().collect();
    }
    commands.retain(|it| is_followed(&it.line));
    commands.into_iter().map(Item::Command).collect()
}

fn is_followed(line: &str) -> bool {
    const BUILDERS: [&str; 4] = ["cargo", "rustup", "npm", "git"];
    match line.split(' ').find(|word| !word.contains('=')).unwrap_or_default() {
        "nasm" | "gcc" | "./roots" => Workshop::open("a command of the manual").is_some(),
        program => !(program.is_empty() || program.starts_with('.') || BUILDERS.contains(&program)),
    }
}

fn follow(item: &Item, shell: &mut Shell, helps: &[(String, String)]) -> Result<(), String> {
    let (what, outcome) = match item {
        Item::Command(shown) => (&shown.line, shell.follow(shown)),
        Item::File { name, text } => (name, compare_or_write(&shell.folder.join(name), text)),
        Item::Mention(line) => (line, mention(line, shell, helps)),
    };
    outcome.map_err(|why| format!("`{what}`: {why}"))
}

fn compare_or_write(path: &Path, text: &str) -> Result<(), String> {
    if let Ok(held) = fs::read_to_string(path) {
        return check(held == text, &format!("it holds\n{held}"));
    }
    fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
    Ok(())
}

fn mention(line: &str, shell: &mut Shell, helps: &[(String, String)]) -> Result<(), String> {
    let words: Vec<_> = line.split(' ').collect();
    let folders =
        ["", "examples/lessons", "examples/assembly"].map(|it| shell.home.path().join(it));
    let holds = |folder: &PathBuf| words.get(2).is_some_and(|file| folder.join(file).is_file());
    if let Some(folder) = folders.into_iter().find(holds).filter(|_| words[1] != "test") {
        let before = std::mem::replace(&mut shell.folder, folder);
        let outcome = shell.follow(&Shown { line: line.into(), ..Shown::default() });
        shell.folder = before;
        return outcome;
    }
    let command = Some(words[1]).filter(|it| it.starts_with(char::is_lowercase)).unwrap_or("");
    let (_, help) = helps.iter().find(|(name, _)| name == command).ok_or("no such command")?;
    let unknown = options_in(line).find(|option| options_in(help).all(|known| known != *option));
    unknown.map_or(Ok(()), |option| Err(format!("it has no option `{option}`")))
}
