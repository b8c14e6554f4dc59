"""Generated input for the benchmark."""

import json
from pathlib import Path

PET = 'resource "random_pet" "this" {}\n'

VARIABLE = """variable "setting_{n}" {{
  description = "Setting {n} of the service, which its owners may change."
  type        = map(string)
  default     = {{}}
}}

"""

RESOURCES = """resource "aws_security_group" "service_{n}" {{
  name   = "${{local.name}}-{n}"
  vpc_id = data.aws_vpc.main.id
  tags   = merge(var.setting_{n}, {{ Name = local.name }})

  dynamic "ingress" {{
    for_each = {{ for key, port in var.setting_{n} : key => tonumber(port) if port != "" }}
    content {{
      from_port   = ingress.value
      to_port     = ingress.value
      protocol    = "tcp"
      cidr_blocks = ["10.0.0.0/8"]
    }}
  }}
}}

# The role that the service runs as.
resource "aws_iam_role" "service_{n}" {{
  name               = "${{local.name}}-{n}"
  assume_role_policy = <<-JSON
    {{ "Statement": [{{ "Effect": "Allow", "Principal": {{ "Service": "ecs.amazonaws.com" }} }}] }}
  JSON
}}

"""

HEAD = """locals {
  name = random_pet.this.id
}

data "aws_vpc" "main" {}

"""

OUTPUT = 'output "role_{n}" {{\n  value = aws_iam_role.service_{n}.arn\n}}\n\n'


def requiring(versions: dict[str, str]) -> str:
    entries = "".join(
        f'    {name} = {{ source = "hashicorp/{name}", version = "{version}" }}\n'
        for name, version in versions.items()
    )
    return f"terraform {{\n  required_providers {{\n{entries}  }}\n}}\n"


def write(folder: Path, files: dict[str, str]) -> Path:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def repository(folder: Path, modules: int) -> Path:
    """Two roots for each reusable module. Two in five folders leave a provider unconstrained."""
    for index in range(modules):
        is_root = index % 3 != 0
        bound = "~>" if is_root else ">="
        versions = {"aws": f"{bound} 5.40"} | ({} if index % 5 < 2 else {"random": f"{bound} 3.6"})
        files = {
            "versions.tf": requiring(versions),
            "variables.tf": "".join(VARIABLE.format(n=n) for n in range(12)),
            "main.tf": PET + HEAD + "".join(RESOURCES.format(n=n) for n in range(8)),
            "outputs.tf": "".join(OUTPUT.format(n=n) for n in range(8)),
        }
        if is_root:
            callees = {index - index % 3, 0}
            calls = (f'module "m{n}" {{\n  source = "../../modules/m{n}"\n}}\n' for n in callees)
            files["root.tf"] = 'provider "aws" {}\n' + "".join(calls)
        write(folder / ("stacks" if is_root else "modules") / f"m{index}", files)
    return folder


def extreme_files() -> dict[str, str]:
    def local(value: str) -> str:
        return f"locals {{\na = {value}\n}}\n{PET}"

    keys = "".join(f'k{n} = "var.a{n}"\n' for n in range(50_000))
    return {
        "a list of 10 MB": local("[" + '"a.b",1,' * 1_250_000 + "]"),
        "10 MB of resources": "".join(f'resource "aws_eip" "r{n}" {{}}\n' for n in range(330_000)),
        "10 MB of references": local("[" + "module.a.b," * 900_000 + "]"),
        "50,000 findings": local("[" + "list(),\n" * 50_000 + "]"),
        "100,000 levels of brackets": local("[" * 100_000 + "]" * 100_000),
        "an object of 50,000 keys": local("{\n" + keys + "}"),
        "a module that calls itself": 'module "a" {\n  source = "./"\n}\n' + PET,
    }


def template_failure(folder: Path, resources: int) -> Path:
    """A state of template data sources, and the log of the init that they fail."""
    provider = "registry.terraform.io/hashicorp/template"
    resource = {
        "mode": "data",
        "type": "template_file",
        "provider": f'provider["{provider}"]',
        "instances": [{"schema_version": 0, "attributes": {"rendered": "text " * 60}}],
    }
    state = {"version": 4, "resources": [resource | {"name": f"t{n}"} for n in range(resources)]}
    log = (
        f"Error: Incompatible provider version\n\nProvider {provider} v2.2.0 does not have "
        "a package available for your current platform, darwin_arm64.\n"
    )
    return write(folder, {"main.tf": PET, "terraform.tfstate": json.dumps(state), "init.log": log})
