//! What a provider's new release means for fetched code, which is never edited.

use anyhow::Result;

use super::Crossing;
use crate::engine::place::is_fetched;
use crate::engine::{Cause, ConsentReason, Findings, Note, Proposal};
use crate::rewrite::migration::{self, Rewritten};

impl Crossing {
    /// What a rewrite would do to each module that holds fetched code, which is never edited.
    fn in_downloads(&self, proposal: &Proposal) -> Result<Vec<Rewritten>> {
        let project = &proposal.project;
        let mut all = Vec::new();
        for node in &project.tree.nodes {
            if node
                .module
                .files
                .iter()
                .any(|file| is_fetched(project, node, file))
            {
                all.push(
                    self.migration
                        .rewrite(&proposal.edits.loader, &node.module)?,
                );
            }
        }
        Ok(all)
    }

    pub(in crate::engine) fn block_on_downloads(
        &self,
        proposal: &Proposal,
        findings: &mut Findings,
    ) -> Result<()> {
        for rewritten in self.in_downloads(proposal)? {
            for (at, problem) in rewritten.problems {
                let place = proposal.place(&at.path, at.line);
                if place.module.is_some() {
                    findings.block_at(place, Cause::Rewrite(self.destination.clone(), problem));
                }
            }
        }
        Ok(())
    }

    /// For downloads that are valid on the release.
    pub(in crate::engine) fn note_defaults_in_downloads(
        &self,
        proposal: &Proposal,
        findings: &mut Findings,
    ) -> Result<()> {
        for rewritten in self.in_downloads(proposal)? {
            for (at, note) in rewritten.notes {
                let place = proposal.place(&at.path, at.line);
                let destination = self.destination.clone();
                match note {
                    _ if place.module.is_none() => {}
                    migration::Note::DefaultWritten { key, value, .. } => {
                        findings.ask_consent(ConsentReason::ChangesADownloadsDefault);
                        findings.note_at(
                            place,
                            Note::UnwrittenDefault {
                                destination,
                                key,
                                value,
                            },
                        );
                    }
                    migration::Note::Reread { key } => {
                        findings.ask_consent(ConsentReason::ChangesADownloadsDefault);
                        let note = migration::Note::StaleRead { key };
                        findings.note_at(place, Note::Rewrite(destination, note));
                    }
                    migration::Note::Remark(_) | migration::Note::DefaultLost { .. } => {
                        findings.note_at(place, Note::Rewrite(destination, note));
                    }
                    migration::Note::Advice(_) => findings.note(Note::Rewrite(destination, note)),
                    _ => {}
                }
            }
        }
        Ok(())
    }
}
