//! What digiKam and darktable show after a first import, with and without our sidecars.

use super::tool;
use crate::support::{ROME, Scratch, assert_mentions, at};
use photolore::sample::Jpeg;
use std::{
    collections::BTreeSet,
    env, fs,
    path::Path,
    process::{Command, Stdio},
    thread,
    time::Duration,
};

/// What their owner has written in three photos: in XMP, in IPTC and in EXIF.
const WRITTEN: [&[&str]; 3] = [
    &[
        "-XMP:Rating=5",
        "-XMP:Label=Red",
        "-XMP:Title=Tiber",
        "-XMP:Description=By the river",
        "-XMP:Rights=Mine",
        "-XMP:Subject=river",
        "-XMP:RegionInfo={RegionList=[{Name=Kim,Type=Face,Area={X=0.5,Y=0.5,W=0.2,H=0.2,Unit=normalized}}]}",
    ],
    &[
        "-IPTC:ObjectName=Bridge",
        "-IPTC:Caption-Abstract=At dusk",
        "-IPTC:Headline=Evening",
        "-IPTC:Keywords=stone",
        "-IPTC:By-line=Ana",
        "-IPTC:CopyrightNotice=Hers",
        "-IPTC:City=Roma",
    ],
    &["-EXIF:UserComment=Square", "-EXIF:Artist=Bo", "-EXIF:Copyright=His", "-EXIF:Rating=3", "-XPKeywords=a;b"],
];

/// Asserts that a program shows after an export all that it showed before. Returns what it shows then.
fn compare(shown: fn(&Scratch, &Path) -> String, expected: &[&str]) -> String {
    let scratch = Scratch::new();
    for (number, tags) in WRITTEN.into_iter().enumerate() {
        let name = format!("photos/{number}.jpg");
        let time = format!("2024-05-17T20:1{number}:00");
        scratch.photo(&name, Jpeg { position: Some(ROME), offset: Some("+02:00"), ..at(&time) });
        tool(&scratch, "exiftool", &[&["-q", "-overwrite_original"], tags, &[&name]].concat());
    }
    scratch.narrate("vacation", &[]);
    let before = shown(&scratch, &scratch.path("before"));
    assert_mentions(&before, expected);
    assert_mentions(&scratch.messages(0, &["export", "xmp"]), &["3 created"]);
    let after = shown(&scratch, &scratch.path("after"));
    let lines: BTreeSet<_> = after.lines().collect();
    let lost: Vec<_> = before.lines().filter(|line| !lines.contains(line)).collect();
    assert!(lost.is_empty(), "{lost:?} is not in:\n{after}");
    after
}

/// A program that knows nothing of the user's settings.
fn program(name: &str, home: &Path) -> Command {
    fs::create_dir_all(home.join(".config")).unwrap();
    let mut command = Command::new(name);
    command.env_clear().env("PATH", env::var_os("PATH").unwrap()).env("HOME", home);
    command.stdout(Stdio::null()).stderr(Stdio::null());
    command
}

/// The rows of a query. There are none while the database is locked or lacks the tables.
fn sql(database: &Path, query: &str) -> String {
    String::from_utf8(Command::new("sqlite3").arg(database).arg(query).output().unwrap().stdout).unwrap()
}

fn darktable(scratch: &Scratch, home: &Path) -> String {
    let library = home.join("library.db");
    let mut command = program("darktable-cli", home);
    command.arg(scratch.path("photos")).arg(home.join("out")).args(["--out-ext", "jpg", "--width", "8", "--core"]);
    command.args(["--disable-opencl", "--conf", "write_sidecar_files=never"]);
    assert!(command.arg("--library").arg(&library).arg("--configdir").arg(home).status().unwrap().success());
    let query = format!(
        "ATTACH '{}' AS data;
        SELECT filename, 'stars', flags & 7, datetime_taken, latitude FROM images;
        SELECT filename, key, value FROM images JOIN meta_data USING (id);
        SELECT filename, 'colour', color FROM images JOIN color_labels ON images.id = imgid;
        SELECT filename, name FROM images JOIN tagged_images ON images.id = imgid JOIN data.tags ON tags.id = tagid",
        home.join("data.db").display()
    );
    sql(&library, &query)
}

