//! Times contenders in turns, so that a noisy moment hits them all.

use std::time::{Duration, Instant};

use anyhow::Result;

/// Does the work for one item, and says how long the part that counts took.
pub type Contender<'a, Item> = Box<dyn FnMut(&Item) -> Result<Duration> + 'a>;

pub fn time<T>(work: impl FnOnce() -> Result<T>) -> Result<Duration> {
    let started = Instant::now();
    // It is dropped after the clock is read.
    let _answer = std::hint::black_box(work()?);
    Ok(started.elapsed())
}

/// Nobody should wait for what an earlier contender left unwritten.
pub fn time_on_idle_disk<T>(work: impl FnOnce() -> Result<T>) -> Result<Duration> {
    rustix::fs::sync();
    time(work)
}

pub fn median(times: &[Duration]) -> Duration {
    percentile(times, 50)
}

pub fn percentile(times: &[Duration], percent: usize) -> Duration {
    let place = (times.len() * percent / 100).min(times.len() - 1);
    *times.to_vec().select_nth_unstable(place).1
}

/// A contender all of whose work counts.
pub fn timed<'a, Item, T>(mut work: impl FnMut(&Item) -> Result<T> + 'a) -> Contender<'a, Item> {
    Box::new(move |item| time(|| work(item)))
}

/// In each round, one contender after the other does all items. A contender's result is the mean,
/// over the items, of each item's median time.
pub fn race<'a, Item>(
    rounds: usize,
    items: &[Item],
    contenders: impl IntoIterator<Item = Contender<'a, Item>>,
) -> Result<Vec<Duration>> {
    let lane = |contender| (contender, vec![Vec::new(); items.len()]);
    let mut lanes: Vec<(Contender<Item>, _)> = contenders.into_iter().map(lane).collect();
    for _ in 0..rounds {
        for (contender, times) in &mut lanes {
            for (item, times) in items.iter().zip(times) {
                times.push(contender(item)?);
            }
        }
    }
    let sums = lanes.iter().map(|(_, times)| times.iter().map(|it| median(it)).sum::<Duration>());
    Ok(sums.map(|sum| sum / items.len() as u32).collect())
}
