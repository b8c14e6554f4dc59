# builtin:strict. Whatever lets a version move unseen, or cannot run, is an error.
version = 1

rule "archived-provider" { level = "error" }
rule "conflicting-constraints" { level = "error" }
rule "incompatible-major" { level = "error" }
rule "legacy-collection-call" { level = "error" }
rule "legacy-provider-version" { level = "error" }
rule "lock-mismatch" { level = "error" }
rule "missing-lock-file" { level = "error" }
rule "missing-source" { level = "error" }
rule "module-boundary" { level = "error" }
rule "moved-provider" { level = "error" }
rule "quoted-type" { level = "error" }
rule "unbounded-provider" { level = "error" }
rule "undeclared-provider" { level = "error" }
rule "unpinned-module" { level = "error" }
rule "unpinned-terraform" { level = "error" }
