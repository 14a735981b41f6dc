//! Has glibc give back what a listing or a batch has freed. Left alone, it keeps about as much as a
//! daemon at rest needs. Other allocators are left to themselves.

/// For a process of our own, since it holds for all of it. It costs a bulk ingest about 4%.
pub fn keep_lean() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    for threshold in [libc::M_MMAP_THRESHOLD, libc::M_TRIM_THRESHOLD] {
        // SAFETY: it has no conditions.
        unsafe { libc::mallopt(threshold, 1 << 20) };
    }
}

pub fn release() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it has no conditions.
    unsafe {
        libc::malloc_trim(0);
    }
}
