//! Finds what a plan destroys in Terraform's output, as text or JSON. No value is kept.

use serde_json::Value;

use super::reader::undecorated;
use super::{Diagnostic, ErrorKind};
use crate::text::pattern;

/// A plan that destroys more is no easier to explain.
const MAX_DESTRUCTIONS: usize = 100;

/// A resource instance that a plan deletes or replaces.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Destruction {
    pub instance: String,
    pub reason: DestroyReason,
    /// `prevent_destroy` stopped the plan at it.
    pub is_protected: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DestroyReason {
    /// Its block is gone, or has changed between `count`, `for_each` and neither.
    BlockGone,
    /// `count` or `for_each` no longer gives its key.
    KeyGone,
    /// It cannot be updated in place. These of the block's arguments force that, as far as is told.
    Forced(Vec<String>),
}

/// The errors, followed by what the plan in `output` destroys. What was asked for is left out:
/// `-destroy`, `-replace`, a taint, and what only follows from another replacement.
pub fn with_destructions(mut errors: Vec<Diagnostic>, output: &str) -> Vec<Diagnostic> {
    let mut destructions = destructions_in(output);
    for error in &errors {
        let ErrorKind::DestroyPrevented { instance } = &error.kind else {
            continue;
        };
        // Terraform 1.5 leaves the refused instance out of the plan.
        match destructions.iter_mut().find(|it| it.instance == *instance) {
            Some(listed) => listed.is_protected = true,
            None if !output.contains(&format!("# {instance}")) => destructions.push(Destruction {
                instance: instance.clone(),
                reason: DestroyReason::Forced(Vec::new()),
                is_protected: true,
            }),
            None => {}
        }
    }
    errors.extend(destructions.into_iter().map(Diagnostic::from));
    errors
}

impl From<Destruction> for Diagnostic {
    fn from(destruction: Destruction) -> Self {
        let summary = format!("the plan destroys {}", destruction.instance);
        Self {
            text: summary.clone(),
            summary,
            subject: Some(destruction.instance.clone()),
            kind: ErrorKind::Destroys(destruction),
            ..Self::default()
        }
    }
}

fn destructions_in(output: &str) -> Vec<Destruction> {
    // Most plans destroy nothing, and this search is far quicker than reading each line.
    let signs = ["destroyed", "replaced", "\"delete\"", "\"replace\""];
    if !signs.iter().any(|sign| output.contains(sign)) {
        return Vec::new();
    }
    let mut reader = Reader::default();
    for line in output.lines() {
        if reader.found.len() >= MAX_DESTRUCTIONS {
            break;
        }
        reader.read_line(undecorated(line).trim_end());
    }
    reader.close();
    reader.found
}

#[derive(Default)]
struct Reader {
    found: Vec<Destruction>,
    open: Option<Entry>,
}

/// The plan's text about one instance.
#[derive(Default)]
struct Entry {
    instance: String,
    is_replaced: bool,
    because: Option<DestroyReason>,
    /// The block's own argument that the line is in, and the column in which such names start.
    argument: Option<(String, usize)>,
    forcing: Vec<String>,
    /// A value that another replacement will give forces it.
    follows_another: bool,
}

impl Reader {
    fn read_line(&mut self, line: &str) {
        let heading = pattern!(
            r"^\s*# (\S.*?) ((?:will|must) be \w+.*|has moved to .*|has been deleted|has changed)$"
        );
        if line.starts_with("{\"") {
            self.found.extend(from_json(line));
        } else if let Some(found) = heading.captures(line) {
            self.close();
            let instance = &found[1];
            let is_destroyed = matches!(&found[2], "will be destroyed" | "must be replaced");
            if is_destroyed && !instance.ends_with("is tainted, so") && !instance.ends_with(')') {
                self.open = Some(Entry {
                    instance: instance.into(),
                    is_replaced: &found[2] == "must be replaced",
                    ..Entry::default()
                });
            }
        } else if let Some(entry) = &mut self.open {
            entry.read_line(line);
        }
    }

