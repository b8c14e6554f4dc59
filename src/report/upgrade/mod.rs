//! The result of `upgrade`: for a terminal, a bot or a pull request.

mod json;
mod pages;

use std::path::PathBuf;

use crate::text;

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
    /// Nothing was written.
    pub is_preview: bool,
    pub rows: Vec<Row>,
    pub patch: Vec<u8>,
}

/// One root module, unit or module.
#[derive(Clone)]
pub struct Row {
    pub dir: PathBuf,
    pub outcome: Outcome,
    pub files: Vec<PathBuf>,
    pub proof: Option<Proof>,
    pub notes: Vec<Remark>,
}

#[derive(Clone)]
pub enum Outcome {
    Moved { from: Option<String>, to: String },
    AlreadyThere(String),
    Blocked(Vec<Obstacle>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Proof {
    /// `validate` passes, and no code was rewritten.
    Validated,
    /// Besides, the rewritten code has all of the old.
    NothingLost(NotCompared),
    /// Besides, the provider's resources are planned with the same values.
    EqualPlans {
        resource_count: usize,
        inputs: Inputs,
    },
}

/// Why no plans were compared.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NotCompared {
    NoOldRelease,
    NoPlan(String),
    /// Only the old code can be planned, but with values that are made up.
    NoNewPlan(String),
    /// With the paths that differ, as they may under OpenTofu's mocks though the code is right.
    MocksDiffer(Vec<String>),
    NothingPlanned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inputs {
    /// Defaults, tfvars files and the environment.
    Own,
    /// Besides, made-up values for the variables that have none.
    MadeUp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    OwnCode,
    DownloadedCode,
    Constraints,
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// For downloaded code, the call that leads to it. `path` is then the file's name.
    pub module: Option<String>,
    pub path: String,
    pub line: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Obstacle {
    pub group: Group,
    pub place: Option<Place>,
    pub reason: String,
    pub step: Option<String>,
    /// Terraform's own words.
    pub detail: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    pub place: Option<Place>,
    pub text: String,
}

impl Obstacle {
    pub fn new(group: Group, reason: impl Into<String>) -> Self {
        Self {
            group,
            place: None,
            reason: reason.into(),
            step: None,
            detail: None,
        }
    }

    pub fn with_step(mut self, step: impl Into<String>) -> Self {
        self.step = Some(step.into());
        self
    }

    fn line(&self) -> String {
        let mut line = at(&self.place, &self.reason);
        if let Some(step) = &self.step {
            line += &format!("; {step}");
        }
        line
    }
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

impl Group {
    fn title(self) -> &'static str {
        match self {
            Self::OwnCode => "your code",
            Self::DownloadedCode => "downloaded modules",
            Self::Constraints => "constraints and policy",
            Self::Other => "other",
        }
    }

    fn word(self) -> &'static str {
        match self {
            Self::OwnCode => "code",
            Self::DownloadedCode => "downloaded-module",
            Self::Constraints => "constraint",
            Self::Other => "other",
        }
    }
}

impl Proof {
    fn word(&self) -> &'static str {
        match self {
            Self::Validated => "validated",
            Self::NothingLost(_) => "nothing-lost",
            Self::EqualPlans { .. } => "equal-plans",
        }
    }

    fn sentence(&self) -> String {
        const KEPT: &str = "validate passes, and nothing of the old code is lost";
        match self {
            Self::Validated => "validate passes".into(),
            Self::NothingLost(why) => {
                format!("{KEPT}; no plans were compared, as {}", why.reason())
            }
            Self::EqualPlans {
                resource_count,
                inputs,
            } => {
                let resources = text::count(*resource_count, "resource");
                let more = match inputs {
                    Inputs::Own => "",
                    Inputs::MadeUp => ", and made-up ones where they have none",
                };
                format!(
                    "{KEPT}; with mock providers, both releases plan the same for {resources}, given the variables' own values{more}"
                )
            }
        }
    }
}

impl NotCompared {
    fn reason(&self) -> String {
        match self {
            Self::NoOldRelease => "the old release cannot be installed for this code".into(),
            Self::NoPlan(why) => why.clone(),
            Self::NoNewPlan(why) => {
                format!("{why} of the new code alone, perhaps on a made-up value")
            }
            Self::MocksDiffer(paths) => format!(
                "OpenTofu's mocks may be why they differ in {}; look at these in the first plan",
                text::list(paths)
            ),
            Self::NothingPlanned => {
                "the variables' values leave the provider nothing to plan".into()
            }
        }
    }
}

impl Row {
    fn new(dir: impl Into<PathBuf>, outcome: Outcome) -> Self {
        Self {
            dir: dir.into(),
            outcome,
            files: Vec::new(),
            proof: None,
            notes: Vec::new(),
        }
    }

    pub fn moved(dir: impl Into<PathBuf>, from: Option<String>, to: String) -> Self {
        Self::new(dir, Outcome::Moved { from, to })
    }

    pub fn already_there(dir: impl Into<PathBuf>, why: String) -> Self {
        Self::new(dir, Outcome::AlreadyThere(why))
    }

    pub fn blocked(dir: impl Into<PathBuf>, mut obstacles: Vec<Obstacle>) -> Self {
        obstacles.sort();
        obstacles.dedup();
        Self::new(dir, Outcome::Blocked(obstacles))
    }

    pub fn failed(dir: impl Into<PathBuf>, error: &anyhow::Error) -> Self {
        Self::blocked(dir, vec![Obstacle::new(Group::Other, format!("{error:#}"))])
    }

    pub fn is_moved(&self) -> bool {
        matches!(self.outcome, Outcome::Moved { .. })
    }

    pub fn is_blocked(&self) -> bool {
        matches!(self.outcome, Outcome::Blocked(_))
    }

    fn obstacles(&self) -> &[Obstacle] {
        match &self.outcome {
            Outcome::Blocked(obstacles) => obstacles,
            _ => &[],
        }
    }

    fn groups(&self) -> impl Iterator<Item = &[Obstacle]> {
        self.obstacles()
            .chunk_by(|first, second| first.group == second.group)
    }

    fn detail(&self) -> String {
        let summary = |group: &[Obstacle]| match group {
            [only] if only.group == Group::Other => only.reason.clone(),
            _ => format!("{} ({})", group[0].group.title(), group.len()),
        };
        match &self.outcome {
            Outcome::Moved { from, to } => {
                format!("{} -> {to}", from.as_deref().unwrap_or("nothing locked"))
            }
            Outcome::AlreadyThere(why) => why.clone(),
            Outcome::Blocked(_) => self.groups().map(summary).collect::<Vec<_>>().join(", "),
        }
    }

    /// What a moved row tells beyond its line in the table.
    pub fn remarks(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if let Some(proof) = &self.proof
            && *proof != Proof::Validated
        {
            let files = self.files.iter().map(|file| text::path(file));
            lines.push(format!("files: {}", text::list(files)));
            lines.push(format!("proof: {}", proof.sentence()));
        }
        for note in &self.notes {
            lines.push(format!("note: {}", at(&note.place, &note.text)));
        }
        lines
    }
}

impl Upgrade {
    pub fn render(&self, format: Format) -> Vec<u8> {
        match format {
            Format::Text if self.is_preview => [&self.patch, self.text().as_bytes()].concat(),
            Format::Text => self.text().into(),
            Format::Json => format!("{:#}\n", self.json()).into(),
            Format::Markdown => self.markdown().into(),
        }
    }
}
