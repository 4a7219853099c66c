//! Building a firewall, and scanning one text or many.

use std::{num::NonZeroUsize, path::PathBuf};

use pyo3::{prelude::*, pybacked::PyBackedStr};
use serde_json::json;
use stanch::{Context, RuleFile, config::Config, parallel};

use crate::convert::{Text, exception, from_python, to_python, variant};
use crate::verdict::Verdict;

/// Between chunks of this many texts, a batch lets Ctrl-C through.
const TEXTS_PER_CHUNK: usize = 8192;

/// The available tools, the user's task, the trust and the system prompt.
#[derive(FromPyObject)]
pub struct Circumstances<'py>(Vec<String>, Bound<'py, PyAny>, PyBackedStr, Bound<'py, PyAny>);

/// Calls `scan` without the GIL, in the context that the arguments describe.
pub fn detached_in_context<R: Send>(
    py: Python<'_>,
    source: stanch::Source,
    circumstances: Option<&Circumstances>,
    scan: impl FnOnce(&Context) -> R + Send,
) -> PyResult<R> {
    let Some(Circumstances(available_tools, user_task, trust, system_prompt)) = circumstances
    else {
        return Ok(py.detach(|| scan(&source.into())));
    };
    let (user_task, system_prompt) = (&*Text::of(user_task)?, &*Text::of(system_prompt)?);
    let trust = variant("content_trust", trust)?;
    let context = Context { source, available_tools, user_task, system_prompt, trust };
    Ok(py.detach(|| scan(&context)))
}

#[pyclass(frozen, module = "stanch._native")]
pub struct Firewall(pub stanch::Firewall);

#[pymethods]
impl Firewall {
    #[new]
    fn new(settings: &Bound<'_, PyAny>) -> PyResult<Self> {
        stanch::Firewall::new(from_python(settings)?).map(Self).map_err(exception)
    }

    #[staticmethod]
    fn default_settings(py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
        to_python(py, &stanch::Settings::default())
    }

    fn settings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, self.0.settings())
    }

    fn rule_count(&self) -> usize {
        self.0.rules().len()
    }

    fn scan(
        &self,
        py: Python<'_>,
        text: &Bound<'_, PyAny>,
        source: &str,
        circumstances: Option<Circumstances>,
    ) -> PyResult<Verdict> {
        let (text, source) = (Text::of(text)?, variant("source", source)?);
        let scan = |context: &Context| self.0.scan(&text, context);
        detached_in_context(py, source, circumstances.as_ref(), scan)?
            .map(Verdict)
            .map_err(exception)
    }

    fn redact(&self, py: Python<'_>, text: &Bound<'_, PyAny>, source: &str) -> PyResult<String> {
        let (text, source) = (Text::of(text)?, variant("source", source)?);
        let scan = |context: &Context| self.0.scan_and_redact(&text, context);
        let verdict = detached_in_context(py, source, None, scan)?.map_err(exception)?;
        Ok(verdict.safe_text.unwrap_or_else(|| text.to_string()))
    }

    fn scan_batch(
        &self,
        py: Python<'_>,
        texts: Vec<Bound<'_, PyAny>>,
        source: &str,
        circumstances: Option<Circumstances>,
        threads: Option<NonZeroUsize>,
    ) -> PyResult<Vec<Verdict>> {
        let source = variant("source", source)?;
        let threads = threads.unwrap_or_else(parallel::default_threads);
        let texts = texts.iter().map(Text::of).collect::<PyResult<Vec<_>>>()?;
        let mut verdicts = Vec::with_capacity(texts.len());
        for chunk in texts.chunks(TEXTS_PER_CHUNK) {
            let scan_all = |context: &Context| {
                parallel::map(chunk, threads, |text| self.0.scan(text, context))
            };
            for verdict in detached_in_context(py, source, circumstances.as_ref(), scan_all)? {
                verdicts.push(Verdict(verdict.map_err(exception)?));
            }
            py.check_signals()?;
        }
        Ok(verdicts)
    }
}

/// An entry for the `rule_files` setting.
#[pyfunction]
pub fn read_rule_file(py: Python<'_>, path: PathBuf) -> PyResult<Bound<'_, PyAny>> {
    to_python(py, &RuleFile::read(&path).map_err(exception)?)
}

/// The `settings`, `guard` section and `path` of the config file that the command would use.
#[pyfunction]
pub fn load_config(py: Python<'_>, path: Option<PathBuf>) -> PyResult<Bound<'_, PyAny>> {
    let config = Config::discover(path.as_deref()).map_err(exception)?;
    let settings = config.settings().map_err(exception)?;
    let path = config.path().map(|path| path.to_string_lossy());
    to_python(py, &json!({"settings": settings, "guard": config.guard, "path": path}))
}
