# The hooks run the `algalc` on PATH. They take the whole project, because an edit to one file can break, or
# raise the bounds of, every program that imports it, and because naming a file overrides `exclude`.
- id: algalc-check
  name: algalc check
  description: Report errors and lints in ALGAL programs, and hold them to their ceilings.
  entry: algalc check
  language: system
  files: (\.algal|\.dl|(^|/)algal\.toml)$
  pass_filenames: false
- id: algalc-fix
  name: algalc check --fix
  description: Apply the fixes that are certain, then check.
  entry: algalc check --fix
  language: system
  files: (\.algal|\.dl|(^|/)algal\.toml)$
  pass_filenames: false
- id: algalc-fmt
  name: algalc fmt
  description: Format ALGAL programs, apart from those that the project ignores or excludes.
  entry: algalc fmt
  language: system
  files: \.(algal|dl)$
  pass_filenames: false
