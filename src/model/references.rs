//! References that may be mistakes: those in quotes, and those to other modules.

use super::{Module, reference_to};
use crate::hcl::{Item, Location, Span, Traversal};

/// Arguments in which a quoted address is prose, or is what Terraform accepts.
const NOT_EVALUATED: [&str; 10] = [
    "description",
    "error_message",
    "depends_on",
    "provider",
    "providers",
    "source",
    "ignore_changes",
    "from",
    "to",
    "deprecated",
];

#[derive(Clone, Debug)]
pub struct Reference {
    pub names: Vec<String>,
    /// With its quotes, if it has any.
    pub location: Location,
    pub is_quoted: bool,
    steps: Vec<Span>,
}

impl Reference {
    fn new(attribute: Item, traversal: &Traversal) -> Self {
        Self {
            names: traversal.names().into_iter().map(String::from).collect(),
            location: attribute
                .file
                .location(traversal.quotes.unwrap_or(traversal.span())),
            is_quoted: traversal.quotes.is_some(),
            steps: traversal.steps.clone(),
        }
    }

    fn unquoted(&self) -> Span {
        let (span, quote) = (self.location.span, usize::from(self.is_quoted));
        Span::new(span.start() + quote, span.end() - quote)
    }

    pub fn text(&self) -> &str {
        self.location.file.word(self.unquoted())
    }

    /// The text before the name at an index, and the text from it on.
    pub fn split_at(&self, index: usize) -> (&str, &str) {
        self.text()
            .split_at(self.steps[index].start() - self.unquoted().start())
    }
}

fn is_evaluated((block, attribute): &(Item, Item)) -> bool {
    !block.is("variable")
        && !block.is("terraform")
        && !NOT_EVALUATED.iter().any(|name| attribute.is(name))
}

impl Module {
    /// Strings that, without their quotes, would name something.
    pub fn quoted_references(&self) -> Vec<Reference> {
        let mut references = Vec::new();
        for (block, attribute) in self
            .attributes()
            .filter(|(_, attribute)| attribute.value().may_quote_a_traversal())
            .filter(is_evaluated)
        {
            let is_reference = |traversal: &&Traversal| match traversal.names()[..] {
                ["each", "key"] | ["each", "value", ..] => block.get("for_each").is_some(),
                ["count", "index"] => block.get("count").is_some(),
                ["path", "module" | "root" | "cwd"] | ["terraform", "workspace"] => true,
                ref names => self.declared_part(names).is_some_and(|target| {
                    target
                        != if block.is("locals") {
                            format!("local.{}", attribute.name())
                        } else {
                            reference_to(block)
                        }
                }),
            };
            let strings = attribute.value().quoted_traversals();
            references.extend(
                strings
                    .iter()
                    .filter(is_reference)
                    .map(|traversal| Reference::new(attribute, traversal)),
            );
        }
        references
    }

    /// Every `module.NAME.MORE`, quoted or not.
    pub fn module_references(&self) -> &[Reference] {
        self.module_references.get_or_init(|| {
            let finder = memchr::memmem::Finder::new("module.");
            let mut references = Vec::new();
            let mentions_one =
                |(_, attribute): &(Item, Item)| finder.find(attribute.value().bytes()).is_some();
            for (_, attribute) in self.attributes().filter(mentions_one).filter(is_evaluated) {
                let all = attribute
                    .value()
                    .traversals()
                    .into_iter()
                    .chain(attribute.value().quoted_traversals());
                let wanted = all.filter(|traversal| {
                    traversal.steps.len() > 2
                        && attribute.file.slice(traversal.steps[0]) == b"module"
                });
                references.extend(wanted.map(|traversal| Reference::new(attribute, &traversal)));
            }
            references
        })
    }
}
