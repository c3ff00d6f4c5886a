//! A team's name, slug and members, and the files that teams need.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{MEMBERS, Member};
use crate::base::failure::failure;

const SKILLS: [(&str, &str); 2] = [
    ("crew-protocol", include_str!("skills/crew-protocol.md")),
    ("run-crew", include_str!("skills/run-crew.md")),
];
const MAX_SLUG: usize = 40;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Team {
    pub slug: String,
    pub name: String,
    pub members: Vec<String>,
}

impl Team {
    pub fn has(&self, member: &Member) -> bool {
        self.members.iter().any(|name| name == member.name)
    }

    /// Makes the members those that `belongs` picks, and the conductor.
    pub fn choose(&mut self, belongs: impl Fn(&Self, &Member) -> bool) {
        let chosen =
            MEMBERS.iter().filter(|member| member.name == super::CONDUCTOR.name || belongs(self, member));
        self.members = chosen.map(|member| member.name.to_owned()).collect();
    }

    /// The name goes into a skill, where these characters would end a string or run a command.
    pub fn check(&self) -> Result<()> {
        let Self { name, slug, members } = self;
        let is_unsafe = name.contains(['"', '\\', '$', '!', '`']) || analysis::text::printable(name) != *name;
        if is_unsafe || name.contains(char::is_control) || !(1..=60).contains(&name.chars().count()) {
            let fix = "Use 1 to 60 characters, with no control character, \", \\, $, ! or backtick.";
            return Err(failure(format!("`{name}` cannot be a team's name"), fix));
        }
        if !is_slug(slug) {
            let fix = "Give --slug up to 40 lower-case letters, digits and hyphens, with no hyphen first.";
            return Err(failure(format!("`{slug}` cannot be the slug of the team {name}"), fix));
        }
        let unknown = members.iter().find(|name| !MEMBERS.iter().any(|member| member.name == **name));
        unknown.map_or(Ok(()), |name| {
            Err(failure(format!("this version has no crew member `{name}`"), "Update agentmash."))
        })
    }

    fn skill(&self) -> String {
        let members = MEMBERS.iter().filter(|member| self.has(member));
        let lines: Vec<_> = members.map(|member| format!("- `{}`: {}.", member.name, member.job())).collect();
        let skill = include_str!("skills/team.md").replace("{members}", &lines.join("\n"));
        skill.replace("{slug}", &self.slug).replace("{name}", &self.name)
    }
}

fn is_slug(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    (1..=MAX_SLUG).contains(&text.len()) && !text.starts_with('-') && text.bytes().all(is_allowed)
}

pub fn slug_of(name: &str) -> String {
    const CYRILLIC: &str = "абвгдеёжзийклмнопрстуфхцчшщъыьэюяєіїґ";
    const LATIN: &str = "a,b,v,g,d,e,e,zh,z,i,y,k,l,m,n,o,p,r,s,t,u,f,kh,ts,ch,sh,shch,,y,,e,yu,ya,ye,i,yi,g";
    let mut slug = String::new();
    for letter in name.to_lowercase().chars() {
        match CYRILLIC.chars().zip(LATIN.split(',')).find(|(from, _)| *from == letter) {
            Some((_, latin)) => slug += latin,
            None if letter.is_ascii_alphanumeric() => slug.push(letter),
            None if slug.is_empty() || slug.ends_with('-') => (),
            None => slug.push('-'),
        }
    }
    slug.truncate(MAX_SLUG);
    slug.trim_end_matches('-').to_owned()
}

fn skill_path(name: &str) -> String {
    format!(".claude/skills/{name}/SKILL.md")
}

fn member_path(member: &Member) -> String {
    format!(".claude/agents/{}.md", member.name)
}

/// Each file that these teams need, by its path in the checkout.
pub fn files(teams: &[Team]) -> BTreeMap<String, String> {
    let members = MEMBERS.iter().filter(|member| teams.iter().any(|team| team.has(member)));
    let shared = SKILLS.iter().filter(|_| !teams.is_empty());
    members
        .map(|member| (member_path(member), member.definition.to_owned()))
        .chain(shared.map(|(name, text)| (skill_path(name), (*text).to_owned())))
        .chain(teams.iter().map(|team| (skill_path(&format!("team-{}", team.slug)), team.skill())))
        .collect()
}

/// Whether a team could have written this path. A manifest comes with a clone, and may list anything.
pub fn could_write(path: &str) -> bool {
    let slug = path.strip_prefix(".claude/skills/team-").and_then(|rest| rest.strip_suffix("/SKILL.md"));
    slug.is_some_and(is_slug)
        || SKILLS.iter().any(|(name, _)| skill_path(name) == path)
        || MEMBERS.iter().any(|member| member_path(member) == path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slugs() {
        assert_eq!(slug_of("  Web & API (v2)"), "web-api-v2");
        assert_eq!(slug_of("Моя Команда"), "moya-komanda");
        assert_eq!(slug_of("设计"), "");
        assert_eq!(slug_of(&"abc ".repeat(15)).len(), 39);
    }

    #[test]
    fn a_name_cannot_break_out_of_its_skill() {
        let check = |name: &str| Team { slug: "a".into(), name: name.into(), members: Vec::new() }.check();
        assert!(check("Ann's: crew").is_ok());
        for name in ["", "a\"b", "a\nb", "!`ls`", "$1", &"x".repeat(61)] {
            assert!(check(name).is_err(), "{name}");
        }
    }

    #[test]
    fn only_a_teams_own_paths_count() {
        assert!(could_write(".claude/skills/team-web/SKILL.md") && could_write(".claude/agents/probe-qa.md"));
        assert!(!could_write(".claude/skills/team-../../../x/SKILL.md") && !could_write("README.md"));
    }
}
