# Both hooks audit the whole repository, since a deleted file or a duplicate across files shows in no changed file.
- id: sudoku-audit
  name: sudoku-audit
  description: Audit the Sudoku files of the repository. The first run builds the command, which needs Rust.
  language: python
  entry: sudoku-audit check
  args: [.]
  pass_filenames: false
  always_run: true

- id: sudoku-audit-system
  name: sudoku-audit
  description: Audit the Sudoku files of the repository, with the sudoku-audit that is on the PATH.
  language: system
  entry: sudoku-audit check
  args: [.]
  pass_filenames: false
  always_run: true
