//! Secrets that the words before them give away: "the password is …", `token: …`, `mysql -p…`, a cookie.

use std::ops::Range;

use super::{HIDDEN, random, run, runs};
use crate::text::among;

/// Words for what a person chose, so that the value need not be random. The last few are not English.
const CHOSEN: &str = "password passwords passwd passphrase passcode pass pwd pw pin passwort kennwort senha \
                      storepass keypass psk contraseña wachtwoord passe пароль";

/// Words for what a service issued.
const ISSUED: &str = "token tokens secret secrets key keys apikey credential credentials creds auth \
                      authorization bearer sig signature sessionid sessid sid pat dsn";

/// Words after which the value comes, however far back its name was.
const VERBS: &str = "is was ist est es";

/// Words that may stand between the name, or such a verb, and the value.
const LINKS: &str = "to be now still just should";

/// How many words later the value may come, as in "the key for the staging bucket is …".
const REACH: usize = 6;

/// Programs that take a password after a one-letter option.
const OPTIONS: &[(&str, &str)] = &[
    (
        "mysql mysqldump mysqladmin mysqlimport mariadb mariadb-dump mongo mongosh mongodump mongorestore",
        "-p",
    ),
    ("sshpass login 7z", "-p"),
    ("redis-cli valkey-cli http https", "-a"),
    ("curl", "-u"),
    ("curl", "--user"),
    ("sqlcmd zip unzip", "-P"),
    ("ldapsearch ldapmodify ldapadd", "-w"),
    ("smbclient", "-U"),
];

pub fn find(text: &str, secrets: &mut Vec<Range<usize>>) {
    named_values(text, secrets);
    values_named_afterwards(text, secrets);
    logins(text, secrets);
    pairs_in_code(text, secrets);
    command_options(text, secrets);
    cookies(text, secrets);
}

#[derive(Clone, Copy, PartialEq)]
enum Cue {
    Chosen,
    Issued,
}

fn named_values(text: &str, secrets: &mut Vec<Range<usize>>) {
    // The cue in force, how many words ago it was, and whether the next word is where its value would be.
    let mut open: Option<(Cue, usize, bool)> = None;
    let mut after_last = 0;
    for word in runs(text, |b| !b.is_ascii_whitespace() && !b"\"'`=:,;&?()[]{}<>".contains(&b)) {
        let gap = &text[std::mem::replace(&mut after_last, word.end)..word.start];
        let spelled = text[word.clone()].trim_end_matches('.');
        if let Some((cue, distance, is_next)) = open {
            let is_next = is_next || gap.contains([':', '=']);
            let value = match (cue, is_next) {
                _ if text[..word.start].ends_with('[') && spelled == HIDDEN.trim_matches(['[', ']']) => None,
                (Cue::Chosen, true) => {
                    // SQL has no link: `PASSWORD 'x'`.
                    let is_sql = text[..word.start].ends_with("PASSWORD '");
                    let is_linked = distance > 0 || is_sql || gap.contains([':', '=']);
                    chosen_value(text, word.start, is_linked, distance == 0 && gap == "=")
                }
                _ => None,
            };
            let value =
                value.or_else(|| is_issued(spelled, is_next).then(|| word.start..word.start + spelled.len()));
            let is_link = among(VERBS, spelled) || (is_next && among(LINKS, spelled));
            open = (distance < REACH && value.is_none()).then_some((cue, distance + 1, is_link));
            secrets.extend(value);
        }
        // Alone, these are ordinary verbs.
        let is_verb = among("pass Pass pin Pin", spelled)
            && ![":", "=", "\"", " is "].iter().any(|link| text[word.end..].starts_with(link));
        let cue = cue_of(spelled).filter(|_| !is_verb).or_else(|| cue_within(spelled, &text[word.end..]));
        open = cue.map(|cue| (cue, 0, true)).or(open);
    }
}

/// A variable such as `SECRET_KEY_BASE`, right before its value. In `KEY_COMMIT`, a commit id would be no secret.
fn cue_within(name: &str, after: &str) -> Option<Cue> {
    let is_secret =
        after.starts_with(['=', ':']) && name.split('_').any(|word| among("SECRET PASSWORD", word));
    is_secret.then_some(Cue::Issued)
}

