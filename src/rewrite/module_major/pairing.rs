//! Finds where the resources went that a release moved without a `moved` block.

use std::collections::{BTreeMap, BTreeSet};

use super::address::{Address, Key, Moved};
use super::compare::Matching;
use super::digest::Digests;
use super::evaluate::Instance;
use super::interface::{Interface, Wiring};

/// A round pairs the resources that refer only to those of earlier rounds.
const MAX_ROUNDS: usize = 8;

/// What speaks for two instances being one object. The strongest reason comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Evidence {
    /// How many arguments agree, less how many do not.
    pub values: isize,
    /// How many inputs feed both, and how many outputs and resources read both.
    pub wiring: usize,
    pub has_same_key: bool,
    pub has_same_name: bool,
}

impl Evidence {
    pub fn new(moved: &Moved, values: isize, wiring: usize) -> Self {
        let keys = |address: &Address| -> Vec<String> {
            let keys = address.0.iter().filter_map(|part| match &part.key {
                Key::Index(index) => Some(index.to_string()),
                Key::Name(name) => Some(name.clone()),
                _ => None,
            });
            keys.collect()
        };
        Self {
            values,
            wiring,
            has_same_key: keys(&moved.from) == keys(&moved.to),
            has_same_name: moved.from.resource() == moved.to.resource(),
        }
    }
}

/// An old instance, and the new ones that it may equally well be.
pub type Ambiguity = (Address, Vec<Address>);

/// The pairs in which each side has no other candidate as good, and the instances that are torn.
pub fn clear_pairs(candidates: &[(Moved, Evidence)]) -> (Vec<Moved>, Vec<Ambiguity>) {
    // For each address, the best evidence and how many candidates have it.
    let mut best: BTreeMap<&Address, (Evidence, usize)> = BTreeMap::new();
    for (moved, evidence) in candidates {
        for address in [&moved.from, &moved.to] {
            let (so_far, count) = best.entry(address).or_insert((*evidence, 0));
            if evidence > so_far {
                (*so_far, *count) = (*evidence, 0);
            }
            *count += usize::from(evidence == so_far);
        }
    }
    let mut pairs = Vec::new();
    let mut torn: BTreeMap<Address, Vec<Address>> = BTreeMap::new();
    for (moved, evidence) in candidates {
        let (from, to) = (best[&moved.from], best[&moved.to]);
        if from == (*evidence, 1) && to == (*evidence, 1) {
            pairs.push(moved.clone());
        } else if from.0 == *evidence && to.0 == *evidence {
            let candidates = torn.entry(moved.from.clone()).or_default();
            candidates.push(moved.to.clone());
        }
    }
    (pairs, torn.into_iter().collect())
}

/// How much must speak for a pair.
#[derive(Clone, Copy, PartialEq)]
pub enum Standard {
    /// Enough for a `moved` block.
    Proven,
    /// Enough to try the inputs that would prove it.
    Supposed,
}

/// Pairs what it can, and tells what it cannot.
pub fn pair(
    matching: &mut Matching,
    old: &Interface,
    new: &Interface,
    standard: Standard,
) -> Vec<Ambiguity> {
    let mut torn = Vec::new();
    for _ in 0..MAX_ROUNDS {
        let pairs;
        (pairs, torn) = clear_pairs(&candidates(matching, old, new, standard));
        if pairs.is_empty() {
            break;
        }
        pairs.into_iter().for_each(|moved| matching.pair(moved));
    }
    torn
}

/// What is compared of one instance.
struct Profile<'a> {
    address: &'a Address,
    arguments: BTreeMap<&'a str, u64>,
    gates: Vec<u64>,
    wiring: &'a Wiring,
    /// Whether its release has no other resource of its type.
    is_sole: bool,
}

impl<'a> Profile<'a> {
    fn new(
        (address, instance): (&'a Address, &'a Instance),
        call: &Address,
        release: &'a Interface,
        digests: &mut Digests,
    ) -> Self {
        let members = instance.arguments.members().into_iter().flatten();
        let set = members.filter(|(_, value)| !value.is_empty());
        let (_, inside) = address.split_at(call.0.len());
        Self {
            address,
            arguments: set.map(|(name, it)| (&**name, digests.of(it))).collect(),
            gates: digests.of_all(&instance.gates),
            wiring: release.wiring_of(&inside.block()),
            is_sole: release.has_one_block_of(address.resource_type()),
        }
    }

