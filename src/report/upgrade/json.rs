//! The result for a program. `docs/upgrade.md` lists the fields.

use serde_json::{Value, json};

use super::{Outcome, Place, Row, Upgrade};
use crate::text;

impl Upgrade {
    pub(super) fn json(&self) -> Value {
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
