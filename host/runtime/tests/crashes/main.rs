//! Power loss and failing disks, under the real `fs-database`. Every acknowledged batch is there
//! afterwards, no batch is half there, and `db check` passes.

mod database;
mod disk;
mod instance;
mod journals;
mod machine;
#[path = "../../../../tests/fuzz/mutation.rs"]
mod mutation;
mod simulation;

use rustix::io::Errno;

use machine::{Faults, Operation, Sync};
use simulation::{BROKEN, Counts, Simulation};

/// The largest is past the size from which the whole file system is flushed, where that can be done.
const SIZES: [usize; 4] = [3, 2, 13, 1];

/// Fails one in `share` operations, each in a run of its own.
fn simulate(mut simulation: Simulation, share: usize) -> Counts {
    let seed = simulation.seed;
    simulation.recut = 4 * share as u32;
    let mut run = |faults| {
        simulation.run(faults).unwrap_or_else(|why| panic!("seed {seed}, {faults:?}: {why}"))
    };
    let mut rng = fastrand::Rng::with_seed(seed);
    for (number, operation) in run(Faults::default()).into_iter().enumerate() {
        for error in [Errno::IO, Errno::NOSPC] {
            if rng.usize(..share) == 0 || (operation, error) == (Operation::Sync, Errno::IO) {
                run(Faults { error: Some((number, error)), lost_sync: None });
            }
        }
    }
    simulation.counts
}

#[test]
fn a_crash_at_any_operation_keeps_what_was_acknowledged() {
    let mut simulation = Simulation::new(0, &SIZES);
    simulation.recut = 50;
    simulation.run(Faults::default()).unwrap();
    println!("{:?}", simulation.counts);
    assert!(simulation.counts.reopened > 100);
}

#[test]
fn so_does_a_full_disk_or_an_error_with_a_crash_after_it() {
    let counts = simulate(Simulation::new(1, &[2, 1]), 8);
    println!("{counts:?}");
    assert!(counts.errors > 20);
}

#[test]
fn db_check_passes_after_a_crash_at_any_operation() {
    let mut simulation = Simulation::of_database(0, true);
    simulation.run(Faults::default()).unwrap();
    println!("{:?}", simulation.counts);
    assert!(simulation.counts.checked > 5);
}

#[test]
fn db_check_fails_without_the_sync_of_records() {
    let faults = Faults { error: None, lost_sync: Some(Sync::Record) };
    let outcome = Simulation::of_database(0, false).run(faults);
    assert!(outcome.as_ref().is_err_and(|why| why.starts_with(database::DAMAGED)), "{outcome:?}");
}

#[test]
fn the_loss_of_any_sync_is_noticed() {
    use Sync::*;
    for sync in
        [JournalFolder, FullJournal, EmptyJournal, Record, Shard, Collection, Database, FileSystem]
    {
        let outcome = Simulation::new(0, &SIZES).run(Faults { error: None, lost_sync: Some(sync) });
        assert!(outcome.is_err_and(|why| why.starts_with(BROKEN)), "{sync:?}");
    }
}

#[test]
#[ignore = "takes minutes"]
fn every_operation_fails_in_turn() {
    for (seed, sizes) in [(1, &[2, 1][..]), (0, &SIZES)] {
        println!("seed {seed}: {:?}", simulate(Simulation::new(seed, sizes), 1));
    }
}

#[test]
#[ignore = "takes minutes"]
fn every_operation_under_a_real_database_fails_in_turn() {
    println!("{:?}", simulate(Simulation::of_database(1, false), 1));
}
