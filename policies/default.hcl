# The policy under every other. It denies and limits nothing.
version   = 1
mode      = "fix"
pin_style = "minor"

rule "unpinned-provider" { level = "error" }
rule "denied-provider" { level = "error" }
rule "outside-allowed-versions" { level = "error" }
rule "denied-module" { level = "error" }
rule "missing-module-lock" { level = "error" }
rule "stale-module-lock" { level = "error" }
rule "outside-allowed-modules" { level = "error" }
rule "outside-allowed-terraform" { level = "error" }

# In fix mode this one never stops a run: Terraform reports the file itself.
rule "unreadable-file" { level = "error" }

rule "archived-provider" { level = "warning" }
rule "broken-call" { level = "warning" }
rule "conflicting-constraints" { level = "warning" }
rule "conflicting-terraform" { level = "warning" }
rule "incompatible-major" { level = "warning" }
rule "invalid-lock" { level = "warning" }
rule "legacy-collection-call" { level = "warning" }
rule "legacy-provider-version" { level = "warning" }
rule "lock-mismatch" { level = "warning" }
rule "missing-source" { level = "warning" }
rule "module-boundary" { level = "warning" }
rule "moved-provider" { level = "warning" }
rule "outgrown-provider" { level = "warning" }
rule "outgrown-terraform" { level = "warning" }
rule "quoted-reference" { level = "warning" }
rule "quoted-type" { level = "warning" }
rule "removed-feature" { level = "warning" }
rule "unbounded-module" { level = "warning" }
rule "unbounded-provider" { level = "warning" }
rule "undeclared-provider" { level = "warning" }
rule "unpinned-module" { level = "warning" }
rule "unused-provider" { level = "warning" }
rule "unused-waiver" { level = "warning" }

rule "missing-lock-file" { level = "off" }
rule "unpinned-terraform" { level = "off" }
