//! Large tasks on all cores, with their results in order.
//!
//! rayon is compiled anew for each closure that it is given, which lengthens the build. Here
//! it is given trait objects, and so is compiled once. A loop over many small tasks uses it directly.

use std::sync::Mutex;

use rayon::prelude::*;

/// Applies `task` to each item.
pub fn map<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    task: impl Fn(T) -> R + Sync,
) -> std::vec::IntoIter<R> {
    let slots = Vec::from_iter(items.into_iter().map(|item| Mutex::new((Some(item), None))));
    for_each_index(slots.len(), &|index| {
        let (item, result) = &mut *slots[index].lock().expect("has one user");
        *result = item.take().map(&task);
    });
    let results = slots.into_iter().filter_map(|slot| slot.into_inner().expect("has one user").1);
    Vec::from_iter(results).into_iter()
}

fn for_each_index(count: usize, task: &(dyn Fn(usize) + Sync)) {
    (0..count).into_par_iter().with_max_len(1).for_each(task);
}

/// Runs two tasks side by side.
pub fn join<A: Send, B: Send>(
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    let (mut a, mut b) = (None, None);
    both(Box::new(|| a = Some(first())), Box::new(|| b = Some(second())));
    a.zip(b).expect("both ran")
}

fn both(first: Box<dyn FnOnce() + Send + '_>, second: Box<dyn FnOnce() + Send + '_>) {
    rayon::join(first, second);
}
