# A change to one module or policy can raise a finding in another, so both hooks look at the whole repository.
- id: tfguard-check
  name: tfguard check
  description: Check provider pins and the team's policy.
  entry: tfguard check
  language: python
  files: &files '\.(tf|tofu)(\.json)?$|\.hcl$'
  pass_filenames: false

- id: tfguard-fix
  name: tfguard fix
  description: Write missing pins and other safe fixes.
  entry: tfguard fix
  language: python
  files: *files
  pass_filenames: false
