//! The exchange by which the host looks a file up for `read_document`.

use napi::bindgen_prelude::Uint8Array;
use napi_derive::napi;

use crate::{error::FileFault, fetch::file};

/// The host is to find the first of these paths that exists.
#[napi(object, object_from_js = false)]
pub struct FileRequest {
    pub paths: Vec<String>,
    /// A larger file is not to be read.
    pub max_bytes: f64,
}

/// What the host found. If no path exists, it is about the last one, and has no `type`.
#[napi(object, object_to_js = false)]
pub struct FileLookup {
    /// The index of the path in the request.
    pub index: u32,
    /// That path, made absolute.
    pub path: String,
    /// `file`, `directory`, or any other word.
    #[napi(js_name = "type")]
    pub kind: Option<String>,
    pub size: Option<f64>,
    pub bytes: Option<Uint8Array>,
    /// The reason why the host's policy refused the file.
    pub denial: Option<String>,
    /// The reason why the file could not be read.
    pub failure: Option<String>,
}

impl From<file::FileRequest> for FileRequest {
    fn from(request: file::FileRequest) -> Self {
        Self {
            paths: request.paths,
            max_bytes: request.max_bytes as f64,
        }
    }
}

impl FileLookup {
    /// The bytes are copied, because JavaScript may change its buffer during the work.
    pub fn read(self, max_bytes: usize) -> file::FileLookup {
        let refusal = || {
            let kind = self.kind.as_deref()?;
            let size = if self.size > Some(max_bytes as f64) {
                usize::MAX
            } else {
                0
            };
            FileFault::of_entry(kind == "file", kind == "directory", size, max_bytes)
        };
        let fault = refusal()
            .or(self.denial.map(FileFault::Denied))
            .or(self.failure.map(FileFault::Failed));
        let bytes = self.bytes.map(|bytes| bytes.to_vec());
        file::FileLookup {
            index: self.index as usize,
            path: self.path,
            content: bytes.ok_or(fault.unwrap_or(FileFault::Missing)),
        }
    }
}
