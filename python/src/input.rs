//! Python's objects as records. The common kinds are borrowed here, and `hmmc._convert` turns every
//! other kind into one of those.

use crate::errors::{exception, warn};
use crate::model::Model;
use crate::record::Record;
use hmmc::tables::CodesRef;
use hmmc::{Cells, Data, Error, Evidence, NoPath, Numbers, Token};
use numpy::{
    Element, PyArrayDescrMethods, PyArrayDyn, PyArrayMethods, PyUntypedArray, PyUntypedArrayMethods,
};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyBytes, PyFloat, PyInt, PyList, PyString, PyTuple};

type Object<'py> = Bound<'py, PyAny>;

/// Some records, and the lengths that cut the only one into several.
pub type Records<'py> = (Vec<Object<'py>>, Option<Vec<usize>>);

/// The objects that one record borrows from.
pub enum Held<'py> {
    /// Text, an array or a [`Record`].
    Whole(Object<'py>),
    Columns(Vec<Column<'py>>),
    Likelihoods(Object<'py>),
}

pub enum Column<'py> {
    Array(Object<'py>),
    /// The numbers of a column of a frame.
    Series(Object<'py>),
    /// A copy, since another thread may change the list.
    Tokens(Bound<'py, PyTuple>),
}

/// The records of a call, after they are checked.
pub struct Input<'a> {
    pub model: &'a hmmc::Model,
    pub records: Vec<Evidence<'a>>,
    /// Those that were read from a file.
    read: &'a [Option<&'a Record>],
}

/// Runs a job on some records, or on those that one holds end to end with these `lengths`. `passes`
/// tells how much more work the job is than scoring.
pub fn with_records<T: Send>(
    model: &Bound<Model>,
    (records, lengths): Records,
    passes: usize,
    job: impl FnOnce(Input) -> Result<T, Error> + Send,
) -> PyResult<T> {
    let held = hold_all(&records, model, false)?;
    let data = data_of(&held, model.get())?;
    let read = Vec::from_iter(held.iter().map(Held::record).filter(|_| lengths.is_none()));
    let size: usize = data.iter().map(|it| it.size() + 1).sum();
    let (positions, read) = (size.saturating_mul(passes), &read);
    let (result, warnings) = model.get().run(model.py(), positions, |model| {
        let (observed, warnings) = model.observe(&data)?;
        let records = match (&observed[..], lengths) {
            ([whole], Some(lengths)) => whole.split(&lengths)?,
            _ => observed.iter().map(|it| it.evidence()).collect(),
        };
        let result = job(Input {
            model,
            records,
            read,
        });
        Ok((result, warnings))
    })?;
    warn(model.py(), warnings)?;
    result.map_err(exception)
}

pub fn hold_all<'py>(
    objects: &[Object<'py>],
    model: &Bound<'py, Model>,
    are_labels: bool,
) -> PyResult<Vec<Held<'py>>> {
    let hold = |object| Held::new(object, model, are_labels);
    objects.iter().map(hold).collect()
}

pub fn data_of<'a>(held: &'a [Held], model: &Model) -> PyResult<Vec<Data<'a>>> {
    held.iter().map(|it| it.data(&model.inner)).collect()
}

impl<'a> Input<'a> {
    pub fn read(&self, index: usize) -> Option<&'a Record> {
        self.read.get(index).copied().flatten()
    }

    /// The result of each record, or the error of the first one that has no path.
    pub fn all<T>(&self, outcomes: Vec<Result<T, NoPath>>) -> Result<Vec<T>, Error> {
        let explain = |index: usize, cause| match self.read(index) {
            Some(record) => self.model.no_path_in(&record.inner, cause),
            None => {
                let number = (index + 1).to_string();
                let place = (self.records.len() > 1).then_some((&*number, 0));
                self.model.no_path(self.records[index], place, cause)
            }
        };
        let check = |(index, it): (_, Result<T, _>)| it.map_err(|cause| explain(index, cause));
        outcomes.into_iter().enumerate().map(check).collect()
    }
}

impl<'py> Held<'py> {
    fn new(object: &Object<'py>, model: &Bound<'py, Model>, are_labels: bool) -> PyResult<Self> {
        static CONVERT: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        let is_whole = object.is_instance_of::<PyString>()
            || object.is_instance_of::<PyBytes>()
            || object.is_instance_of::<Record>()
            || numbers(object).is_some();
        if is_whole {
            return Ok(Self::Whole(object.clone()));
        }
        let tokens = object.cast_exact::<PyList>().ok().map(|it| it.to_tuple());
        if let Some(tokens) = tokens.filter(|all| all.iter_borrowed().all(|it| token(it).is_ok())) {
            return Ok(Self::Columns(vec![Column::Tokens(tokens)]));
        }
        let convert = CONVERT.import(object.py(), "hmmc._convert", "convert")?;
        let parts = convert.call1((object, (!are_labels).then_some(model)))?;
        let mut columns = Vec::new();
        for (kind, value) in parts.extract::<Vec<(Bound<PyString>, Object)>>()? {
            columns.push(match kind.to_str()? {
                "whole" => return Ok(Self::Whole(value)),
                "likelihoods" => return Ok(Self::Likelihoods(value)),
                "array" => Column::Array(value),
                "series" => Column::Series(value),
                _ => Column::Tokens(value.cast_into()?),
            });
        }
        Ok(Self::Columns(columns))
    }

