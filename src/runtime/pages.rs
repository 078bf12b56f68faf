//! New memory for a large table.
//!
//! The system hands out memory in pages of 4 kB, and the first write to each page is slow. For a
//! table of posteriors that takes several times as long as the algorithm. Pages of 2 MB avoid it.

/// `length` zeros, or `None` if they do not fit in memory.
pub fn zeroed_table(length: usize) -> Option<Vec<f64>> {
    let mut table = bytemuck::allocation::try_zeroed_vec(length).ok()?;
    ask_for_huge_pages(&mut table);
    Some(table)
}

#[cfg(target_os = "linux")]
fn ask_for_huge_pages(table: &mut [f64]) {
    const HUGE_PAGE: usize = 2 << 20;
    let bytes: &mut [u8] = bytemuck::cast_slice_mut(table);
    let unaligned = bytes.as_ptr().align_offset(HUGE_PAGE);
    if let Some(pages) = bytes
        .get_mut(unaligned..)
        .filter(|it| it.len() >= HUGE_PAGE)
    {
        // SAFETY: the range is our own memory, and this advice changes none of its bytes.
        unsafe { libc::madvise(pages.as_mut_ptr().cast(), pages.len(), libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
fn ask_for_huge_pages(_: &mut [f64]) {}
