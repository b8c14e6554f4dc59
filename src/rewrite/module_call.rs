//! Edits that change which release of a module a call gets.

use super::constant;
use super::generated::at_source;
use crate::config::{Call, CallVersion, RemoteSource, Wanted, is_hash, tag_comment};
use crate::edit::Edit;
use crate::edit::layout::{add_member, append_to_block, indent_at};
use crate::hcl::{Location, Span};
use crate::repository::ModuleRequest;
use crate::text::hcl_string;
use crate::version::{Constraint, Release};

/// Makes a call or a unit ask for a release, in the way that it asks now. `pin` is for a `version` argument.
pub fn set_release(
    request: &ModuleRequest,
    release: &Release,
    pin: &Constraint,
) -> Option<Vec<Edit>> {
    let source = request.source;
    let Some(tag) = &release.tag else {
        return match &request.call {
            Some(call) => set_version(call.call, pin),
            None if request.wanted.can_move() && source.revision().is_some() => {
                set_revision(source, request.location, &pin.to_string(), None)
            }
            None => set_revision(source, request.location, &release.version.to_string(), None),
        };
    };
    let revision = match &request.wanted {
        Wanted::Commit { hash, .. } => tag
            .commit
            .get(..hash.len())
            .unwrap_or(&tag.commit)
            .to_owned(),
        Wanted::Tag(written) => match written.find("tags/") {
            Some(start) => format!("{}tags/{}", &written[..start], tag.name),
            None => tag.name.clone(),
        },
        _ => tag.name.clone(),
    };
    set_revision(source, request.location, &revision, Some(&tag.name))
}

/// Writes `version`, below `source` if it is new. `None` if the old one is computed.
pub fn set_version(call: &Call, constraint: &Constraint) -> Option<Vec<Edit>> {
    let version = hcl_string(&constraint.to_string());
    match &call.version {
        _ if call.evaluated_version.is_some() => constant::set_version(call, constraint),
        CallVersion::Written(written) => {
            at_source(vec![Edit::replace(written.location.clone(), version)])
        }
        CallVersion::Unknown => None,
        CallVersion::Absent => at_source(add_version(call, &version)?),
    }
}

fn add_version(call: &Call, version: &str) -> Option<Vec<Edit>> {
    let block = call.item();
    let source = block.items().attribute("source")?;
    // Without the override file that gives the source, the call may be one that takes no version.
    if source.file.path != call.source_location.file.path {
        return None;
    }
    if let Some(null) = block.get("version") {
        return Some(vec![Edit::replace(null.location(), version)]);
    }
    if block.file.is_json {
        return Some(vec![add_member(
            block.value(),
            "source",
            "version",
            version,
        )?]);
    }
    let argument = format!("version = {version}\n");
    let line = block.file.line_around(source.value().span.end());
    let rest_of_line = &block.file.bytes[source.value().span.end()..line.end()];
    let is_one_line_block = block.value().span.end() <= line.end();
    if is_one_line_block || rest_of_line.trim_ascii().starts_with(b"/*") {
        return Some(append_to_block(block, &argument));
    }
    let indent = indent_at(block.file, source.head().span.start());
    let line = block.file.location(line);
    Some(vec![Edit::insert_after(
        &line,
        format!("{indent}{argument}"),
    )])
}

/// Writes a branch, tag or commit into the source at `location`. `tag` is what the new revision is
/// known as, for a comment that names the old one. Where the source is built from constants, it
/// goes to the one that holds the old revision. `None` if that is computed.
pub fn set_revision(
    source: &RemoteSource,
    location: &Location,
    revision: &str,
    tag: Option<&str>,
) -> Option<Vec<Edit>> {
    // In `?ref=v1//sub`, another ref would also change which folder is called.
    if source.revision().is_some_and(|old| old.contains("//")) {
        return None;
    }
    let mut new = source.with_parameter(source.revision_parameter()?, Some(revision));
    // A shallow clone can only start at a name.
    if is_hash(revision) {
        new = new.with_parameter("depth", None);
    }
    let (mut edits, place) = match replace_query(source, &new, location) {
        Some(edit) => (at_source(vec![edit])?, location.as_written()),
        None if new.parameter("depth") != source.parameter("depth") => return None,
        None => (
            constant::set_revision(source, revision)?,
            source.revision_location()?,
        ),
    };
    if let Some((old, comment)) = tag_comment(&place)
        && let Some(tag) = tag
        && source
            .revision()
            .is_some_and(|written| is_hash(written) || written == old.name)
    {
        edits.push(Edit::replace(comment, tag));
    }
    Some(edits)
}

/// Changes only the end of the string. A unit may build the part before it from locals.
fn replace_query(old: &RemoteSource, new: &RemoteSource, location: &Location) -> Option<Edit> {
    let ending = |source: &RemoteSource| {
        let text = source.with_secrets();
        let query = &text[text.find('?').unwrap_or(text.len())..];
        // Without the opening quote.
        hcl_string(query)[1..].to_owned()
    };
    let old_ending = ending(old);
    let written = location.file.word(location.span);
    if !written.starts_with('"') || !written.ends_with(&old_ending) {
        return None;
    }
    let end = location.span.end();
    let span = Span::new(end - old_ending.len(), end);
    Some(Edit::replace(location.file.location(span), ending(new)))
}
