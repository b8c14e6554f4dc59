//! The result of `upgrade` and `review`: for a terminal, a bot or a pull request.

mod json;
pub mod notes;
mod obstacles;
mod pages;
mod row;
mod weekly;

pub use obstacles::Said;
pub use row::Row;

use crate::config::Tool;
use crate::engine::{Goal, Outcome, Place};

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Markdown,
}

pub struct Upgrade {
    /// The provider or module that moves.
    pub subject: String,
    /// Everything moves, so the text goes by dependency and not by folder.
    pub is_all: bool,
    pub rows: Vec<Row>,
    /// Only if nothing was written.
    pub patch: Option<Vec<u8>>,
}

fn at(place: &Option<Place>, text: &str) -> String {
    let Some(Place { module, path, line }) = place else {
        return text.into();
    };
    match module {
        Some(module) => format!("{module}, {path}:{line}: {text}"),
        None => format!("{path}:{line}: {text}"),
    }
}

impl Upgrade {
    pub fn new(goal: &Goal, outcomes: &[Outcome], tool: Tool) -> Self {
        Self {
            subject: goal.name().into(),
            is_all: goal.is_all(),
            rows: outcomes
                .iter()
                .map(|outcome| Row::new(outcome, tool))
                .collect(),
            patch: None,
        }
    }

    fn is_preview(&self) -> bool {
        self.patch.is_some()
    }

    pub fn render(&self, format: Format) -> Vec<u8> {
        let patch = self.patch.as_deref().unwrap_or_default();
        match format {
            Format::Text if self.is_all => [patch, self.weekly_text().as_bytes()].concat(),
            Format::Text => [patch, self.text().as_bytes()].concat(),
            Format::Json => format!("{:#}\n", self.json()).into(),
            Format::Markdown if self.is_all => self.weekly_markdown().into(),
            Format::Markdown => (self.markdown() + &self.patch_in_markdown()).into(),
        }
    }
}
