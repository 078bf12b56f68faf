#![no_main]

hmmc_fuzz::fuzz!(SOURCE);
