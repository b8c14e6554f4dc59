//! The result of `upgrade`: for a terminal, a bot or a pull request.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::markdown::escaped;
use crate::text::{self, escape_controls};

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
pub struct Row {
    pub dir: PathBuf,
    pub outcome: Outcome,
    pub files: Vec<PathBuf>,
    pub proof: Option<Proof>,
    pub notes: Vec<Remark>,
}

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

    fn result(&self, row: &Row) -> &'static str {
        match row.outcome {
            Outcome::Moved { .. } if self.is_preview => "would move",
            Outcome::Moved { .. } => "moved",
            Outcome::AlreadyThere(_) => "already there",
            Outcome::Blocked(_) => "blocked",
        }
    }

    fn text(&self) -> String {
        let mut lines = Vec::new();
        for row in &self.rows {
            let dir = text::path(&row.dir);
            if row.is_blocked() {
                lines.push(format!("{dir} is blocked"));
                for group in row.groups() {
                    lines.push(format!("  {}:", group[0].group.title()));
                    for obstacle in group {
                        lines.push(format!("    {}", obstacle.line()));
                        lines.extend(obstacle.detail.iter().map(|said| format!("      {said}")));
                    }
                }
                lines.push(String::new());
            } else if !row.remarks().is_empty() {
                lines.push(format!("{dir} {}", self.result(row)));
                lines.extend(row.remarks().iter().map(|line| format!("  {line}")));
                lines.push(String::new());
            }
        }
        let name = |row: &Row| escape_controls(&text::path(&row.dir)).into_owned();
        let widths = self.rows.iter().map(|row| name(row).chars().count());
        let width = widths.chain(["root".len()]).max().unwrap_or(0);
        lines.push(format!("{:width$}  {:13}  detail", "root", "result"));
        for row in &self.rows {
            let result = self.result(row);
            lines.push(format!(
                "{:width$}  {result:13}  {}",
                name(row),
                row.detail()
            ));
        }
        let lines = lines.iter().map(|line| escape_controls(line) + "\n");
        lines.collect()
    }

    fn markdown(&self) -> String {
        let mut page = format!("### Upgrade of {}\n\n", escaped(&self.subject));
        page += "| Folder | Result | Detail |\n| --- | --- | --- |\n";
        for row in &self.rows {
            let dir = escaped(&text::path(&row.dir));
            page += &format!(
                "| {dir} | {} | {} |\n",
                self.result(row),
                escaped(&row.detail())
            );
        }
        for row in &self.rows {
            let mut items: Vec<String> = row.remarks().iter().map(|line| escaped(line)).collect();
            for obstacle in row.obstacles() {
                let mut item = escaped(&obstacle.line());
                item.extend(
                    obstacle
                        .detail
                        .iter()
                        .map(|said| format!("\n  - {}", escaped(said))),
                );
                items.push(item);
            }
            if !items.is_empty() {
                let dir = escaped(&text::path(&row.dir));
                page += &format!("\n#### {dir}\n\n- {}\n", items.join("\n- "));
            }
        }
        if self.is_preview && !self.patch.is_empty() {
            let patch = String::from_utf8_lossy(&self.patch);
            let mut fence = String::from("```");
            while patch.contains(&fence) {
                fence.push('`');
            }
            page += &format!("\n{fence}diff\n{patch}{fence}\n");
        }
        page
    }

    fn json(&self) -> Value {
        let mut report = json!({
            "version": 1,
            "subject": self.subject,
            "written": !self.is_preview,
            "folders": self.rows.iter().map(row_json).collect::<Vec<_>>(),
        });
        if self.is_preview {
            report["diff"] = String::from_utf8_lossy(&self.patch).into();
        }
        report
    }
}

fn row_json(row: &Row) -> Value {
    let (result, from, to) = match &row.outcome {
        Outcome::Moved { from, to } => ("moved", from.as_ref(), Some(to)),
        Outcome::AlreadyThere(_) => ("already-there", None, None),
        Outcome::Blocked(_) => ("blocked", None, None),
    };
    let placed = |place: &Option<Place>, mut item: Value| {
        item["module"] = place.as_ref().and_then(|place| place.module.clone()).into();
        item["path"] = place.as_ref().map(|place| place.path.clone()).into();
        item["line"] = place.as_ref().map(|place| place.line).into();
        item
    };
    let obstacles = row.obstacles().iter().map(|obstacle| {
        let item = json!({
            "kind": obstacle.group.word(),
            "reason": obstacle.reason,
            "step": obstacle.step,
            "detail": obstacle.detail,
        });
        placed(&obstacle.place, item)
    });
    let notes = row.notes.iter();
    let notes = notes.map(|note| placed(&note.place, json!({ "text": note.text })));
    let proof = row.proof.as_ref();
    json!({
        "path": text::path(&row.dir),
        "result": result,
        "detail": row.detail(),
        "from": from,
        "to": to,
        "files": row.files.iter().map(|file| text::path(file)).collect::<Vec<_>>(),
        "proof": proof.map(|proof| json!({ "level": proof.word(), "text": proof.sentence() })),
        "obstacles": obstacles.collect::<Vec<_>>(),
        "notes": notes.collect::<Vec<_>>(),
    })
}
