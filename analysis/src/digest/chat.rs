//! A digest as the bodies of Slack and Telegram messages.
//!
//! Teammates' text is escaped and set as code, in which neither service finds markup, links or mentions. Lengths are
//! UTF-16 units of the escaped text, which is the most that either service could count.

use serde_json::{Value, json};

use super::wording::{Line, Page, Piece, Section};

/// Slack allows 150, and 3,000 in a section.
const SLACK_HEADER: usize = 148;
const SLACK_SECTION: usize = 2900;
/// Slack has been seen to refuse blocks of about 13,200 characters in all. This also keeps them far below 50.
const SLACK_MESSAGE: usize = 12_000;
/// Telegram allows 4,096.
const TELEGRAM_MESSAGE: usize = 3800;
/// Telegram ignores formatting after the 100th entity, which would bring mentions and links to life.
const TELEGRAM_ENTITIES: usize = 90;
/// A line has seven pieces of teammates' text at most, so it always fits in a section.
const THEIR_PIECE: usize = 300;

fn length(text: &str) -> usize {
    text.encode_utf16().count()
}

/// Escapes `&`, `<` and `>`, and cuts between characters so that no entity is split.
fn escaped(text: &str, most: usize) -> String {
    let (mut out, mut room, mut buffer) = (String::new(), most - 1, [0; 4]);
    for c in text.chars() {
        let piece = match c {
            '&' => "&amp;",
            '<' => "&lt;",
            '>' => "&gt;",
            c => c.encode_utf8(&mut buffer),
        };
        let Some(left) = room.checked_sub(length(piece)) else { return out + "…" };
        room = left;
        out.push_str(piece);
    }
    out
}

fn marked_up(line: &Line, code: fn(String) -> String) -> String {
    line.render(|ours| escaped(ours, SLACK_SECTION), |theirs| code(escaped(theirs, THEIR_PIECE)))
}

/// Joins lines into as few texts as `fits` allows.
fn packed(lines: impl IntoIterator<Item = String>, fits: impl Fn(&str) -> bool) -> Vec<String> {
    let mut texts: Vec<String> = Vec::new();
    for line in lines {
        match texts.last_mut().map(|last| (format!("{last}\n{line}"), last)) {
            Some((joined, last)) if fits(&joined) => *last = joined,
            _ => texts.push(line.trim_start().to_owned()),
        }
    }
    texts
}

/// The body for an incoming webhook.
pub fn slack(page: &Page) -> Value {
    // Slack has no escape for the backtick that would end a code span.
    let item = |line: &Line| format!("• {}", marked_up(line, |text| format!("`{}`", text.replace('`', "'"))));
    let uncut = |section: &Section| (section.heading, section.lines.iter().map(item).collect(), false);
    let mut sections: Vec<(&str, Vec<String>, bool)> = page.sections.iter().map(uncut).collect();
    // The longest section gives way, so that a crowd of people cannot push the hot zones out.
    let size = |lines: &[String]| lines.iter().map(|line| length(line) + 1).sum::<usize>();
    while sections.iter().map(|(_, lines, _)| size(lines)).sum::<usize>() > SLACK_MESSAGE {
        if let Some((_, lines, is_cut)) = sections.iter_mut().max_by_key(|(_, lines, _)| size(lines)) {
            *is_cut = lines.pop().is_some();
        }
    }
    let texts = sections.into_iter().flat_map(|(heading, lines, is_cut)| {
        let end = is_cut.then(|| "… cut to fit".to_owned());
        let lines = [format!("*{heading}*")].into_iter().chain(lines).chain(end);
        packed(lines, |text| length(text) <= SLACK_SECTION)
    });
    let title = escaped(&page.title.render(str::to_owned, str::to_owned), SLACK_HEADER);
    let header = json!({"type": "header", "text": {"type": "plain_text", "text": title, "emoji": false}});
    let section =
        |text| json!({"type": "section", "text": {"type": "mrkdwn", "text": text, "verbatim": true}});
    let blocks: Vec<Value> =
        [header].into_iter().chain([page.headline.clone()].into_iter().chain(texts).map(section)).collect();
    let text = format!("agentmash digest: {}", page.headline);
    json!({"text": text, "blocks": blocks, "unfurl_links": false, "unfurl_media": false})
}

/// The bodies for `sendMessage`, in order.
pub fn telegram(page: &Page, chat_id: Option<&str>) -> Vec<Value> {
    let html = |line: &Line| marked_up(line, |text| format!("<code>{text}</code>"));
    let sections = page.sections.iter().flat_map(|section| {
        let mut lines: Vec<String> = section.lines.iter().map(|line| format!("• {}", html(line))).collect();
        // A heading travels with its first line, so that it never ends a message.
        if let Some(first) = lines.first_mut() {
            *first = format!("\n<b>{}</b>\n{first}", section.heading);
        }
        lines
    });
    let headline = Line(vec![Piece::Ours(page.headline.clone())]);
    let fits =
        |text: &str| length(text) <= TELEGRAM_MESSAGE && text.matches("</").count() <= TELEGRAM_ENTITIES;
    let texts = packed([html(&page.title), html(&headline)].into_iter().chain(sections), fits);
    let body = |text| json!({"chat_id": chat_id, "text": text, "parse_mode": "HTML", "disable_web_page_preview": true});
    texts.into_iter().map(body).collect()
}
