//! Fuzzes the journal's parser.

use xxhash_rust::xxh3::xxh3_128;

use crate::disk::{self, Image};
use crate::machine::{Faults, Machine};
use crate::mutation::{self, mutate};
use crate::simulation::{Running, Simulation};

const CHECKSUM_BYTES: usize = 16;
const WORDS: &[&str] =
    &["/", "..", "../", "/records/0/", "/records/1/", "/journal/", "/cache/", "é"];

#[test]
fn fuzz_journals() {
    let mut simulation = Simulation::new(0, &[3, 2]);
    simulation.run(Faults::default()).unwrap();
    let disks = Vec::from_iter(simulation.disks_with_a_journal());
    mutation::rounds(400, |random| {
        let (mut image, is_sealed) = (disks[random.usize(..disks.len())].clone(), random.bool());
        let journals = image.iter_mut().filter(|(path, _)| path.starts_with("journal"));
        for journal in journals.filter_map(|(_, bytes)| bytes.as_mut()) {
            let mut plan = journal.split_off(CHECKSUM_BYTES.min(journal.len()));
            let whole = plan.clone();
            while plan == whole {
                mutate(&mut plan, WORDS, random);
            }
            if is_sealed {
                *journal = xxh3_128(&plan).to_le_bytes().to_vec();
            }
            journal.extend(plan);
        }
        let mut running = Running::new(Machine::new(&image, false, 0));
        let records =
            |running: &Running| -> Image { disk::image_of(&running.machine().folder("records")) };
        let before = records(&running);
        // Behind a checksum that fits it may fail, as long as it does not trap.
        let recovered = running.recover();
        if !is_sealed {
            assert_eq!((recovered, records(&running)), (Ok(()), before));
        }
    });
}
