#![no_main]

hmmc_fuzz::fuzz!(ANNOTATION);
