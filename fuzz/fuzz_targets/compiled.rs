#![no_main]

hmmc_fuzz::fuzz!(COMPILED);