/// The words between blanks, less the quotes and the punctuation around each.
fn bare_words(text: &str) -> Vec<Range<usize>> {
    let bare = |word: Range<usize>| {
        let rest = text[word.clone()].trim_start_matches(['"', '\'', '`', '(']);
        let start = word.end - rest.len();
        start..start + rest.trim_end_matches(['"', '\'', '`', ')', '.', ',', ';', '?']).len()
    };
    runs(text, |b| !b.is_ascii_whitespace()).map(bare).collect()
}

/// "Use … as the password", "… is my API key".
fn values_named_afterwards(text: &str, secrets: &mut Vec<Range<usize>>) {
    let words = bare_words(text);
    for (at, value) in words.iter().enumerate() {
        let mut later = words[at + 1..].iter().map(|word| &text[word.clone()]);
        if !later.next().is_some_and(|link| among("as is", link)) {
            continue;
        }
        let name = later.take(3).take_while(|word| !among("in of for with to on from that where", word));
        let spelled = &text[value.clone()];
        // A name such as `argon2id` may well be "the password hash", so this takes more than a digit.
        let is_key = |cue| is_issued(spelled, cue == Cue::Chosen || random::is_hex(spelled));
        if name.filter_map(cue_of).any(is_key) {
            secrets.push(value.clone());
        }
    }
}

/// Passwords that only their place gives away, in SQL, in a database's address or in a command.
fn logins(text: &str, secrets: &mut Vec<Range<usize>>) {
    let words = bare_words(text);
    let spelled = |at: usize| words.get(at).map_or("", |word| &text[word.clone()]);
    for (at, word) in words.iter().enumerate() {
        let between = |word: &Range<usize>, before: char, after: &str| {
            let (login, _) = text[word.clone()].rsplit_once(after)?;
            Some(word.start + login.find(before)? + 1..word.start + login.len())
        };
        let password = match spelled(at) {
            "IDENTIFIED" | "identified" if among("BY by", spelled(at + 1)) => {
                words.get(at + 2).filter(|value| text[..value.start].ends_with('\'')).cloned()
            }
            "sqlplus" => words.get(at + 1).and_then(|login| between(login, '/', "@")),
            "htpasswd" if spelled(at + 1).starts_with('-') && spelled(at + 1).contains('b') => {
                words.get(at + if spelled(at + 1).contains('n') { 3 } else { 4 }).cloned()
            }
            "echo" if (2..5).map(|ahead| spelled(at + ahead)).eq(["|", "sudo", "-S"]) => {
                words.get(at + 1).cloned()
            }
            _ => between(word, ':', "@tcp("),
        };
        let is_new =
            |password: &str| !password.is_empty() && !password.starts_with('$') && !password.contains(HIDDEN);
        secrets.extend(password.filter(|password| is_new(&text[password.clone()])));
    }
}

/// The second string of `auth=("bob", "…")` or `BasicAuth("bob", "…")`.
fn pairs_in_code(text: &str, secrets: &mut Vec<Range<usize>>) {
    for (at, opening) in text.match_indices("auth=(").chain(text.match_indices("BasicAuth(")) {
        let start = at + opening.len();
        let near = &text[start..text.floor_char_boundary(start + 200)];
        if let ["", user, between, password, _] = near.splitn(5, ['"', '\'']).collect::<Vec<_>>()[..]
            && between.trim() == ","
            && !password.is_empty()
        {
            let start = start + user.len() + between.len() + 3;
            secrets.push(start..start + password.len());
        }
    }
}

/// By the last word of a name, so `clientSecret` and `--db-pass` count and `monkey` does not.
fn cue_of(name: &str) -> Option<Cue> {
    let last = name.rsplit(['_', '-', '.', '/']).next()?;
    let capital =
        last.rfind(|c: char| c.is_ascii_uppercase()).filter(|_| !last.ends_with(char::is_uppercase));
    let last = Some(&last[capital.unwrap_or(0)..]).filter(|last| last.len() <= 16)?.to_lowercase();
    among(CHOSEN, &last).then_some(Cue::Chosen).or_else(|| among(ISSUED, &last).then_some(Cue::Issued))
}

