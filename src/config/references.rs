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
        let span = traversal.quotes.unwrap_or(traversal.span());
        Self {
            names: traversal.names().into_iter().map(String::from).collect(),
            location: attribute.file.location(span),
            is_quoted: traversal.quotes.is_some(),
            steps: traversal.steps.clone(),
        }
    }

    fn unquoted(&self) -> Span {
        let span = self.location.span;
        let quote = usize::from(self.is_quoted);
        Span::new(span.start() + quote, span.end() - quote)
    }

    pub fn text(&self) -> &str {
        self.location.file.word(self.unquoted())
    }

    /// The text before the name at an index, and the text from it on.
    pub fn split_at(&self, index: usize) -> (&str, &str) {
        let offset = self.steps[index].start() - self.unquoted().start();
        self.text().split_at(offset)
    }
}

fn is_evaluated(block: Item, attribute: Item) -> bool {
    if block.is("variable") || block.is("terraform") {
        return false;
    }
    !NOT_EVALUATED.iter().any(|name| attribute.is(name))
}

/// How code refers to the thing that an argument belongs to.
fn own_address(block: Item, attribute: Item) -> String {
    if block.is("locals") {
        return format!("local.{}", attribute.name());
    }
    reference_to(block)
}

/// Whether it has the form `module.NAME.MORE`.
fn leads_into_a_module(attribute: Item, traversal: &Traversal) -> bool {
    traversal.steps.len() > 2 && attribute.file.slice(traversal.steps[0]) == b"module"
}

impl Module {
    /// Strings that, without their quotes, would name something.
    pub fn quoted_references(&self) -> Vec<Reference> {
        let mut references = Vec::new();
        for (block, attribute) in self.attributes() {
            let mut quoted_names = attribute.value().names_after_quotes();
            let may_refer = quoted_names.any(|names| self.can_refer_to(&names, block, attribute));
            if !may_refer || !is_evaluated(block, attribute) {
                continue;
            }
            for traversal in attribute.value().quoted_traversals() {
                if self.can_refer_to(&traversal.names(), block, attribute) {
                    references.push(Reference::new(attribute, &traversal));
                }
            }
        }
        references
    }

    /// Whether these names would be a valid reference in this argument.
    fn can_refer_to(&self, names: &[&str], block: Item, attribute: Item) -> bool {
        match names {
            ["each", "key"] | ["each", "value", ..] => block.get("for_each").is_some(),
            ["count", "index"] => block.get("count").is_some(),
            ["path", "module" | "root" | "cwd"] | ["terraform", "workspace"] => true,
            // Nothing can refer to itself, so its own address in quotes is meant as text.
            _ => self
                .declared_part(names)
                .is_some_and(|target| target != own_address(block, attribute)),
        }
    }

    /// Every `module.NAME.MORE`, quoted or not.
    pub fn module_references(&self) -> &[Reference] {
        self.module_references
            .get_or_init(|| self.find_module_references())
    }

    fn find_module_references(&self) -> Vec<Reference> {
        // Few arguments mention a module, and a search is much faster than reading each one.
        let finder = memchr::memmem::Finder::new("module.");
        let mut references = Vec::new();
        for (block, attribute) in self.attributes() {
            let value = attribute.value();
            if finder.find(value.bytes()).is_none() || !is_evaluated(block, attribute) {
                continue;
            }
            let mut traversals = value.traversals();
            if value.names_after_quotes().any(|names| names[0] == "module") {
                traversals.extend(value.quoted_traversals());
            }
            for traversal in traversals {
                if leads_into_a_module(attribute, &traversal) {
                    references.push(Reference::new(attribute, &traversal));
                }
            }
        }
        references
    }
}
