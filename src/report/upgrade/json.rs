//! The result for a program. `docs/reports.md` lists the fields.

use serde_json::{Value, json};

use super::row::{Held, RowResult};
use super::{Row, Said, Upgrade, notes};
use crate::engine::{Dependency, Move, Place};
use crate::report::plans;
use crate::text;

impl Upgrade {
    pub(super) fn json(&self) -> Value {
        let mut report = json!({
            "version": 1,
            "subject": self.subject,
            "written": !self.is_preview(),
            "folders": self.rows.iter().map(|row| row_json(row, self.is_all)).collect::<Vec<_>>(),
        });
        if let Some(patch) = &self.patch {
            report["diff"] = String::from_utf8_lossy(patch).into();
        }
        report
    }
}

fn placed(place: &Option<Place>, mut item: Value) -> Value {
    item["module"] = place.as_ref().and_then(|place| place.module.clone()).into();
    item["path"] = place.as_ref().map(|place| place.path.clone()).into();
    item["line"] = place.as_ref().map(|place| place.line).into();
    item
}

fn obstacle_json(obstacle: &Said) -> Value {
    let item = json!({
        "kind": obstacle.group.word(),
        "reason": obstacle.reason,
        "step": obstacle.step,
        "detail": obstacle.detail,
    });
    placed(&obstacle.place, item)
}

fn dependency_json(dependency: &Dependency, moved: Option<&Move>) -> Value {
    let (kind, call) = match dependency {
        Dependency::Provider(_) => ("provider", None),
        Dependency::Module(call) => ("module", call.key.as_ref().map(|_| call.name())),
        Dependency::Terraform(_) => ("terraform", None),
    };
    json!({
        "kind": kind,
        "name": dependency.name(),
        "call": call,
        "from": moved.and_then(|moved| moved.from.as_ref()).map(ToString::to_string),
        "to": moved.map(|moved| moved.to.to_string()),
    })
}

fn move_json(moved: &Move) -> Value {
    dependency_json(&moved.dependency, Some(moved))
}

fn held_json(held: &Held) -> Value {
    let mut item = dependency_json(&held.dependency, held.moved.as_ref());
    item["obstacles"] = held.obstacles.iter().map(obstacle_json).collect();
    item
}

/// The release that all moves of what was asked for agree on. Its companions come after it.
fn common_release(
    row: &Row,
    is_all: bool,
    release_of: impl Fn(&Move) -> Option<String>,
) -> Option<String> {
    let first = row.moves.first().filter(|_| row.is_moved())?;
    let alike = row
        .moves
        .iter()
        .filter(|it| is_all || it.dependency.name() == first.dependency.name());
    let release = release_of(first);
    alike
        .map(&release_of)
        .all(|other| other == release)
        .then_some(release)?
}

fn row_json(row: &Row, is_all: bool) -> Value {
    let result = match row.result {
        RowResult::Moved => "moved",
        RowResult::AlreadyThere(_) => "already-there",
        RowResult::Blocked | RowResult::HeldBack => "blocked",
    };
    let mut all_notes: Vec<Value> = row
        .notes
        .iter()
        .map(|it| placed(&it.place, json!({ "text": it.text })))
        .collect();
    let unplanned = row
        .unplanned
        .iter()
        .map(|why| format!("no real plan: {why}"));
    for text in unplanned.chain(row.held_back_notes()) {
        all_notes.push(placed(&None, json!({ "text": text })));
    }
    let proof = row.proof.as_ref();
    json!({
        "path": text::path(&row.dir),
        "result": result,
        "detail": row.detail(),
        "from": common_release(row, is_all, |moved| moved.from.as_ref().map(ToString::to_string)),
        "to": common_release(row, is_all, |moved| Some(moved.to.to_string())),
        "moves": row.moves.iter().map(move_json).collect::<Vec<_>>(),
        "files": row.files.iter().map(|file| text::path(file)).collect::<Vec<_>>(),
        "proof": proof.map(|it| json!({ "level": notes::proof_level(it), "text": notes::proof(it, &row.changes) })),
        "changes": row.changes.iter().map(plans::change_json).collect::<Vec<_>>(),
        "obstacles": row.obstacles.iter().map(obstacle_json).collect::<Vec<_>>(),
        "notes": all_notes,
        "held_back": row.held_back.iter().map(held_json).collect::<Vec<_>>(),
        "waiting": row.waiting.iter().map(move_json).collect::<Vec<_>>(),
    })
}