    fn record(&self) -> Option<&Record> {
        let Self::Whole(object) = self else {
            return None;
        };
        object.cast::<Record>().ok().map(Bound::get)
    }

    fn data(&self, model: &hmmc::Model) -> PyResult<Data<'_>> {
        if let Some(record) = self.record() {
            model
                .check_read_by(&record.model, &record.inner)
                .map_err(exception)?;
            return Ok(Data::Ready((&*record.inner).into()));
        }
        Ok(match self {
            Self::Whole(object) => match (object.cast::<PyString>(), object.cast::<PyBytes>()) {
                (Ok(text), _) => Data::Text(text.to_str()?.as_bytes()),
                (_, Ok(bytes)) => Data::Text(bytes.as_bytes()),
                _ => converted(object).map(|(numbers, width)| Data::Rows { numbers, width })?,
            },
            Self::Columns(columns) => {
                Data::Columns(columns.iter().map(Column::cells).collect::<PyResult<_>>()?)
            }
            Self::Likelihoods(array) => match converted(array)? {
                (Numbers::F64(ln_p), states @ 1..) => {
                    Data::Ready(hmmc::runtime::Values::Likelihoods { ln_p, states }.into())
                }
                _ => {
                    return Err(PyTypeError::new_err(
                        "likelihoods must be a matrix of float64",
                    ));
                }
            },
        })
    }
}

impl Column<'_> {
    fn cells(&self) -> PyResult<Cells<'_>> {
        Ok(match self {
            Self::Array(array) => Cells::Array(converted(array)?.0),
            Self::Series(array) => Cells::Column(converted(array)?.0),
            Self::Tokens(tokens) => {
                Cells::Tokens(tokens.iter_borrowed().map(token).collect::<PyResult<_>>()?)
            }
        })
    }
}

fn token<'a>(object: Borrowed<'a, '_, PyAny>) -> PyResult<Token<'a>> {
    if object.is_instance_of::<PyString>() {
        object.extract().map(Token::Word)
    } else if let Ok(flag) = object.cast::<PyBool>() {
        Ok(Token::Flag(flag.is_true()))
    } else if object.is_instance_of::<PyInt>() || object.is_instance_of::<PyFloat>() {
        object.extract().map(Token::Number)
    } else if object.is_none() {
        Ok(Token::MISSING)
    } else {
        let kind = object.get_type().name()?;
        Err(PyTypeError::new_err(format!(
            "a value must be text, a number or None, and not {kind}"
        )))
    }
}

fn converted<'a>(array: &'a Object) -> PyResult<(Numbers<'a>, usize)> {
    numbers(array).ok_or_else(|| PyTypeError::new_err("the array is not a plain array of numbers"))
}

/// The numbers of an array and the width of its rows, if the library can read them where they are.
fn numbers<'a>(object: &'a Object) -> Option<(Numbers<'a>, usize)> {
    // A subclass may have a mask.
    let array = object.cast_exact::<PyUntypedArray>().ok()?;
    let (&[_] | &[_, _], true) = (array.shape(), array.is_c_contiguous()) else {
        return None;
    };
    let dtype = array.dtype();
    let numbers = match (dtype.kind(), dtype.itemsize()) {
        (b'u', 1) => Numbers::Unsigned(CodesRef::U8(slice(object)?)),
        (b'u', 2) => Numbers::Unsigned(CodesRef::U16(slice(object)?)),
        (b'u', 4) => Numbers::Unsigned(CodesRef::U32(slice(object)?)),
        (b'i', 4) => Numbers::I32(slice(object)?),
        (b'i', 8) => Numbers::I64(slice(object)?),
        (b'f', 4) => Numbers::F32(slice(object)?),
        (b'f', 8) => Numbers::F64(slice(object)?),
        (b'b', 1) => Numbers::Flags(flags(object)?),
        _ => return None,
    };
    Some((numbers, array.shape().get(1).copied().unwrap_or(1)))
}

fn slice<'a, T: Element>(object: &'a Object) -> Option<&'a [T]> {
    let array = object.cast::<PyArrayDyn<T>>().ok()?;
    // SAFETY: nothing here writes to a caller's array, and the reference keeps its memory alive. As
    // with NumPy's own functions, other threads must leave the array alone during the call. The
    // checked borrow would take quadratic time for many views of one array.
    unsafe { array.as_slice() }.ok()
}

/// The bytes of an array of flags. NumPy allows any byte there, and Rust's `bool` does not.
fn flags<'a>(object: &'a Object) -> Option<&'a [u8]> {
    let array = object.cast::<PyArrayDyn<bool>>().ok()?;
    // SAFETY: as in `slice`. The caller has checked that the array is contiguous.
    (!array.is_empty())
        .then(|| unsafe { std::slice::from_raw_parts(array.data().cast(), array.len()) })
        .or(Some(&[]))
}
