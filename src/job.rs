//! Windows' job objects: a set of processes that every child of a member joins, and that ends as one.

use std::io;
use std::os::windows::io::{AsRawHandle, BorrowedHandle, HandleOrNull, OwnedHandle};
use std::ptr;

use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, IsProcessInJob, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation, SetInformationJobObject,
    TerminateJobObject,
};

/// Its members end when it is dropped, and when this process dies in any way.
pub struct Job(OwnedHandle);

impl Job {
    /// A job whose first member is `process`. Children that it already has stay outside.
    pub fn around(process: BorrowedHandle<'_>) -> io::Result<Self> {
        // SAFETY: both arguments may be null, and the result is null or a handle that nothing else owns.
        let created = unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(ptr::null(), ptr::null())) };
        let job = Self(created.try_into().map_err(|_| io::Error::last_os_error())?);
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        let (handle, size) = (job.0.as_raw_handle(), size_of_val(&limits) as u32);
        // SAFETY: both handles are open, and `limits` has the type and the size that its class names.
        let is_done = unsafe {
            SetInformationJobObject(handle, JobObjectExtendedLimitInformation, (&raw const limits).cast(), size) != 0
                && AssignProcessToJobObject(handle, process.as_raw_handle()) != 0
        };
        if is_done { Ok(job) } else { Err(io::Error::last_os_error()) }
    }

    pub fn holds(&self, process: BorrowedHandle<'_>) -> bool {
        let mut is_member = 0;
        // SAFETY: both handles are open, and the answer goes to a live variable.
        unsafe { IsProcessInJob(process.as_raw_handle(), self.0.as_raw_handle(), &mut is_member) };
        is_member != 0
    }

    /// Ends every member.
    pub fn end(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
    }
}
