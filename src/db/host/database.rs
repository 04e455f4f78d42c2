//! The salsa database itself.

use std::sync::Arc;
#[cfg(test)]
use std::sync::Mutex;

use rayon::prelude::*;

use crate::db::files::{self, Context, Db, Inputs, ScanLimits, Shard};

#[salsa::db]
#[derive(Clone)]
pub struct Database {
    storage: salsa::Storage<Self>,
    context: Arc<Context>,
    inputs: Arc<Inputs>,
    #[cfg(test)]
    executed_queries: Arc<Mutex<Vec<salsa::DatabaseKeyIndex>>>,
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl Db for Database {
    fn context(&self) -> &Context {
        &self.context
    }

    fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    fn inputs_mut(&mut self) -> &mut Inputs {
        Arc::get_mut(&mut self.inputs).expect("no clone of the database outlives a parallel step")
    }
}

impl Database {
    pub(super) fn new(context: Arc<Context>, limits: ScanLimits) -> Self {
        let storage = salsa::Storage::builder();
        #[cfg(test)]
        let executed_queries = Arc::<Mutex<Vec<_>>>::default();
        #[cfg(test)]
        let storage = {
            let executed_queries = Arc::clone(&executed_queries);
            storage.event_callback(Box::new(move |event| {
                if let salsa::EventKind::WillExecute { database_key } = event.kind {
                    executed_queries.lock().unwrap().push(database_key);
                }
            }))
        };
        Self {
            storage: storage.build(),
            context,
            inputs: Arc::new(Inputs::new(limits)),
            #[cfg(test)]
            executed_queries,
        }
    }

    pub(super) fn share_context(&self) -> Arc<Context> {
        Arc::clone(&self.context)
    }

    /// Returns the names of the queries that were executed since the last call, sorted.
    #[cfg(test)]
    pub fn take_executed_queries(&self) -> Vec<String> {
        use salsa::Database as _;
        let keys = std::mem::take(&mut *self.executed_queries.lock().unwrap());
        let mut names: Vec<_> =
            keys.iter().map(|key| self.ingredient_debug_name(key.ingredient_index()).into_owned()).collect();
        names.sort();
        names
    }

    /// Calls `function` on each item, on all cores. It must not be called inside a query.
    pub fn map_in_parallel<T: Sync, R: Send>(
        &self,
        items: &[T],
        function: impl Fn(&Self, &T) -> R + Sync + Send,
    ) -> Vec<R> {
        items.par_iter().with_max_len(16).map_with(self.clone(), |db, item| function(db, item)).collect()
    }

    pub(super) fn run_for_each_shard(&self, query: impl Fn(&Self, Shard) + Sync + Send) {
        files::list_shards(self).par_iter().with_max_len(1).for_each_with(self.clone(), |db, &shard| query(db, shard));
    }
}
