//! A loaded model.

use crate::errors::{exception, warn};
use crate::threads;
use hmmc::{Error, Setting};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::{PyTraverseError, PyVisit};
use std::path::PathBuf;

#[pyclass(frozen, module = "hmmc._hmmc")]
pub struct Model {
    pub inner: hmmc::Model,
    observer: Option<Py<PyAny>>,
}

impl Model {
    pub fn new(inner: hmmc::Model) -> Self {
        Self {
            inner,
            observer: None,
        }
    }

    /// Compiles a model, and gives its warnings.
    pub fn made(
        py: Python,
        make: impl FnOnce() -> Result<hmmc::Model, Error> + Send,
    ) -> PyResult<Self> {
        let model = threads::run_whole(py, make)?;
        let warnings = model.warnings();
        warn(
            py,
            (!warnings.list.is_empty()).then(|| warnings.to_string()),
        )?;
        Ok(Self::new(model))
    }

    /// Runs a job on about this many positions.
    pub fn run<T: Send>(
        &self,
        py: Python,
        positions: usize,
        job: impl FnOnce(&hmmc::Model) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        let tables = self.inner.tables();
        let size = tables.edges.len() + tables.nodes.len() + 8 * tables.distributions.len();
        let work = positions.saturating_mul(size);
        threads::run(py, (&self.inner, self.observer.as_ref()), work, job)
    }
}

#[pymethods]
impl Model {
    #[new]
    fn from_bytes(py: Python, compiled: &[u8], gap: usize) -> PyResult<Self> {
        Self::made(py, || Ok(hmmc::Model::from_bytes(compiled)?.with_gap(gap)))
    }

    fn __getnewargs__(&self) -> (Vec<u8>, usize) {
        (self.inner.to_bytes(), self.inner.gap())
    }

    #[staticmethod]
    fn load(py: Python, path: PathBuf, values: Vec<(String, String)>) -> PyResult<Self> {
        Self::made(py, || hmmc::Model::load_with(path, &settings(values)))
    }

    #[staticmethod]
    fn parse(py: Python, source: &str, values: Vec<(String, String)>) -> PyResult<Self> {
        Self::made(py, || hmmc::Model::parse_with(source, &settings(values)))
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        threads::run_whole(py, || self.inner.save(path))
    }

    fn with_gap(&self, py: Python, length: usize) -> Self {
        Self {
            inner: self.inner.with_gap(length),
            observer: self.observer.as_ref().map(|it| it.clone_ref(py)),
        }
    }

    fn with_progress(&self, observer: Py<PyAny>) -> Self {
        Self {
            inner: self.inner.clone(),
            observer: Some(observer),
        }
    }

    fn __traverse__(&self, visit: PyVisit) -> Result<(), PyTraverseError> {
        visit.call(&self.observer)
    }

    #[getter]
    fn name(&self) -> &str {
        &self.inner.tables().name
    }

    #[getter]
    fn source(&self) -> &str {
        &self.inner.tables().source
    }

    #[getter]
    fn states(&self) -> Vec<&str> {
        self.inner
            .tables()
            .states
            .iter()
            .map(|it| &*it.name)
            .collect()
    }

    #[getter]
    fn labels(&self) -> &[String] {
        &self.inner.tables().labels
    }

    #[getter]
    fn symbols(&self) -> &[String] {
        let alphabet = &self.inner.tables().alphabet;
        if alphabet.is_absent() {
            &[]
        } else {
            &alphabet.symbols
        }
    }

    #[getter]
    fn columns(&self) -> Vec<&str> {
        self.inner.column_names()
    }

    fn find_columns(&self, header: Vec<String>, first_cells: Bound<PyAny>) -> PyResult<Vec<usize>> {
        // A column that cannot be listed holds no symbols.
        let cells = |index: usize| {
            first_cells
                .call1((index,))
                .and_then(|it| it.extract())
                .unwrap_or_default()
        };
        self.inner.find_columns(&header, cells).map_err(exception)
    }

    fn are_records(&self, texts: Vec<PyBackedStr>) -> bool {
        self.inner
            .are_records(&Vec::from_iter(texts.iter().map(|it| &**it)))
    }

    fn json(&self, py: Python) -> PyResult<String> {
        let document = threads::run_whole(py, || self.inner.export())?;
        Ok(serde_json::to_string(&document).map_err(std::io::Error::from)?)
    }
}

fn settings(values: Vec<(String, String)>) -> Vec<Setting> {
    values
        .into_iter()
        .map(|(name, value)| Setting { name, value })
        .collect()
}
