//! From the attempts of all folders to their result: consent, the transactions and the report.

use std::io::IsTerminal;

use anyhow::Result;

use super::attempt::Attempt;
use super::together::Together;
use crate::analysis::diagnose::Commands;
use crate::commands::consent::{self, Answer};
use crate::commands::write;
use crate::invocation::Invocation;
use crate::report::console;
use crate::report::upgrade::{Group, Obstacle, Row, Upgrade};
use crate::{sys, text};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Preview,
    /// Ask before an attempt that needs consent is written.
    Ask,
    Write,
}

impl Together<'_> {
    pub fn conclude(
        &self,
        subject: &str,
        mut attempts: Vec<Attempt>,
        mode: Mode,
    ) -> Result<Upgrade> {
        attempts.sort_by(|first, second| first.row.dir.cmp(&second.row.dir));
        self.block_those_held_back(&mut attempts);
        if mode == Mode::Ask && self.ask(&attempts)? == Answer::No {
            block_rewrites(&mut attempts);
            self.block_those_held_back(&mut attempts);
        }
        let patch = self.carry_out(&mut attempts, mode)?;
        if mode != Mode::Preview {
            attempts.iter().for_each(|it| self.print_lost_platforms(it));
        }
        Ok(Upgrade {
            subject: subject.into(),
            is_preview: mode == Mode::Preview,
            rows: attempts.into_iter().map(|attempt| attempt.row).collect(),
            patch,
        })
    }

    /// On a terminal, shows the changes and what they mean, and asks once for all.
    fn ask(&self, attempts: &[Attempt]) -> Result<Answer> {
        if !attempts.iter().any(|attempt| attempt.needs_consent) {
            return Ok(Answer::Yes);
        }
        if !std::io::stdin().is_terminal() {
            return Ok(Answer::No);
        }
        for together in self.moves(attempts) {
            for line in String::from_utf8_lossy(&together.pending.diff()).lines() {
                let line = line.replace('\t', "    ");
                console::show(&format!("{}\n", text::escape_controls(&line)));
            }
        }
        for attempt in attempts.iter().filter(|attempt| attempt.needs_consent) {
            console::print_paragraph(&text::path(&attempt.row.dir), &attempt.row.remarks());
        }
        consent::ask("Make these changes?")
    }

    /// Writes each group of folders in one transaction, unless this is a preview. Returns the patch.
    fn carry_out(&self, attempts: &mut [Attempt], mode: Mode) -> Result<Vec<u8>> {
        let mut patch = Vec::new();
        for together in self.moves(attempts) {
            let written = match together.pending.harm() {
                Some(harm) => Err(harm.into()),
                None if mode == Mode::Preview => Ok(()),
                None => write::commit(&together.pending),
            };
            match written {
                Ok(()) => patch.extend(together.pending.diff()),
                Err(error) if sys::interruption().is_some() => return Err(error),
                Err(error) => {
                    for index in together.members {
                        attempts[index] = Row::failed(&attempts[index].row.dir, &error).into();
                    }
                }
            }
        }
        Ok(patch)
    }

    fn print_lost_platforms(&self, attempt: &Attempt) {
        let chdir = format!("-chdir={}", text::path(&attempt.row.dir));
        let invocation = Invocation::parse(vec![chdir.into()]);
        let commands = Commands {
            tool: self.tool,
            invocation: &invocation,
        };
        for lost in &attempt.lost_platforms {
            lost.print(&commands);
        }
    }
}

fn block_rewrites(attempts: &mut [Attempt]) {
    for attempt in attempts.iter_mut().filter(|attempt| attempt.needs_consent) {
        let files = text::list(attempt.row.files.iter().map(|file| text::path(file)));
        let reason = format!("the move needs your consent, to change {files}");
        let step = "read it with --diff, and run again with --yes";
        let obstacle = Obstacle::new(Group::OwnCode, reason).with_step(step);
        *attempt = Row::blocked(&attempt.row.dir, vec![obstacle]).into();
    }
}
