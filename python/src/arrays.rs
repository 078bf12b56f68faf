//! Results and models as NumPy arrays. An array takes over the memory of its vector.

use crate::model::Model;
use crate::threads;
use hmmc::Evidence;
use hmmc::import::json::{Array, Arrays, EmissionArrays};
use hmmc::runtime::Values;
use hmmc::tables::Codes;
use numpy::ndarray::{Array2, ArrayD};
use numpy::{IntoPyArray, PyArray2, PyReadonlyArrayDyn, PyUntypedArrayMethods};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

/// A record in the form in which it can be given back: one column, or a row for each position.
pub enum Observations {
    Symbols(Codes),
    Rows(Vec<f64>, usize),
}

impl Observations {
    pub fn new(model: &hmmc::Model, record: Evidence) -> Self {
        let tables = model.tables();
        let Values::Tracks(rows) = record.values else {
            let mut symbols = Codes::zeros(tables.alphabet.code_count(), 0);
            symbols.append(record.symbols);
            return Self::Symbols(symbols);
        };
        let width = model.column_names().len();
        let (format, missing) = (model.row_format(), tables.alphabet.any());
        let mut values = Vec::with_capacity(record.len() * width);
        for row in 0..record.len() {
            let symbol = (width > tables.tracks.len()).then(|| record.symbols.get(row));
            let known = |code: u32| {
                if code < missing {
                    code.into()
                } else {
                    f64::NAN
                }
            };
            values.extend(symbol.map(known));
            values.extend((0..tables.tracks.len()).map(|track| format.value(rows, row, track)));
        }
        Self::Rows(values, width)
    }
}

impl<'py> IntoPyObject<'py> for Observations {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        Ok(match self {
            Self::Symbols(Codes::U8(codes)) => codes.into_pyarray(py).into_any(),
            Self::Symbols(Codes::U16(codes)) => codes.into_pyarray(py).into_any(),
            Self::Symbols(Codes::U32(codes)) => codes.into_pyarray(py).into_any(),
            Self::Rows(values, 1) => values.into_pyarray(py).into_any(),
            Self::Rows(values, width) => matrix(py, values, width).into_any(),
        })
    }
}

pub fn matrix(py: Python, values: Vec<f64>, width: usize) -> Bound<PyArray2<f64>> {
    let matrix = Array2::from_shape_vec((values.len() / width, width), values);
    matrix.expect("the rows are whole").into_pyarray(py)
}

#[pyfunction]
pub fn from_arrays(
    py: Python,
    name: String,
    names: (Option<Vec<String>>, Option<Vec<String>>),
    chain: (PyReadonlyArrayDyn<f64>, PyReadonlyArrayDyn<f64>),
    emitted: [Option<PyReadonlyArrayDyn<f64>>; 4],
) -> PyResult<Model> {
    let copy = |array: PyReadonlyArrayDyn<f64>| Array {
        shape: array.shape().to_vec(),
        values: array.as_array().iter().copied().collect(),
    };
    let emissions = match emitted.map(|array| array.map(copy)) {
        [Some(table), None, None, None] => EmissionArrays::Categorical(table),
        [None, Some(rates), None, None] => EmissionArrays::Poisson(rates),
        [None, None, Some(means), Some(covariances)] => {
            EmissionArrays::Normal { means, covariances }
        }
        _ => {
            return Err(PyTypeError::new_err(
                "give either emissions, or rates, or means and covariances",
            ));
        }
    };
    let ((states, columns), begin, transitions) = (names, copy(chain.0), copy(chain.1));
    let arrays = Arrays {
        name,
        states,
        columns,
        begin,
        transitions,
        emissions,
    };
    Model::made(py, || hmmc::Model::from_arrays(&arrays))
}

/// The arguments of `hmmc.from_arrays`.
#[pyfunction]
pub fn to_arrays<'py>(py: Python<'py>, model: &Model) -> PyResult<Bound<'py, PyDict>> {
    let arrays = threads::run_whole(py, || model.inner.to_arrays())?;
    let dict = PyDict::new(py);
    let (columns, emitted) = match arrays.emissions {
        EmissionArrays::Categorical(table) => ("symbols", vec![("emissions", table)]),
        EmissionArrays::Poisson(rates) => ("tracks", vec![("rates", rates)]),
        EmissionArrays::Normal { means, covariances } => (
            "tracks",
            vec![("means", means), ("covariances", covariances)],
        ),
    };
    let chain = [("begin", arrays.begin), ("transitions", arrays.transitions)];
    for (key, Array { shape, values }) in chain.into_iter().chain(emitted) {
        let array = ArrayD::from_shape_vec(shape, values).expect("the values fill the shape");
        dict.set_item(key, array.into_pyarray(py))?;
    }
    dict.set_item("states", arrays.states)?;
    dict.set_item(columns, arrays.columns)?;
    dict.set_item("name", arrays.name)?;
    Ok(dict)
}
