//! The cures that move a provider or a module. The engine finds and judges them.

use anyhow::{Context, Result, ensure};

use super::Healer;
use super::cure::CureOutcome;
use super::searches::{announcement, cannot_tell, no_release};
use super::session::LiveLine;
use crate::analysis::diagnose::{Action, Diagnosis, FailureContext, Suspicion, UNIT_SOURCE};
use crate::commands::consent::Answer;
use crate::config::ProviderAddress;
use crate::engine::cure::{BrokenRoot, Conclusion, Reach, Search, Suspect};
use crate::engine::{Dependency, Move, Pin};
use crate::report::{console, heal as wording};
use crate::repository::{EarlierRelease, ModuleRequest, Project};
use crate::terraform::{Runner, ensure_fit_for_trials, validate};
use crate::version::Constraint;

/// A release that passes its trial may still fail the user's command, which leads to another search.
const MAX_SEARCHES: usize = 12;

/// One failure, with the root as the engine sees it.
pub(super) struct Case<'a> {
    pub broken: &'a BrokenRoot<'a>,
    /// The user's folder, which knows best what has run there.
    pub project: &'a Project,
    pub diagnosis: &'a Diagnosis,
    /// Why each search came to nothing.
    dead_ends: Vec<String>,
    /// Those for which a rewrite of the code is the last resort.
    rewritable: Vec<Suspect>,
}