    fn close(&mut self) {
        let Some(entry) = self.open.take() else {
            return;
        };
        let is_forced = entry.is_replaced && (!entry.forcing.is_empty() || !entry.follows_another);
        let forced = is_forced.then_some(DestroyReason::Forced(entry.forcing));
        self.found
            .extend(forced.or(entry.because).map(|reason| Destruction {
                instance: entry.instance,
                reason,
                is_protected: false,
            }));
    }
}

impl Entry {
    fn read_line(&mut self, line: &str) {
        if let Some(because) = line.trim_start().strip_prefix("# (because ") {
            let lacks_key = because.starts_with("index [") || because.starts_with("key [");
            self.because = Some(if lacks_key {
                DestroyReason::KeyGone
            } else {
                DestroyReason::BlockGone
            });
            return;
        }
        let argument = pattern!(r"^(\s*(?:[-+~] )?)([\w-]+)\s+[={]");
        if let Some(found) = argument.captures(line) {
            let column = found[1].len();
            if self.argument.as_ref().is_none_or(|(_, own)| column <= *own) {
                self.argument = Some((found[2].into(), column));
            }
        }
        if line.ends_with("(known after apply) # forces replacement") {
            self.follows_another = true;
        } else if line.ends_with("# forces replacement")
            && let Some((name, _)) = &self.argument
            && !self.forcing.contains(name)
        {
            self.forcing.push(name.clone());
        }
    }
}

/// One message of `plan -json`.
fn from_json(line: &str) -> Option<Destruction> {
    let message: Value = serde_json::from_str(line).ok()?;
    if message["type"] != "planned_change" {
        return None;
    }
    let change = &message["change"];
    let reason = match change["reason"].as_str()? {
        "cannot_update" => DestroyReason::Forced(Vec::new()),
        "delete_because_count_index" | "delete_because_each_key" => DestroyReason::KeyGone,
        reason if reason.starts_with("delete_because") => DestroyReason::BlockGone,
        _ => return None,
    };
    Some(Destruction {
        instance: change["resource"]["addr"].as_str()?.into(),
        reason,
        is_protected: false,
    })
}

#[cfg(test)]
mod tests {
    use super::DestroyReason::{BlockGone, Forced, KeyGone};
    use super::*;

    const PLAN: &str = r#"
  # a_thing.asked will be replaced, as requested
-/+ resource "a_thing" "asked" {
    }

  # a_thing.tainted is tainted, so must be replaced
-/+ resource "a_thing" "tainted" {
    }

  # a_thing.forced["two words"] must be replaced
-/+ resource "a_thing" "forced" {
      ~ id    = "1" -> (known after apply)
      + depth = -1 # forces replacement

      ~ subject {
          ~ name = "a" -> "b" # forces replacement
        }
    }

  # a_thing.follower must be replaced
-/+ resource "a_thing" "follower" {
      ~ parent = "1" -> (known after apply) # forces replacement
    }

  # module.a.a_thing.old will be destroyed
  # (because a_thing.old is not in configuration)
  - resource "a_thing" "old" {
    }

  # a_thing.many[1] will be destroyed
  # (because index [1] is out of range for count)
  - resource "a_thing" "many" {
    }

  # a_thing.in_destroy_mode will be destroyed
  - resource "a_thing" "in_destroy_mode" {
    }
{"type":"planned_change","change":{"resource":{"addr":"a_thing.json"},"action":"replace","reason":"cannot_update"}}
"#;

    #[test]
    fn only_what_nobody_asked_for_is_found_with_its_reason() {
        for plan in [
            PLAN.to_owned(),
            PLAN.replace('\n', "\r\n2026-01-02T03:04:05.678Z "),
        ] {
            let found = destructions_in(&plan).into_iter();
            let found: Vec<_> = found.map(|it| (it.instance, it.reason)).collect();
            let forcing = vec!["depth".into(), "subject".into()];
            assert_eq!(
                found,
                [
                    ("a_thing.forced[\"two words\"]".into(), Forced(forcing)),
                    ("module.a.a_thing.old".into(), BlockGone),
                    ("a_thing.many[1]".into(), KeyGone),
                    ("a_thing.json".into(), Forced(Vec::new())),
                ]
            );
        }
    }
}
