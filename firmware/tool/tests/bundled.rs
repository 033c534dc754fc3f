//! Every folder of `implementations/`, so that a new one needs no test of its own.

use pqstat_firmware::board::Board;
use pqstat_firmware::image::{Image, Optimisation};
use pqstat_firmware::implementation::Implementation;
use pqstat_firmware::suite::Suite;
use pqstat_firmware::{emulator, reference};

fn each_passes_its_checks_and_equals_rustcrypto(board: Board) {
    let mut cross_checked = 0;
    for name in Implementation::bundled_names().unwrap() {
        let implementation = Implementation::find(name.as_ref()).unwrap();
        let image = Image::of(&implementation, board, Optimisation::Speed).unwrap();
        let suite = Suite { select: Vec::new(), count: vec!["1".into()], seed: Some(7) };
        let mut plan = suite.plan_for(&image).unwrap();
        plan.start_at_once();
        let run = emulator::run(&image.with_plan(&plan).unwrap(), 100, |_| {});
        assert!(run.failures().next().is_none() && run.log.contains(" OK\n"), "{}", run.log);
        if run.log.contains("# PLAN ML-") {
            let verdicts = reference::cross_check(&run.log).unwrap();
            assert!(verdicts.iter().all(|&(_, equal)| equal), "{name}: {verdicts:?}");
            cross_checked += verdicts.len();
        }
    }
    assert!(cross_checked >= 45);
}

#[test]
fn on_the_pico() {
    each_passes_its_checks_and_equals_rustcrypto(Board::Pico);
}

#[test]
fn on_the_pico_2() {
    each_passes_its_checks_and_equals_rustcrypto(Board::Pico2);
}
