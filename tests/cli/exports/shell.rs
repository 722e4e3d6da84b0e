//! Settings, completions, manual pages, colour and pipes.

use super::{contents, read, tool};
use crate::support::{Scratch, assert_mentions};

const FILE: &str = "config/photolore/config.toml";

#[test]
fn the_settings_file_ranks_below_the_environment_and_the_command_line() {
    let scratch = Scratch::with_sample();
    scratch.write(
        FILE,
        "\u{feff}library = '../../library'\r\n[events]\r\nformat = 'JSON'\r\n[export.rdf]\r\nformat = 'nt'\r\n",
    );
    let unset = scratch.command(&["events"]).env_remove("PHOTOLORE_LIBRARY").current_dir(scratch.path("trip")).output();
    assert!(unset.unwrap().stdout.starts_with(b"[\n  {"));
    assert!(scratch.run(&["events", "--format", "csv"]).starts_with("id,"));
    assert!(scratch.run(&["export", "rdf"]).starts_with("<urn:"));
    scratch.run(&["export", "rdf", "-o", "story.ttl"]);
    assert!(read(&scratch, "story.ttl").starts_with("@prefix"), "a file's extension outranks the settings");
    assert_mentions(&scratch.messages(1, &["events", "--library", "elsewhere"]), &["elsewhere"]);
    scratch.write(FILE, "library = '~/nowhere'");
    scratch.run(&["events"]);
    let unset = scratch.command(&["events"]).env_remove("PHOTOLORE_LIBRARY").env("HOME", scratch.path("home")).output();
    assert_mentions(&String::from_utf8(unset.unwrap().stderr).unwrap(), &["home/nowhere"]);
}

#[test]
fn a_mistake_in_the_settings_file_is_named() {
    let scratch = Scratch::new();
    for (text, cause) in [
        ("libary = 'a'", "no option `--libary`"),
        ("[evnts]\nformat = 'csv'", "no command `evnts`"),
        ("[events]\nformat = 'yaml'", "`yaml`"),
        ("[narrate]\nonline = true", "only on the command line"),
        ("\nlibrary = a b", "line 2"),
    ] {
        scratch.write(FILE, text);
        assert_mentions(&scratch.messages(2, &["events"]), &["config.toml", cause]);
    }
}

#[test]
fn bash_completes_commands_and_options() {
    let scratch = Scratch::new();
    scratch.write("script", scratch.run(&["completions", "bash"]));
    let ask = "source ./script; COMP_WORDS=(photolore export xmp --dry); COMP_CWORD=3; _photolore photolore --dry xmp; echo $COMPREPLY";
    assert_eq!(tool(&scratch, "bash", &["-c", ask]), "--dry-run\n");
    for shell in ["zsh", "fish"] {
        assert_mentions(&scratch.run(&["completions", shell]), &["narrate", "dry-run"]);
    }
}

#[test]
fn every_command_has_a_manual_page() {
    let scratch = Scratch::new();
    assert_mentions(&scratch.run(&["man"]), &[".TH photolore 1", "photolore\\-narrate(1)"]);
    scratch.run(&["man", "--output", "man1"]);
    let pages = contents(&scratch.path("man1"));
    assert_mentions(str::from_utf8(&pages[std::path::Path::new("photolore-export-xmp.1")]).unwrap(), &["dry\\-run"]);
    assert!(!scratch.path("library").exists());
}

#[test]
fn no_color_turns_colour_off() {
    let scratch = Scratch::new();
    let is_coloured = |no_color: &str, argument| {
        let mut command = scratch.command(&[argument]);
        let output = command.env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color).output().unwrap();
        output.stdout.contains(&0x1b) || output.stderr.contains(&0x1b)
    };
    for argument in ["--help", "--wrong"] {
        assert!(is_coloured("", argument) && !is_coloured("1", argument));
    }
}

#[test]
fn a_closed_pipe_ends_every_output_quietly() {
    let scratch = Scratch::with_sample();
    let syntaxes = ["ttl", "nt", "rdf", "nq", "trig", "jsonld"].map(|syntax| format!("export rdf --format {syntax}"));
    let others = "export owl,export csv,export ics,export geojson --photos,export xmp -n,story Tasca,completions zsh,man,\
        photos,photos --format json,photos --format csv,events,explain Tasca,query timeline --format xml,--help";
    for line in syntaxes.iter().map(String::as_str).chain(others.split(',')) {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = scratch.command(&line.split(' ').collect::<Vec<_>>()).stdout(writer).output().unwrap();
        let messages = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && !messages.contains("error"), "{line}: {messages}");
    }
}
