//! The running system's paths. File names that are not valid UTF-8 are carried through strings and back without loss.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::io;
use std::path::{Component, Path, PathBuf};

/// A stray byte stands as this private-use code point plus its value.
#[cfg(unix)]
const STRAY_BYTES: u32 = 0x10_FE00;

#[cfg(unix)]
pub fn from_native(name: &OsStr) -> String {
    let mut text = String::with_capacity(name.len());
    for chunk in name.as_encoded_bytes().utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().filter_map(|byte| char::from_u32(STRAY_BYTES + u32::from(*byte))));
    }
    text
}

#[cfg(unix)]
pub fn to_native(text: &str) -> Cow<'_, Path> {
    use std::os::unix::ffi::OsStringExt;

    if text.is_ascii() {
        return Path::new(text).into();
    }
    let mut bytes = Vec::with_capacity(text.len());
    for character in text.chars() {
        match u8::try_from(u32::from(character).wrapping_sub(STRAY_BYTES)) {
            Ok(byte) if !byte.is_ascii() => bytes.push(byte),
            _ => bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    Cow::Owned(std::ffi::OsString::from_vec(bytes).into())
}

#[cfg(not(unix))]
pub fn from_native(name: &OsStr) -> String {
    name.to_string_lossy().into_owned()
}

#[cfg(not(unix))]
pub fn to_native(text: &str) -> Cow<'_, Path> {
    Path::new(text).into()
}

/// The path with every link followed and every short name spelled out, as people and other programs write it.
pub fn canonical(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize().map(without_verbatim_prefix)
}

/// `C:\a` for Windows' `\\?\C:\a`, which people and Node do not expect, wherever both mean the same.
fn without_verbatim_prefix(path: PathBuf) -> PathBuf {
    let on_a_drive = matches!(path.components().next(), Some(Component::Prefix(prefix))
        if matches!(prefix.kind(), std::path::Prefix::VerbatimDisk(_)));
    let plain = path.to_str().filter(|_| on_a_drive).map(|text| PathBuf::from(&text[4..]));
    plain.filter(|plain| std::path::absolute(plain).is_ok_and(|same| same.as_os_str() == plain)).unwrap_or(path)
}
