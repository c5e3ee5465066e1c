//! Queries the analyses of a function as it is written, for hovers and inlay hints.

use std::sync::Arc;

use lru::LruCache;
use parking_lot::Mutex;
use passlens_ide::{IrFile, Snapshot};
use passlens_protocol::{InspectRequest, InspectResult, IrPosition, Request};
use passlens_syntax::ir::Module;

use crate::engine::Engine;
use crate::error::Error;
use crate::key::Key;
use crate::limits;
use crate::session::Session;

/// Keeps the answers, since an editor asks for the same hints after each scroll and each edit.
pub struct InspectionCache(Mutex<LruCache<Key, Arc<InspectResult>>>);

impl Default for InspectionCache {
    fn default() -> Self {
        Self(Mutex::new(LruCache::new(limits::CACHED_RESULTS)))
    }
}

impl InspectionCache {
    /// Queries the analyses of a function under the flags of the file's first `opt`, or else
    /// `llc`, which may choose the target. The function is extracted first, so neither the size of
    /// the module nor errors or edits elsewhere in it matter.
    pub async fn get(
        &self,
        engine: &Engine,
        snapshot: &Snapshot,
        query: InspectRequest,
    ) -> Result<Arc<InspectResult>, Error> {
        let no_function = || Error::unsupported("there is no such function");
        let file = snapshot.standalone_ir().ok_or_else(no_function)?;
        let function = query.place.function;
        let (text, position) = extract(file, function).ok_or_else(no_function)?;
        let moved = |place| IrPosition {
            function: position,
            ..place
        };
        let request = Request::Inspect(InspectRequest {
            place: moved(query.place),
            user: query.user.map(moved),
            ..query.clone()
        });
        let ask = async |session: Session| {
            let session = session.with_text(text.as_str()).uncached();
            let key = Key::of((session.key(), &query));
            if let Some(known) = self.0.lock().get(&key) {
                return Ok(known.clone());
            }
            session.keep_spare_forks();
            let mut answer = session.request(&request, None).await?;
            relocate(&mut answer, function);
            let answer = serde_json::from_value::<InspectResult>(answer);
            let answer = Arc::new(answer.map_err(|it| Error::WorkerLost(it.to_string()))?);
            self.0.lock().put(key, answer.clone());
            Ok(answer)
        };
        let pipeline = snapshot.first_opt_pipeline().unwrap_or(0);
        match async { ask(engine.session(snapshot, pipeline, 0).await?).await }.await {
            Err(Error::Unsupported(_) | Error::Rejected(_) | Error::UntrustedPlugin(_)) => {
                ask(engine.session_without_flags(file).await?).await
            }
            answer => answer,
        }
    }
}

/// Returns one function as a module of its own, and its index in that module.
pub(crate) fn extract(file: &IrFile, function: u32) -> Option<(String, u32)> {
    let function = file.tree.function(function)?;
    let tree = Module::parse(function.extract());
    let position = tree.function_named(function.name())?.position();
    Some((tree.text().to_owned(), position))
}

/// Sets the function index of every place in an inspection, all of which lie in one function.
fn relocate(answer: &mut serde_json::Value, function: u32) {
    use serde_json::Value;
    match answer {
        Value::Array(items) => items.iter_mut().for_each(|it| relocate(it, function)),
        Value::Object(fields) => match fields.get_mut("function") {
            Some(position) => *position = function.into(),
            None => fields.values_mut().for_each(|it| relocate(it, function)),
        },
        _ => {}
    }
}