    /// Whether each is the only one of its type, and inputs feed all that differs.
    fn may_be_made_equal_to(&self, new: &Profile) -> bool {
        let is_fed = |it: &Profile, name: &str| it.wiring.iter().any(|(fed, _)| fed == name);
        let may_agree = |(name, digest): (&&str, &u64)| {
            new.arguments.get(name) == Some(digest) || is_fed(self, name) && is_fed(new, name)
        };
        self.is_sole && new.is_sole && self.arguments.iter().all(may_agree)
    }

    /// `None` if nothing shows that the two are one object. `steady` has the blocks whose keys still hold.
    fn evidence(
        &self,
        new: &Profile,
        steady: &BTreeSet<String>,
        standard: Standard,
    ) -> Option<(Moved, Evidence)> {
        let has_unknown_keys = [self, new].map(|it| *it.address.key() == Key::Unknown);
        let has_other_keys = has_unknown_keys.contains(&true)
            && (has_unknown_keys.contains(&false) || self.gates != new.gates);
        if has_other_keys || self.address.resource_type() != new.address.resource_type() {
            return None;
        }
        let shared: Vec<_> = self.wiring.intersection(new.wiring).collect();
        let (mut equal, mut fed_alike, mut unlike) = (0, 0, 0);
        for (name, digest) in &self.arguments {
            match new.arguments.get(name) {
                Some(other) if other == digest => equal += 1,
                _ if shared.iter().any(|(argument, _)| argument == *name) => fed_alike += 1,
                Some(_) => unlike += 1,
                None => {}
            }
        }
        // The instances of one block are all fed alike, so that shows nothing about another key.
        let block = self.address.block();
        if fed_alike + unlike > 0 && block == new.address.block() && steady.contains(&block) {
            return None;
        }
        let has_the_same_reader = shared.iter().any(|(argument, _)| argument.is_empty());
        let got_for_each = block == new.address.block()
            && matches!(
                (self.address.key(), new.address.key()),
                (Key::Index(_), Key::Name(_))
            );
        let agreeing = equal + fed_alike + isize::from(has_the_same_reader || got_for_each);
        let is_supposed = standard == Standard::Supposed && self.may_be_made_equal_to(new);
        if unlike >= agreeing && !self.arguments.is_empty() && !is_supposed {
            return None;
        }
        let moved = Moved {
            from: self.address.clone(),
            to: new.address.clone(),
        };
        let evidence = Evidence::new(&moved, equal - fed_alike - unlike, shared.len());
        Some((moved, evidence))
    }
}

fn candidates(
    matching: &Matching,
    old: &Interface,
    new: &Interface,
    standard: Standard,
) -> Vec<(Moved, Evidence)> {
    let mut found = Vec::new();
    let (mut old_digests, mut new_digests) = (matching.old_digests(), Digests::default());
    let paired = BTreeSet::from_iter(matching.paired.iter().map(|it| &it.to));
    let keeps_its_name = |it: &&Address| matches!(it.key(), Key::Name(_)) && !paired.contains(it);
    let steady = matching.kept.keys().filter(keeps_its_name);
    let steady = steady.map(Address::block).collect();
    for call in matching.after.calls.iter().map(|call| &call.address) {
        let is_inside = |(address, _): &(&Address, &Instance)| address.is_within(call);
        let gone = matching.gone.iter().map(|(address, it)| (address, *it));
        let gone: Vec<Profile> = (gone.filter(is_inside))
            .map(|it| Profile::new(it, call, old, &mut old_digests))
            .collect();
        if gone.is_empty() {
            continue;
        }
        for instance in matching.new_instances().filter(is_inside) {
            let profile = Profile::new(instance, call, new, &mut new_digests);
            found.extend(
                gone.iter()
                    .filter_map(|old| old.evidence(&profile, &steady, standard)),
            );
        }
    }
    found
}
