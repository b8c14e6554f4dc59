//! Both cures of a state, on each real backend and with both tools.

use std::os::unix::fs::PermissionsExt;

use super::servers::{PASSWORD, Server};
use super::{BOTH_TOOLS, SECRET, WITH_SECRET};
use crate::sandbox::projects::{PET, requiring};
use crate::sandbox::{Sandbox, Tool};

const HEAL_STAGE: &str = "heal --yes -- init -reconfigure -backend-config=stage.tfbackend";

/// One folder serves two environments, and was last set up for production.
struct Team {
    sandbox: Sandbox,
    server: Server,
    workspace: &'static str,
}

impl Team {
    fn new(tool: Tool, server: Server) -> Self {
        let sandbox = Sandbox::with(tool);
        server.attach(&sandbox);
        let workspace = if server.has_workspaces() {
            "blue"
        } else {
            "default"
        };
        Self {
            sandbox,
            server,
            workspace,
        }
    }

    fn apply_everywhere(&self) {
        let sandbox = &self.sandbox;
        sandbox.switch_to("stage");
        sandbox.terraform("apply -auto-approve").passes();
        if self.server.has_workspaces() {
            sandbox.terraform("workspace new blue").passes();
            sandbox.terraform("apply -auto-approve").passes();
            sandbox.terraform("workspace select default").passes();
        }
        sandbox.switch_to("prod");
        sandbox.terraform("apply -auto-approve").passes();
    }

    fn in_workspace(&self, command: &str) -> crate::sandbox::Run {
        let workspace = self.workspace;
        self.sandbox
            .shell(&format!("TF_WORKSPACE={workspace} {command}"))
    }

    fn named_state(&self) -> String {
        self.sandbox.remote_state("stage", self.workspace)
    }

    fn other_states(&self) -> Vec<String> {
        let mut states = vec![self.sandbox.remote_state("prod", "default")];
        if self.server.has_workspaces() {
            states.push(self.sandbox.remote_state("stage", "default"));
        }
        states
    }

    /// Heals stage. `trace` is what its state must lose, and get back from the backup.
    fn heals_and_restores(&self, trace: &str) {
        let others = self.other_states();
        let heal = self
            .in_workspace(&format!("tfguard {HEAL_STAGE}"))
            .passes()
            .says(&format!("this changes workspace {}", self.workspace))
            .says(&self.server.name_of_stage())
            .never_prints(PASSWORD)
            .never_prints(SECRET);
        let healed = self.named_state();
        assert!(!healed.contains(trace) && healed.contains(SECRET));
        let plan = format!("{} plan -detailed-exitcode", self.sandbox.tool.name());
        self.in_workspace(&plan).passes();

        let backup = heal.backup();
        let holders = self.sandbox.files_holding(SECRET);
        assert_eq!(holders, [backup.strip_prefix(&self.sandbox.root).unwrap()]);
        assert!(holders[0].starts_with("home/.local/state/tfguard/backups"));
        let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o777;
        assert_eq!(mode(&backup), 0o600);
        assert_eq!(mode(backup.parent().unwrap()), 0o700);

        let restore = format!("cd / && {}", heal.restore_command());
        self.sandbox.shell(&restore).passes();
        assert!(self.named_state().contains(trace));
        assert_eq!(self.other_states(), others);
    }
}

fn forgets_data_sources(start: fn() -> Server) {
    for tool in BOTH_TOOLS {
        let team = Team::new(tool, start());
        team.sandbox.write_template_user();
        team.apply_everywhere();
        team.sandbox.lose_template();
        team.heals_and_restores("template_file");
    }
}

fn replaces_a_provider(start: fn() -> Server) {
    for tool in BOTH_TOOLS {
        let team = Team::new(tool, start());
        let sandbox = &team.sandbox;
        sandbox
            .offer("oldcorp/random", "3.7.2", ("random", "3.7.2"))
            .write("main.tf", [PET, WITH_SECRET].concat())
            .write("versions.tf", requiring(&[("oldcorp/random", "~> 3.7")]));
        team.apply_everywhere();
        sandbox
            .replace("versions.tf", "oldcorp", "hashicorp")
            .remove(".terraform/providers")
            .remove(".terraform.lock.hcl")
            .withdraw("oldcorp/random", "");
        team.heals_and_restores("oldcorp");
    }
}

#[test]
fn data_sources_are_forgotten_on_http() {
    forgets_data_sources(Server::http);
}

#[test]
fn data_sources_are_forgotten_on_s3() {
    forgets_data_sources(Server::s3);
}

#[test]
fn data_sources_are_forgotten_on_pg() {
    forgets_data_sources(Server::pg);
}

#[test]
fn a_provider_is_replaced_on_http() {
    replaces_a_provider(Server::http);
}

#[test]
fn a_provider_is_replaced_on_s3() {
    replaces_a_provider(Server::s3);
}

#[test]
fn a_provider_is_replaced_on_pg() {
    replaces_a_provider(Server::pg);
}

fn team_that_lost_template(tool: Tool) -> Team {
    let team = Team::new(tool, Server::http());
    team.sandbox.write_template_user();
    team.apply_everywhere();
    team.sandbox.lose_template();
    team
}

#[test]
fn the_restore_command_refuses_another_state_and_one_that_has_moved_on() {
    for tool in BOTH_TOOLS {
        let team = team_that_lost_template(tool);
        let sandbox = &team.sandbox;
        let restore = sandbox.tfguard(HEAL_STAGE).passes().restore_command();
        sandbox.write("new.tf", "resource \"terraform_data\" \"new\" {}\n");
        sandbox.terraform("apply -auto-approve").passes();
        let states = (team.named_state(), team.other_states());
        sandbox.shell(&restore).fails();
        sandbox.terraform("init -reconfigure -backend-config=prod.tfbackend");
        sandbox.shell(&restore).fails().prints("lineage");
        assert_eq!((team.named_state(), team.other_states()), states);
    }
}

#[test]
fn nothing_changes_when_the_command_and_the_folder_disagree() {
    let team = team_that_lost_template(Tool::Terraform1_15);
    let states = (team.named_state(), team.other_states());
    // Terraform 1.15 fails on the code's providers before it looks at the backend.
    let sandbox = team.sandbox.write("motd.tf", super::TEMPLATE);
    let files = sandbox.files();
    let heal = sandbox.tfguard("heal --yes -- init -backend-config=stage.tfbackend");
    insta::assert_snapshot!(sandbox.messages(&heal.fails()));
    assert_eq!(sandbox.files(), files);
    assert_eq!((team.named_state(), team.other_states()), states);
}

#[test]
fn the_advice_to_paste_reaches_the_named_state_too() {
    let team = team_that_lost_template(Tool::Terraform1_15);
    let others = team.other_states();
    let sandbox = team.sandbox.write("motd.tf", super::TEMPLATE);
    let init = sandbox.tfguard("init -reconfigure -backend-config=stage.tfbackend");
    let own = init.fails().own();
    sandbox.remove("motd.tf");
    let commands = own.lines().filter_map(|line| line.strip_prefix("  run: "));
    let by_hand = commands.filter(|command| command.starts_with("terraform"));
    let runs: Vec<_> = by_hand.map(|command| sandbox.shell(command)).collect();
    assert!(runs.last().unwrap().status.success(), "{own}");
    assert!(!team.named_state().contains("template_file"));
    assert_eq!(team.other_states(), others);
}
