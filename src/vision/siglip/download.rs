//! Fetches the model's files once, resuming where an earlier attempt stopped.

use super::{TOKENIZER, WEIGHTS};
use crate::{
    file,
    http::{self, Address},
};
use anyhow::{Context, Result, bail, ensure};
use oxiri::Iri;
use sha2::{Digest, Sha256};
use std::{
    env,
    fs::{self, File},
    io::{BufRead, BufReader, Read, Write},
    path::{Path, PathBuf},
    thread,
    time::Duration,
};
use ureq::{
    Body,
    http::{Response, StatusCode},
};

/// The model's name on the Hugging Face Hub.
pub const REPOSITORY: &str = "google/siglip-base-patch16-224";
const REVISION: &str = "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed";
const HUB: &str = "https://huggingface.co";
const FILES: [Pinned; 2] = [
    Pinned {
        name: TOKENIZER,
        size: 2_399_357,
        sha256: "c6e405cb7c670d56636a9402c81023a55bc6c3c53d89cf02b92f5c5005bfe920",
    },
    Pinned {
        name: WEIGHTS,
        size: 812_672_320,
        sha256: "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8",
    },
];
const ATTEMPTS: usize = 5;
/// The most redirects, and the most waits, before one answer.
const DETOURS: u32 = 5;
/// The hub counts requests in windows of five minutes.
const LONGEST_WAIT: Duration = Duration::from_secs(330);
/// A mirror may fetch the whole file before it answers.
const LONGEST_SILENCE: Duration = Duration::from_secs(300);

struct Pinned<'a> {
    name: &'a str,
    size: u64,
    sha256: &'a str,
}

pub fn folder(cache: &Path) -> PathBuf {
    cache.join("models").join(format!("{}-{}", REPOSITORY.replace('/', "-"), &REVISION[..8]))
}

/// Returns the folder under `cache` that holds the checked files.
pub fn fetch(cache: &Path, progress: &dyn Fn(u64, u64)) -> Result<PathBuf> {
    let folder = folder(cache);
    let hub = env::var("HF_ENDPOINT").ok().filter(|hub| !hub.is_empty()).unwrap_or(HUB.into());
    let base = format!("{}/{REPOSITORY}/resolve/{REVISION}", hub.trim_end_matches('/'));
    fetch_files(&base, &FILES, &folder, progress)?;
    Ok(folder)
}

fn fetch_files(base: &str, files: &[Pinned], folder: &Path, progress: &dyn Fn(u64, u64)) -> Result<()> {
    let is_missing = |file: &&Pinned| !fs::metadata(folder.join(file.name)).is_ok_and(|found| found.len() == file.size);
    if !files.iter().any(|file| is_missing(&file)) {
        return Ok(());
    }
    // A second process waits here, and then finds nothing missing.
    let _lock = fs::create_dir_all(folder)
        .and_then(|()| File::create(folder.join("lock")))
        .and_then(|lock| lock.lock().map(|()| lock))
        .with_context(|| format!("cannot write the image model to {}", folder.display()))?;
    let missing: Vec<_> = files.iter().filter(is_missing).collect();
    let (mut done, total) = (0, missing.iter().map(|file| file.size).sum());
    for file in missing {
        let (url, path) = (format!("{base}/{}", file.name), folder.join(file.name));
        file.download(&url, &path, &|bytes| progress(done + bytes, total))
            .with_context(|| format!("cannot download {url} to {}", folder.display()))?;
        done += file.size;
    }
    Ok(())
}

impl Pinned<'_> {
    fn download(&self, url: &str, path: &Path, progress: &dyn Fn(u64)) -> Result<()> {
        let partial = path.with_added_extension("part");
        let file = File::options().create(true).append(true).open(&partial)?;
        for attempt in 1.. {
            let before = file.metadata()?.len();
            if before >= self.size {
                break;
            }
            match self.resume(url, &file, before, progress) {
                // Only a transfer that was getting somewhere is tried again.
                Err(_) if attempt < ATTEMPTS && file.metadata()?.len() > before => {}
                outcome => outcome?,
            }
        }
        let found = sha256(&partial)?;
        if found != self.sha256 {
            fs::remove_file(&partial)?;
            bail!("its SHA-256 is {found}, not {}; the next run starts afresh", self.sha256);
        }
        file::sync(&file)?;
        Ok(fs::rename(&partial, path)?)
    }

    fn resume(&self, url: &str, mut file: &File, mut done: u64, progress: &dyn Fn(u64)) -> Result<()> {
        let response = request(url, done)?;
        if response.status() != StatusCode::PARTIAL_CONTENT {
            file.set_len(0)?;
            done = 0;
        }
        each_block(response.into_body().into_reader().take(self.size - done), |block| {
            file.write_all(block)?;
            done += block.len() as u64;
            progress(done);
            Ok(())
        })?;
        ensure!(done == self.size, "the transfer ended after {done} of {} bytes", self.size);
        Ok(())
    }
}

