//! Runs programs, and weighs them.

use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, ensure};

/// What a command prints, if it succeeds.
pub fn output(command: &mut Command) -> Result<Vec<u8>> {
    let ran = command.stdin(Stdio::null()).output();
    let Output { status, stdout, stderr } =
        ran.with_context(|| format!("cannot run {command:?}"))?;
    ensure!(status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&stderr).trim());
    Ok(stdout)
}

/// The resident memory of some processes and their descendants.
pub fn resident_bytes(pids: &[u32]) -> Result<u64> {
    let listing =
        output(Command::new("ps").args(["-A", "-o", "pid=", "-o", "ppid=", "-o", "rss="]))?;
    let numbers = str::from_utf8(&listing)?.split_whitespace().map(str::parse);
    let numbers: Vec<u32> = numbers.collect::<Result<_, _>>()?;
    let (mut family, mut next, mut kibibytes) = (pids.to_vec(), 0, 0);
    while let Some(&member) = family.get(next) {
        for &[pid, parent, resident] in numbers.as_chunks().0 {
            kibibytes += if pid == member { u64::from(resident) } else { 0 };
            family.extend((parent == member && !family.contains(&pid)).then_some(pid));
        }
        next += 1;
    }
    Ok(kibibytes << 10)
}

/// The most memory that a process has had resident. It needs Linux.
pub fn peak_bytes(pid: u32) -> Result<u64> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status"))?;
    let peak = status.split_whitespace().skip_while(|word| *word != "VmHWM:").nth(1);
    Ok(peak.context("the kernel reports no peak memory")?.parse::<u64>()? << 10)
}