fn digikam(scratch: &Scratch, home: &Path) -> String {
    let mut command = program("digikam", home);
    command.env("QT_QPA_PLATFORM", "offscreen").env("QT_QUICK_BACKEND", "software");
    command.env("QTWEBENGINE_DISABLE_SANDBOX", "1");
    let names =
        ["", " Thumbnails", " Face", " Similarity"].map(|of| format!("Database Name{of}={}/\n", home.display()));
    // It opens a dialogue unless there are album settings and a database.
    let settings = format!(
        "[Album Settings]\nItem Left Click Action=0\n[Database Settings]\nDatabase Type=QSQLITE\n{}\
        [General Settings]\nVersion=7.9.0\nShow Splash=false\nScan At Start=true\n\
        [Metadata Settings]\nUse XMP Sidecar For Reading=true\nRescan File If Modified=true\n",
        names.concat()
    );
    fs::write(home.join(".config/digikamrc"), settings).unwrap();
    let database = home.join("digikam4.db");
    let is_new = fs::File::create_new(&database).is_ok();
    // digiKam has no batch mode, so it runs until its database shows that a step is done.
    let mut run_until = |setting: &str| {
        let mut running = command.spawn().unwrap();
        let is_done = (0..600).any(|_| {
            thread::sleep(Duration::from_millis(200));
            !sql(&database, &format!("SELECT value FROM Settings WHERE keyword = '{setting}'")).is_empty()
        });
        running.kill().unwrap();
        running.wait().unwrap();
        assert!(is_done, "digiKam never wrote {setting}");
    };
    if is_new {
        run_until("preAlpha010Update3");
        let root = format!("0, 1, 'volumeid:?path={}', '/'", scratch.path("photos").display());
        sql(&database, &format!("INSERT INTO AlbumRoots (status, type, identifier, specificPath) VALUES ({root})"));
    }
    sql(&database, "DELETE FROM Settings WHERE keyword = 'Scanned'");
    run_until("Scanned");
    let of_image = |columns: &str, table: &str| {
        format!("SELECT Images.name, {columns} FROM Images JOIN {table} ON Images.id = imageid")
    };
    let queries = [
        of_image("'stars', rating, substr(creationDate, 1, 19), orientation", "ImageInformation"),
        of_image("type, comment", "ImageComments"),
        of_image("latitudeNumber", "ImagePositions"),
        of_image("property, value", "ImageCopyright") + " WHERE value != ''",
        of_image("property, value", "ImageProperties"),
        of_image("property, value", "ImageTagProperties"),
        of_image("Tags.name", "ImageTags") + " JOIN Tags ON Tags.id = tagid",
    ];
    sql(&database, &queries.join(";"))
}

#[test]
#[ignore = "needs darktable, exiftool and sqlite3"]
fn darktable_shows_no_less_and_keeps_a_tag_with_a_comma_whole() {
    let after = compare(darktable, &["stars|5", "colour|0", "Tiber", "Mine", "river", "At dusk", "Square", "stars|3"]);
    assert_mentions(&after, &["0.jpg|photolore|Vacation in Rome‚ 17 May 2024"]);
}

#[test]
#[ignore = "needs digiKam, exiftool and sqlite3"]
fn digikam_shows_no_less_and_gains_the_events() {
    let after = compare(digikam, &["stars|5", "Tiber", "Mine", "Kim", "tagRegion", "Bridge", "city|Roma", "stars|3"]);
    assert_mentions(&after, &["0.jpg|Vacation in Rome, 17 May 2024", "0.jpg|city|Rome"]);
}

#[test]
#[ignore = "needs digiKam and sqlite3"]
fn digikam_has_one_tag_for_a_trip_that_it_saw_grow() {
    let scratch = Scratch::new();
    crate::exports::repeated::growing_trip(&scratch, || drop(digikam(&scratch, &scratch.path("home"))));
    let trips = "SELECT name FROM Tags WHERE pid = (SELECT id FROM Tags WHERE name = 'photolore')";
    let database = scratch.path("home/digikam4.db");
    assert_eq!(sql(&database, trips), "Vacation in Rome, 30 May 2024\n");
    assert_eq!(sql(&database, "SELECT count(*) FROM Tags WHERE name LIKE '2024-0%day'"), "5\n");
}
