//! The catalog's recipes, and which recipes a move needs.

use super::Recipe;
use crate::config::ProviderAddress;
use crate::schema::catalog::{has_notes, read_notes};
use crate::version::Version;

fn file_name(address: &ProviderAddress, major: u64) -> Option<String> {
    if !address.is_public() {
        return None;
    }
    // The beta provider has the same types.
    let name = address.name.trim_end_matches("-beta");
    Some(format!("{}/{name}/{major}.hcl", address.namespace))
}

/// The built-in recipes of a major.
fn recipes(address: &ProviderAddress, major: u64) -> Vec<Recipe> {
    let Some(name) = file_name(address, major) else {
        return Vec::new();
    };
    Recipe::read_all(read_notes(&name).items()).expect("the built-in recipes are valid")
}

/// Whether the built-in recipes hold the defaults that a major changed.
pub fn knows_defaults_of(address: &ProviderAddress, major: u64) -> bool {
    file_name(address, major).is_some_and(|name| has_notes(&name))
}

/// The recipes for each change that lies after one release and up to another, in order. `own`
/// gives a team's recipes for a major. They come first, so that they can take the place of a
/// built-in one.
pub fn recipes_between(
    address: &ProviderAddress,
    from: &Version,
    to: &Version,
    own: impl Fn(u64) -> Vec<Recipe>,
) -> Vec<Recipe> {
    // A pre-release has the changes of the release that it leads to.
    let numbers = |version: &Version| (version.major, version.minor, version.patch);
    let mut crossed = Vec::new();
    for major in from.major..=to.major {
        for mut recipe in own(major).into_iter().chain(recipes(address, major)) {
            let since = numbers(recipe.since.get_or_insert(Version::new(major, 0, 0)));
            if numbers(from) < since && since <= numbers(to) {
                crossed.push(recipe);
            }
        }
    }
    crossed
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::{Operation, addresses};

    /// Rewrites, defaults, splits, steps and notes.
    fn counts(recipes: &[Recipe]) -> String {
        let mut counts = [0; 5];
        for recipe in recipes {
            let column = match recipe.operation {
                Operation::Default { .. } => 1,
                Operation::Split(_) => 2,
                Operation::Manual { .. } | Operation::Distinct { .. } => 3,
                Operation::Note { .. } => 4,
                _ => 0,
            };
            counts[column] += 1;
        }
        counts.map(|count| count.to_string()).join(" | ")
    }

    #[test]
    fn all_are_valid_and_the_manual_has_their_counts() {
        let page = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/recipes.md");
        let manual = std::fs::read_to_string(page).unwrap();
        let mut missing = Vec::new();
        for address in addresses() {
            for major in (0..20).filter(|major| knows_defaults_of(&address, *major)) {
                let counts = counts(&recipes(&address, major));
                let row = format!("| {} {major} | {counts} |", address.name);
                missing.extend(Some(row).filter(|row| !manual.contains(row)));
            }
        }
        missing.dedup();
        assert_eq!(missing, Vec::<String>::new());
    }
}
