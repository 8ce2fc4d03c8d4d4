//! Makes one upload out of several files: a tar that depends only on their names and contents.
//!
//! A trace's id is a hash of its bytes, so the order of the files, their owners and their times
//! must leave no mark.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::limits::MAX_ENTRIES;

/// Writes the files, each given with the name to keep it under, as one tar.
pub fn bundle(files: &[(String, PathBuf)], output: impl Write) -> io::Result<()> {
    let mut files: Vec<_> = files.iter().map(|(name, path)| (entry_name(name), path)).collect();
    files.sort();
    let mut tar = tar::Builder::new(output);
    for namesakes in files.chunk_by_mut(|a, b| a.0 == b.0) {
        if namesakes.len() > 1 {
            // A file that cannot be read fails below, with its name.
            namesakes.sort_by_cached_key(|(_, path)| checksum(path).ok());
        }
        for (name, path) in namesakes {
            append(&mut tar, name, path).map_err(|error| naming(path, &error))?;
        }
    }
    tar.into_inner()?.flush()
}

/// The files in a folder and its subfolders, named from the folder down, ready for [`bundle`].
pub fn folder_files(folder: &Path) -> io::Result<Vec<(String, PathBuf)>> {
    let mut files = Vec::new();
    let mut folders = vec![(String::new(), folder.to_owned())];
    while let Some((parent, path)) = folders.pop() {
        for entry in fs::read_dir(&path).map_err(|error| naming(&path, &error))? {
            let entry = entry?;
            let name = format!("{parent}{}", entry.file_name().to_string_lossy());
            // Links to files are followed. Links to folders are not, since they can loop.
            if entry.file_type()?.is_dir() {
                folders.push((name + "/", entry.path()));
            } else if entry.path().is_file() {
                files.push((name, entry.path()));
            }
            if files.len() > MAX_ENTRIES {
                return Err(io::Error::other(format!(
                    "{} holds more than {MAX_ENTRIES} files; give a folder of one log's files",
                    folder.display()
                )));
            }
        }
    }
    files.sort();
    Ok(files)
}

fn append(tar: &mut tar::Builder<impl Write>, name: &str, path: &Path) -> io::Result<()> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    let mut header = tar::Header::new_gnu();
    header.set_entry_type(tar::EntryType::Regular);
    header.set_mode(0o644);
    header.set_uid(0);
    header.set_gid(0);
    header.set_size(size);
    // A live log may grow or be emptied meanwhile, yet the entry must have the size it states.
    tar.append_data(&mut header, name, file.chain(io::repeat(0)).take(size))
}

/// A relative path that stays inside the archive, whatever a client called the file.
fn entry_name(name: &str) -> String {
    let name = name.replace(|c: char| c.is_control() || c == ':', "_");
    let steps: Vec<_> =
        name.split(['/', '\\']).filter(|step| !matches!(*step, "" | "." | "..")).collect();
    if steps.is_empty() { "unnamed".to_owned() } else { steps.join("/") }
}

fn checksum(path: &Path) -> io::Result<(u64, u32)> {
    let mut file = flate2::CrcReader::new(File::open(path)?);
    let size = io::copy(&mut file, &mut io::sink())?;
    Ok((size, file.crc().sum()))
}

fn naming(path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bundled(files: &[(&str, &str)]) -> Vec<u8> {
        let folder = tempfile::tempdir().unwrap();
        let on_disk = |(index, (name, content)): (usize, &(&str, &str))| {
            let path = folder.path().join(index.to_string());
            fs::write(&path, content).unwrap();
            ((*name).to_owned(), path)
        };
        let mut tar = Vec::new();
        bundle(&files.iter().enumerate().map(on_disk).collect::<Vec<_>>(), &mut tar).unwrap();
        tar
    }

    #[test]
    fn order_leaves_no_mark_even_among_equal_names() {
        let (a, b, c) = (("gc.log", "one"), ("gc.log", "two"), ("gc.log.0", "three"));
        assert_eq!(bundled(&[a, b, c]), bundled(&[c, b, a]));
        assert_ne!(bundled(&[a, c]), bundled(&[b, c]));
    }

    #[test]
    fn names_stay_inside_the_archive() {
        let long = "é".repeat(200);
        let tar = bundled(&[("/var/../gc.log", ""), ("C:\\logs\\gc", ""), ("", ""), (&long, "")]);
        let names: Vec<_> = (tar::Archive::new(&*tar).entries().unwrap())
            .map(|entry| String::from_utf8(entry.unwrap().path_bytes().to_vec()).unwrap())
            .collect();
        assert_eq!(names, ["C_/logs/gc", "unnamed", "var/gc.log", &long]);
    }

    #[test]
    fn lists_a_folder_to_its_depth() {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("old")).unwrap();
        fs::write(folder.path().join("old/gc.log.1"), "").unwrap();
        fs::write(folder.path().join("gc.log"), "").unwrap();
        let names: Vec<_> = folder_files(folder.path()).unwrap().into_iter().map(|f| f.0).collect();
        assert_eq!(names, ["gc.log", "old/gc.log.1"]);
    }
}