/// Asks for a file from a byte on. It follows the hub's redirect to its storage, and waits while either is busy.
fn request(url: &str, from: u64) -> Result<Response<Body>> {
    let mut url = Iri::parse(url.to_owned())?;
    let (mut redirects, mut waits) = (0, 0);
    loop {
        let agent = url.parse::<Address>()?.agent()?.timeout_per_read(Some(LONGEST_SILENCE)).build().new_agent();
        let request = agent.get(url.as_str()).header("Accept-Encoding", "identity");
        let response = if from > 0 { request.header("Range", format!("bytes={from}-")) } else { request }.call()?;
        let status = response.status();
        match (status.as_u16(), http::header(&response, "Location")) {
            (200..=299, _) => return Ok(response),
            (300..=399, Some(location)) if redirects < DETOURS => {
                url = url.resolve_unchecked(location);
                redirects += 1;
            }
            (429 | 502..=504, _) if waits < DETOURS => {
                let wait = asked_wait(&response).unwrap_or(Duration::from_secs(1 << waits));
                ensure!(wait <= LONGEST_WAIT, "the server answered {status}; try again in {} s", wait.as_secs());
                thread::sleep(wait);
                waits += 1;
            }
            _ => bail!("the server answered {status}"),
        }
    }
}

/// The hub gives the seconds until its window ends as `RateLimit: "resolvers";r=0;t=55`.
fn asked_wait(response: &Response<Body>) -> Option<Duration> {
    let seconds = |limit: &str| limit.split(';').find_map(|field| field.trim().strip_prefix("t=")?.parse().ok());
    http::retry_after(response)
        .or_else(|| http::header(response, "RateLimit").and_then(seconds).map(Duration::from_secs))
}

fn sha256(path: &Path) -> Result<String> {
    let mut hasher = Sha256::new();
    each_block(File::open(path)?, |block| {
        hasher.update(block);
        Ok(())
    })?;
    Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}

fn each_block(reader: impl Read, mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
    let mut reader = BufReader::with_capacity(1 << 20, reader);
    while let block @ [_, ..] = reader.fill_buf()? {
        take(block)?;
        let length = block.len();
        reader.consume(length);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::{cell::Cell, net::TcpListener};

    const ABC: [Pinned; 1] =
        [Pinned { name: "abc", size: 3, sha256: "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad" }];

    /// Fetches from a server that gives these answers in turn. Returns the outcome and the ranges asked for.
    fn fetch_from(answers: &'static [(u16, usize, &str)], folder: &Path) -> (Result<u64>, Vec<Option<String>>) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let base = format!("http://{}", listener.local_addr().unwrap());
        let server = thread::spawn(move || {
            let answer = |(status, length, body): &(u16, usize, &str)| {
                let (mut stream, _) = listener.accept().unwrap();
                let lines = BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty());
                let range = lines.filter_map(|line| Some(line.strip_prefix("range: ")?.to_owned())).last();
                let headers = format!("Content-Length: {length}\r\nLocation: /moved\r\nRateLimit: \"all\";r=0;t=0");
                write!(stream, "HTTP/1.1 {status} X\r\n{headers}\r\n\r\n{body}").unwrap();
                range
            };
            answers.iter().map(answer).collect()
        });
        let done = Cell::new(0);
        let outcome = fetch_files(&base, &ABC, folder, &|bytes, _| done.set(bytes));
        (outcome.map(|()| done.get()), server.join().unwrap())
    }

    #[test]
    fn a_broken_transfer_resumes_and_a_finished_one_is_not_repeated() {
        let folder = tempfile::tempdir().unwrap();
        let (outcome, ranges) = fetch_from(&[(200, 3, "a"), (206, 2, "bc")], folder.path());
        assert_eq!((outcome.unwrap(), ranges), (3, vec![None, Some("bytes=1-".into())]));
        assert_eq!(fs::read(folder.path().join("abc")).unwrap(), b"abc");
        assert_eq!(fetch_from(&[], folder.path()).0.unwrap(), 0);
    }

    #[test]
    fn a_busy_server_is_waited_for_and_a_redirect_keeps_the_range() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("abc.part"), "a").unwrap();
        let (outcome, ranges) = fetch_from(&[(429, 0, ""), (302, 0, ""), (503, 0, ""), (206, 2, "bc")], folder.path());
        assert_eq!((outcome.unwrap(), ranges), (3, vec![Some("bytes=1-".into()); 4]));
    }

    #[test]
    fn a_server_without_ranges_starts_over() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("abc.part"), "ab").unwrap();
        fetch_from(&[(200, 3, "abc")], folder.path()).0.unwrap();
        assert_eq!(fs::read(folder.path().join("abc")).unwrap(), b"abc");
    }

    #[test]
    fn other_content_and_refusals_are_errors_that_leave_no_model() {
        let folder = tempfile::tempdir().unwrap();
        let error = |answers| format!("{:#}", fetch_from(answers, folder.path()).0.unwrap_err());
        assert!(error(&[(404, 0, "")]).contains("404"));
        assert!(error(&[(200, 3, "abd")]).contains("SHA-256"));
        assert!(!folder.path().join("abc").exists() && !folder.path().join("abc.part").exists());
    }
}
