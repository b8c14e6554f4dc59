# `tfguard lock` writes this file. Commit it, and do not edit it by hand.

version = 1

module "note" {
  source  = "registry.example.test/acme/note/null"
  version = "1.0.0"
  hashes = [
    "sha256:e00acc1600ed8c677f20a1201583d623349c29ec038e8c9928a19792512fa468",
    "sha256:8cef3314c3ed226c8ab0fb7c9275e9441771e65f3d90279f898a44f5b8b7b78d",
  ]
}

# End of the module lock.
