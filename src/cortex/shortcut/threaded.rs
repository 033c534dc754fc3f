//! Runs shortcuts as threaded code: each handler ends with a tail call to the next, which the
//! compiler turns into a jump. If it does not, the length of a block bounds the depth of the calls.
//!
//! That jump costs more than most forms do. So there are superinstructions: a handler for each pair
//! of the common forms, and for each triple of the most common.

use std::marker::PhantomData;
use std::slice::Iter;

use super::forms::{self, Form, Perform, for_all_forms};
use super::{Bus, Shortcut};
use crate::cortex::registers::{Registers, SP};
use crate::cortex::{Access, CallObserver};

/// Runs a shortcut and those after it, and gives how many of them did not run.
type Handler<O> = fn(&mut Registers, &mut Bus, &mut O, &Shortcut, Iter<Shortcut>) -> usize;

/// Runs shortcuts up to the first that declines, and gives how many did not run.
#[inline(always)]
pub fn run<O: CallObserver>(
    r: &mut Registers,
    bus: &mut Bus,
    observer: &mut O,
    mut rest: Iter<Shortcut>,
) -> usize {
    match rest.next() {
        Some(next) => Handlers::ALL[usize::from(next.handler)](r, bus, observer, next, rest),
        None => 0,
    }
}

/// A list of forms, as a type: `()` or `(Form, Rest)`.
trait Sequence {
    /// Runs these forms, and then whatever the next handler runs.
    fn run<O: CallObserver>(
        r: &mut Registers,
        bus: &mut Bus,
        observer: &mut O,
        rest: Iter<Shortcut>,
    ) -> usize;
}

impl Sequence for () {
    #[inline(always)]
    fn run<O: CallObserver>(
        r: &mut Registers,
        bus: &mut Bus,
        observer: &mut O,
        rest: Iter<Shortcut>,
    ) -> usize {
        run(r, bus, observer, rest)
    }
}

impl<F: Perform, S: Sequence> Sequence for (F, S) {
    #[inline(always)]
    fn run<O: CallObserver>(
        r: &mut Registers,
        bus: &mut Bus,
        observer: &mut O,
        mut rest: Iter<Shortcut>,
    ) -> usize {
        match rest.next() {
            Some(it) => handle::<F, S, O>(r, bus, observer, it, rest),
            None => 0,
        }
    }
}

#[inline(always)]
fn handle<F: Perform, S: Sequence, O: CallObserver>(
    r: &mut Registers,
    bus: &mut Bus,
    observer: &mut O,
    it: &Shortcut,
    rest: Iter<Shortcut>,
) -> usize {
    let operands = [r[it.n], r[it.m]];
    let ran = F::perform(
        it,
        r,
        bus,
        #[inline(always)]
        |access, address, bytes| match access {
            Access::Write => observer.stored(address, bytes),
            _ => observer.loaded(address, bytes),
        },
    );
    if ran.is_none() {
        return rest.len().wrapping_add(1);
    }
    observer.took_shortcut(F::FORM, it, operands, r, bus.ram);
    observer.retired(it.address, it.cycles.into(), r[SP]);
    S::run(r, bus, observer, rest)
}

/// Nested arrays of the handlers for every choice of one form from each list.
macro_rules! handlers {
    (($($chosen:ident)*) [$($form:ident)*] $($lists:tt)*) => {
        handlers!(@each ($($chosen)*) ($($lists)*) $($form)*)
    };
    (@each $chosen:tt $lists:tt $($form:ident)*) => { [$(handlers!(@with $chosen $form $lists)),*] };
    (@with ($($chosen:ident)*) $form:ident ($($lists:tt)*)) => { handlers!(($($chosen)* $form) $($lists)*) };
    (($first:ident $($others:ident)*)) => { handle::<forms::$first, handlers!(@list $($others)*), O> as Handler<O> };
    (@list) => { () };
    (@list $first:ident $($others:ident)*) => { (forms::$first, handlers!(@list $($others)*)) };
}

struct Handlers<O>(PhantomData<O>);

macro_rules! table {
    (pairs: [$($paired:ident)*] triples: [$($tripled:ident)*] all: [$($form:ident)*]) => {
        const SINGLES: usize = [$(Form::$form),*].len();
        const PAIRED: &[Form] = &[$(Form::$paired),*];
        const TRIPLED: &[Form] = &[$(Form::$tripled),*];

        impl<O: CallObserver> Handlers<O> {
            /// The singles, then the pairs, then the triples.
            const ALL: [Handler<O>; SINGLES + PAIRS + TRIPLES] = {
                let singles = handlers!(() [$($form)*]);
                let pairs = handlers!(() [$($paired)*] [$($paired)*]);
                let triples = handlers!(() [$($tripled)*] [$($tripled)*] [$($tripled)*]);
                let mut all = [singles[0]; SINGLES + PAIRS + TRIPLES];
                let (for_singles, rest) = all.split_at_mut(SINGLES);
                let (for_pairs, for_triples) = rest.split_at_mut(PAIRS);
                for_singles.copy_from_slice(&singles);
                for_pairs.copy_from_slice(pairs.as_flattened());
                for_triples.copy_from_slice(triples.as_flattened().as_flattened());
                all
            };
        }
    };
}

for_all_forms!(table
    pairs: [Eor LoadStack StoreStack Orr Bic Add LoadWord StoreWord And Sub AddSigned Multiply Adds Subs Branch]
    triples: [Eor LoadStack StoreStack Orr Bic Add]
);

const PAIRS: usize = PAIRED.len().pow(2);
const TRIPLES: usize = TRIPLED.len().pow(3);

/// Gives each shortcut the handler of the longest sequence that starts with it.
pub fn link(shortcuts: &mut [Shortcut]) {
    for first in 0..shortcuts.len() {
        // The sequence's place among all those of its length.
        let place = |forms: &[Form], length: usize| {
            shortcuts.get(first..first + length)?.iter().try_fold(0, |place, shortcut| {
                Some(place * forms.len() + forms.iter().position(|&form| form == shortcut.form)?)
            })
        };
        let triple = place(TRIPLED, 3).map(|place| SINGLES + PAIRS + place);
        let pair = place(PAIRED, 2).map(|place| SINGLES + place);
        shortcuts[first].handler = triple.or(pair).unwrap_or(shortcuts[first].form as usize) as u16;
    }
}
