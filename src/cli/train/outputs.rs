//! The files that `hmmc train` writes.

use crate::api::Fit;
use crate::cli::output::Output;
use crate::cli::picture::PictureFile;
use crate::cli::{Failure, terminal};
use crate::render;
use std::path::Path;

/// Opened before the work starts, so that a name that cannot be written costs no time.
pub struct Outputs {
    model: Output,
    pub counts: Option<Output>,
    prior: Option<Output>,
    plot: Option<PictureFile>,
}

impl Outputs {
    /// The paths are those of the model, the counts, the prior and the plot.
    pub fn create(all: [Option<&Path>; 4], inputs: &[&Path]) -> Result<Self, Failure> {
        let [model, counts, prior, plot] = all;
        let paths = Vec::from_iter(all.into_iter().flatten());
        Output::check_distinct(paths.iter().copied())?;
        if counts.is_some() && model.is_none() && paths.len() > 1 {
            return Err(Failure::Usage(
                "--write-counts without -o saves counts alone; add -o to train as well".into(),
            ));
        }
        let output = |path| Output::create(path, inputs.iter().copied());
        let optional = |path: Option<_>| path.map(|path| output(Some(path))).transpose();
        Ok(Self {
            model: output(model)?,
            counts: optional(counts)?,
            prior: optional(prior)?,
            plot: (plot.map(|path| PictureFile::create(Some(path), inputs.iter().copied())))
                .transpose()?,
        })
    }

    pub fn finish(self, fit: &Fit) -> Result<(), Failure> {
        fit.notes.iter().for_each(terminal::note);
        let tables = fit.model.tables();
        self.model.finish_with(&tables.source)?;
        if let Some(file) = self.prior {
            file.finish_with(fit.prior_file())?;
        }
        if let Some(file) = self.plot {
            file.write(&render::learning_curves(
                &tables.name,
                &fit.ln_p_curves(),
                fit.best,
            ))?;
        }
        Ok(())
    }
}