/// One of a diagnosis's ways to a release.
enum Lead<'a> {
    Search(Box<Search<'a>>, Suspicion),
    Reselection(Box<Suspect>, Option<&'a Constraint>),
}

impl<'a> Case<'a> {
    pub fn new(broken: &'a BrokenRoot<'a>, project: &'a Project, diagnosis: &'a Diagnosis) -> Self {
        Self {
            broken,
            project,
            diagnosis,
            dead_ends: Vec::new(),
            rewritable: Vec::new(),
        }
    }
}

impl Healer<'_> {
    /// Says why if it cannot.
    pub(super) fn can_run_trials(&self, project: &Project) -> bool {
        let runner = Runner::for_command(self.binary, project, &self.goals[0]);
        if let Err(error) = ensure_fit_for_trials(&runner) {
            console::print_status(&error.to_string());
            return false;
        }
        true
    }

    /// No lead crosses a major before each has been followed within its own.
    pub(super) fn find_releases<'c>(
        &mut self,
        mut case: Case<'c>,
        trials: &'c [Action],
    ) -> Result<CureOutcome> {
        self.searches += 1;
        ensure!(
            self.searches <= MAX_SEARCHES,
            "gave up after {MAX_SEARCHES} searches for a release"
        );
        let _live_line = LiveLine::show();
        let mut leads: Vec<Lead> = Vec::new();
        let reach = if trials.len() > 1 {
            Reach::WithinMajor
        } else {
            Reach::AnyMajor
        };
        for action in trials {
            let mut lead = match self.lead_of(&mut case, action)? {
                Ok(lead) => lead,
                Err(CureOutcome::NothingFits) => continue,
                Err(outcome) => return Ok(outcome),
            };
            match self.follow(&mut case, &mut lead, reach)? {
                CureOutcome::NothingFits => leads.push(lead),
                outcome => return Ok(outcome),
            }
        }
        for lead in leads.iter_mut().filter(|_| reach == Reach::WithinMajor) {
            match self.follow(&mut case, lead, Reach::AnyMajor)? {
                CureOutcome::NothingFits => {}
                outcome => return Ok(outcome),
            }
        }
        for suspect in &case.rewritable {
            if let Some(cure) = case.broken.rewrite_for(suspect)? {
                return self.apply_cure(&case, &cure);
            }
        }
        case.dead_ends
            .iter()
            .for_each(|why| console::print_status(why));
        Ok(CureOutcome::NothingFits)
    }

    /// What ran when `heal` began is what ran before, whatever git says.
    fn provider_suspect(&self, case: &Case, address: &ProviderAddress) -> Result<Option<Suspect>> {
        let mut suspect = Suspect::of_provider(case.broken.root, address)?;
        if let Some(suspect) = &mut suspect {
            let original = self.original.locked(address).map(|locked| &locked.version);
            suspect.earlier = match original.filter(|it| **it != suspect.in_use.version) {
                Some(original) => Some(EarlierRelease::just_left(original.clone())),
                None => case.project.earlier_release(address),
            };
        }
        Ok(suspect)
    }

    /// Without a lead, the outcome tells what became of the action.
    fn lead_of<'c>(
        &mut self,
        case: &mut Case<'c>,
        action: &'c Action,
    ) -> Result<Result<Lead<'c>, CureOutcome>> {
        let root = case.broken.root;
        let (suspect, suspicion) = match action {
            Action::Trial {
                provider,
                suspicion: Suspicion::Mistake,
            } => {
                let why = format!(
                    "this is a mistake in the code: no release of {provider} in the catalog accepts it"
                );
                case.dead_ends.push(why);
                return Ok(Err(CureOutcome::NothingFits));
            }
            Action::Trial {
                provider,
                suspicion,
            } => (self.provider_suspect(case, provider)?, suspicion.clone()),
            Action::Reselect { provider, pin } => {
                let suspect = self.provider_suspect(case, provider)?;
                let lead = suspect.map(|suspect| Lead::Reselection(suspect.into(), pin.as_ref()));
                return Ok(lead.ok_or(CureOutcome::IsLeftToInit));
            }
            Action::Rewrite(provider) => {
                case.rewritable
                    .extend(self.provider_suspect(case, provider)?);
                return Ok(Err(CureOutcome::NothingFits));
            }
            Action::ModuleTrial(key) => {
                let request =
                    request_of(case.project, key).context("the module is not in the code")?;
                (Suspect::of_module(root, &request)?, Suspicion::Code)
            }
            _ => return Ok(Err(CureOutcome::NothingFits)),
        };
        let Some(mut suspect) = suspect else {
            case.dead_ends
                .push("there is no other release to try".into());
            return Ok(Err(CureOutcome::NothingFits));
        };
        suspect.follows_the_state = matches!(
            suspicion,
            Suspicion::NewerState | Suspicion::State | Suspicion::OlderState
        );
        if suspicion == Suspicion::NewerState {
            suspect.limit = suspect
                .limit
                .and(&Constraint::at_least(&suspect.in_use.version));
        }
        self.begin_search(case, suspect, suspicion)
    }

    fn begin_search<'c>(
        &mut self,
        case: &mut Case<'c>,
        suspect: Suspect,
        suspicion: Suspicion,
    ) -> Result<Result<Lead<'c>, CureOutcome>> {
        let diagnosis = case.diagnosis;
        let destroys = !diagnosis.destroyed.is_empty();
        let fails_in_its_plan = destroys || self.has_failed_in_a_plan && !diagnosis.is_quiet;
        let search = Search::new(case.broken, suspect, fails_in_its_plan)?;
        let suspect = &search.suspect;
        if !search.shows_the_failure() {
            if !destroys && self.has_a_stale_download(case.project, suspect) {
                console::print_status("a fresh copy accepts the code, so the download is stale");
                return Ok(Err(
                    self.apply(case.project, &refetch(&suspect.dependencies))?
                ));
            }
            if search.was_planned() && destroys {
                return Ok(Err(CureOutcome::NothingFits));
            }
            if diagnosis.is_quiet || suspect.recent().is_none() {
                case.dead_ends.push(cannot_tell(&search));
                return Ok(Err(CureOutcome::NothingFits));
            }
        }
        console::print_status(&announcement(case.project, suspect));
        if self.ask("Download and try them?")? == Answer::No {
            return Ok(Err(CureOutcome::NotApplied));
        }
        if search.shows_the_failure() && !diagnosis.is_quiet {
            case.rewritable.push(suspect.clone());
        }
        Ok(Ok(Lead::Search(search.into(), suspicion)))
    }

    /// A fresh copy of the module passes, and the user's own does not.
    fn has_a_stale_download(&self, project: &Project, suspect: &Suspect) -> bool {
        let keys: Vec<&String> = suspect
            .calls()
            .filter_map(|call| call.key.as_ref())
            .collect();
        if keys.is_empty() || !self.has_failed_in_a_plan {
            return !keys.is_empty();
        }
        let runner = Runner::for_command(self.binary, project, &self.goals[0]);
        let errors = validate(&runner).unwrap_or_default();
        let mut calls = errors
            .iter()
            .flat_map(|error| error.suspected_calls(project));
        calls.any(|suspect| keys.contains(&&suspect.call.key()))
    }

    fn follow(&mut self, case: &mut Case, lead: &mut Lead, reach: Reach) -> Result<CureOutcome> {
        let conclusion = match lead {
            Lead::Search(search, suspicion) => {
                let conclusion = search.find(reach, &self.session.known)?;
                if let Conclusion::Nothing(tried) = &conclusion
                    && reach == Reach::AnyMajor
                {
                    case.dead_ends
                        .extend(no_release(case, search, suspicion, tried)?);
                }
                conclusion
            }
            Lead::Reselection(suspect, pin) => {
                let Some(moved) = case.broken.reselection(suspect, *pin)? else {
                    return Ok(CureOutcome::IsLeftToInit);
                };
                let is_new_major =
                    moved.crosses_a_major() && suspect.recent() != Some(&moved.to.version);
                if reach == Reach::WithinMajor && is_new_major {
                    return Ok(CureOutcome::NothingFits);
                }
                match case.broken.judge_reselection(suspect, moved)? {
                    Some(conclusion) => conclusion,
                    None => return Ok(CureOutcome::IsLeftToInit),
                }
            }
        };
        self.act_on(case, conclusion)
    }

    fn act_on(&mut self, case: &mut Case, conclusion: Conclusion) -> Result<CureOutcome> {
        let why = match conclusion {
            Conclusion::Cure(cure) => {
                match self.pin_for_a_reusable_module(case, &cure.decision.moves) {
                    Some(why) => why,
                    None => return self.apply_cure(case, &cure),
                }
            }
            Conclusion::Blocked(obstacles) => {
                format!(
                    "heal will not apply the cure: {}",
                    wording::obstacles(&obstacles).join("; ")
                )
            }
            Conclusion::UsersOwn {
                instances,
                is_so_on_the_earlier_release,
            } => {
                if is_so_on_the_earlier_release || case.diagnosis.is_quiet {
                    console::print_status(&wording::own_changes(&instances));
                    self.users_own.extend(instances);
                    return Ok(CureOutcome::IsTheUsersOwn);
                }
                format!(
                    "no release on offer keeps {}",
                    wording::instances(&instances)
                )
            }
            Conclusion::FailedBefore(earlier) => {
                format!("the move is not the cause: the plan fails in the same way on {earlier}")
            }
            Conclusion::Nothing(_) => return Ok(CureOutcome::NothingFits),
        };
        if !case.dead_ends.contains(&why) {
            case.dead_ends.push(why);
        }
        Ok(CureOutcome::NothingFits)
    }

    fn pin_for_a_reusable_module(&self, case: &Case, moves: &[Move]) -> Option<String> {
        let moved = moves.first().filter(|moved| moved.provider().is_some())?;
        let Pin::Becomes(pin) = &moved.pin else {
            return None;
        };
        let is_root = FailureContext::new(case.project, &self.policy, self.last_goal()).is_root();
        let name = moved.dependency.name();
        (!is_root).then(|| {
            format!("a reusable module gets no upper bound; pin {name} to \"{pin}\" in the root modules that call it")
        })
    }
}

fn request_of<'p>(project: &'p Project, key: &str) -> Option<ModuleRequest<'p>> {
    let mut requests = project.module_requests().into_iter();
    requests.find(|request| request.call.map_or(UNIT_SOURCE.into(), |call| call.key()) == key)
}

/// Terraform keeps a download that its record says is allowed, and that record can be wrong.
pub(super) fn refetch<'d>(dependencies: impl IntoIterator<Item = &'d Dependency>) -> Vec<Action> {
    let mut actions = Vec::new();
    for dependency in dependencies {
        if let Dependency::Module(call) = dependency {
            actions.extend(call.key.clone().map(Action::Refetch));
        }
    }
    actions.push(Action::Init);
    actions
}
