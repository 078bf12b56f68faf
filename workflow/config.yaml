# Settings for workflow/Snakefile. Paths count from the folder that Snakemake runs in.

model: examples/cpg_islands.hmm
# One job for each file. Tables serve as well as genomes.
genomes:
  - examples/data/hg38_chr16_210kb_softmasked.fa.gz

# The updates to make before decoding; 0 decodes with the model as it is. Bare families take one round more.
rounds: 2
# One annotation for all the genomes, or a list with one for each. Leave it out to train without.
labels: examples/data/hg38_chr16_210kb_softmasked.islands.bed
# More flags for the counting jobs, such as --as, --unnamed, --incomplete, --method or --gap.
train_flags: --as island
# Leave it out for the default prior.
# pseudocount: 1

format: bed
decode_flags: --only island

results: results
# The threads of one job.
threads: 1
# The command, if it is not on the PATH of every machine.
hmmc: hmmc