/// A password: quoted after a link such as "is", assigned as in a shell, or with a digit or a sign that no word has.
fn chosen_value(text: &str, start: usize, is_linked: bool, is_assigned: bool) -> Option<Range<usize>> {
    let rest = &text[start..text.floor_char_boundary(start + 128)];
    let quote = text[..start].chars().next_back().filter(|&c| c == '"' || c == '\'');
    if let Some((value, _)) = quote.filter(|_| is_linked).and_then(|quote| rest.split_once(quote)) {
        return Some(start..start + value.len());
    }
    let value = rest[..run(rest.as_bytes(), |b| !b.is_ascii_whitespace())]
        .trim_end_matches(['.', ',', ';', '"', '\'', '`', ')', '?']);
    let is_odd = value.contains(|c: char| c.is_ascii_digit())
        || (is_assigned && !among("false False", value))
        || (is_linked && value.matches('-').count() >= 3)
        || value.trim_end_matches('!').contains(['!', '@', '#', '$', '%', '^', '*']);
    let is_code = value.contains(['/', '(']) || value.starts_with(['$', '#']) || is_file(value);
    (is_odd && !is_code && value.len() >= 5).then(|| start..start + value.len())
}

fn is_file(word: &str) -> bool {
    let extension = word.split(':').next().and_then(|name| name.rsplit_once('.'));
    extension.is_some_and(|(_, ending)| {
        (1..=4).contains(&ending.len()) && ending.bytes().all(|b| b.is_ascii_lowercase())
    })
}

/// Whether a word near a cue is a key. Right after the cue it takes less, and there a commit id is unlikely.
fn is_issued(word: &str, is_next: bool) -> bool {
    let digits = word.replace('-', "");
    if random::is_hex(&digits) {
        return match digits.len() {
            40 => is_next,
            length => length >= 16,
        };
    }
    word.len() >= 8
        && word.contains(char::is_alphabetic)
        && word.is_ascii()
        && !is_file(word)
        && random::bits(word) > if is_next { 0.0 } else { 7.0 }
}

fn command_options(text: &str, secrets: &mut Vec<Range<usize>>) {
    let mut program = "";
    let mut words = runs(text, |b| !b.is_ascii_whitespace()).peekable();
    while let Some(word) = words.next() {
        let spelled = text[word.clone()].trim_start_matches(['`', '(', '"', '\'']);
        let name = spelled.rsplit('/').next().unwrap_or_default();
        if !spelled.starts_with('-') {
            if among("&& || ; | docker podman", spelled)
                || OPTIONS.iter().any(|(programs, _)| among(programs, name))
            {
                program = name;
            }
            continue;
        }
        let mut options = OPTIONS.iter().filter(|(programs, _)| among(programs, program));
        let Some(glued) = options.find_map(|(_, option)| spelled.strip_prefix(option)) else { continue };
        let value = match words.peek() {
            _ if !glued.is_empty() => word.end - glued.len()..word.end,
            // After a bare `-p`, these ask for the password, and the next word is the database.
            Some(next) if !program.starts_with("mysql") && !program.starts_with("mariadb") => next.clone(),
            _ => continue,
        };
        let spelled = &text[value.clone()];
        let is_pair = among("curl http https smbclient", program);
        let password = if is_pair { spelled.find([':', '%']).map(|colon| colon + 1) } else { Some(0) };
        // Another option, or a variable, is no password.
        let is_other = |password: &str| password.starts_with(['-', '$']) || password.contains(HIDDEN);
        let password = password.filter(|&at| at < spelled.len() && !is_other(&spelled[at..]));
        secrets.extend(password.map(|at| value.start + at..value.end));
    }
}

/// The longer values of `Cookie: a=…; b=…`, as curl's option or as a header.
fn cookies(text: &str, secrets: &mut Vec<Range<usize>>) {
    let mut in_cookie = false;
    for word in runs(text, |b| !b.is_ascii_whitespace() && !b";\"'".contains(&b)) {
        let spelled = &text[word.clone()];
        let equals = spelled.find('=').filter(|_| in_cookie);
        let value = equals.map(|at| word.start + at + 1..word.end);
        secrets.extend(value.filter(|value| value.len() >= 8 && !text[value.clone()].contains(HIDDEN)));
        let name = spelled.trim_end_matches(':').rsplit('-').next().unwrap_or_default();
        in_cookie = equals.is_some() || name.eq_ignore_ascii_case("cookie") || (in_cookie && spelled == ":");
    }
}
