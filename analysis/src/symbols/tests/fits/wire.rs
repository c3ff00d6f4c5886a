use super::{broken, changes_in, outline, sites_of};
use crate::symbols::fit::{Manner, Why, breaks};
use crate::symbols::shape::wire::veil;
use crate::symbols::{Change, How, Used, Work};

const IMPORT: &str = "import { f } from './a';\n";

/// What another machine reads of `work`, and the text that it gets.
fn sent(mut work: Work) -> (Work, String) {
    veil(&mut work);
    let json = serde_json::to_string(&work).unwrap();
    (serde_json::from_str(&json).unwrap(), json)
}

#[test]
fn a_shape_is_judged_alike_with_no_word_of_its_source() {
    let text = "export function f(secretA: SecretType, o?: { secretB?: 'secretC'«¦; secretD: 1» }) {}";
    let (work, json) = sent(Work { changes: changes_in("a.ts", text), ..Work::default() });
    assert!(!json.to_lowercase().contains("secret"), "{json}");
    let judge = |call: &str| broken("a.ts", &work.changes, ("b.ts", &format!("{IMPORT}{call}")));
    assert_eq!(judge("f(x);"), None);
    assert_eq!(judge("f(x, { secretD: 1 });"), None);
    assert!(matches!(judge("f(x, {});").unwrap().broken.unwrap().why, Why::Missing(_)));
}

#[test]
fn a_use_is_sent_with_not_even_a_digest_of_its_literals() {
    let of = |call: &str| {
        let user = outline("b.ts", &format!("{IMPORT}{call}"));
        let uses = vec![Used { path: "a.ts".into(), name: "f".into(), sites: Some(sites_of(&user, "f")) }];
        sent(Work { uses, loose: Some(user.handling.unwrap().loose.clone()), ..Work::default() })
    };
    let (work, json) = of("f('hunter2', { secretKey: 1234 }).secretPart === 'a';");
    assert!(!json.contains("secret"), "{json}");
    assert_eq!(json, of("f('other', { secretKey: 5 }).secretPart === 'b';").1);
    let manner =
        Manner { path: "b.ts", sites: work.uses[0].sites.as_ref().unwrap(), loose: &[], is_veiled: true };
    let count = |text| breaks("a.ts", "f", changes_in("a.ts", text)[0].shape.as_ref().unwrap(), manner).len();
    assert_eq!(count("export function f(a: «string | 1¦string», b: X«¦, c?: X») {}"), 0);
    assert_eq!(count("export function f(a: string, b: X«¦, c: X») {}"), 1);
}

#[test]
fn a_change_with_no_readable_shape_breaks_every_use() {
    for json in
        [r#"{"name":"f","change":"signature"}"#, r#"{"name":"f","change":"signature","shape":{"later":1}}"#]
    {
        let change: Change = serde_json::from_str(json).unwrap();
        assert_eq!(change, Change::new("f", How::Signature));
        assert!(broken("a.ts", &[change], ("b.ts", IMPORT)).is_some());
    }
}

#[test]
fn shapes_are_dropped_before_a_record_grows_large() {
    let text: String = (0..200).map(|n| format!("export function f{n}(a: A, b: B«¦, c: C») {{}}¶")).collect();
    let (work, json) = sent(Work { changes: changes_in("a.ts", &text), ..Work::default() });
    assert_eq!(work.changes.len(), 200);
    assert!(work.changes[0].shape.is_some() && work.changes[199].shape.is_none());
    assert!(json.len() < 24 << 10, "{}", json.len());
}
