- id: hmmc-fmt
  name: hmmc fmt
  description: Format .hmm models.
  entry: hmmc fmt
  language: rust
  files: \.hmm$
- id: hmmc-check
  name: hmmc check
  description: Check .hmm models and run their expect lines.
  entry: hmmc check
  language: rust
  files: \.hmm$
