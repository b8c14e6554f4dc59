//! Asks the person at the terminal.

use anyhow::Result;

use crate::report::console;
use crate::sys::unless_interrupted;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Yes,
    No,
}

/// Anything but a yes is a no.
pub fn ask(question: &str) -> Result<Answer> {
    console::show(&format!("{question} [y/N] "));
    let line = unless_interrupted(|| std::io::stdin().lines().next())?;
    let line = line.transpose()?.unwrap_or_default();
    match line.trim().to_lowercase().as_str() {
        "y" | "yes" => Ok(Answer::Yes),
        _ => Ok(Answer::No),
    }
}
