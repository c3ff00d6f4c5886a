use super::*;

#[track_caller]
fn check(text: &str, masked: &str) {
    assert_eq!(mask(text), masked);
    assert_eq!(mask(masked), masked, "masking twice changes nothing");
}

#[test]
fn keys_need_a_word_boundary_and_a_long_enough_tail() {
    for (prefixes, least) in [
        ("sk- pk- rk- sk_live_ rk_live_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ AKIA", 16),
        ("glpat-", 20),
        ("amu_ amp_ amt_ mash_", 12),
        ("npm_", 36),
        ("AIza", 30),
        ("xoxa- xoxb- xoxp- xoxr-", 10),
    ] {
        for prefix in prefixes.split(' ') {
            let short = format!("{prefix}{}", &"TEST".repeat(9)[..least - 1]);
            check(&format!("é{short}7, {short} a{short}7"), &format!("é[hidden], {short} a{short}7"));
        }
    }
}

#[test]
fn other_shapes_are_masked() {
    check("a BEARER abc.def~ghi+jkl/mn== b", "a [hidden] b");
    check("eyJ0123456789.0123456789.0123456789!", "[hidden]!");
    check("a -----BEGIN KEY-----\nabc\n-----END KEY----- b", "a [hidden] b");
    check("a -----BEGIN KEY-----\nabc", "a [hidden]");
    check("Password: hunter2 DB_PASSWORD=é ok", "[hidden] [hidden] ok");
    check("APP_SECRET='a b' GH_TOKEN=x MY_API_KEY = y x-api-key: z", "[hidden] [hidden] [hidden] x-[hidden]");
    check("{\"passwd\": \"a b\" }", "{\"[hidden] }");
    check("postgres://me:p@ss@db/app", "postgres://[hidden]@db/app");
}

#[test]
fn a_secret_that_begins_inside_another_is_masked_to_its_own_end() {
    check("Bearer DATABASE_PASSWORD = hunter2 ok", "[hidden] ok");
    check("AUTH_TOKEN=Bearer 0123456789abcdef ok", "[hidden] ok");
    check("private_key: -----BEGIN RSA KEY-----\nabc\n-----END RSA KEY----- ok", "[hidden] ok");
    check("password: password = hunter2 ok", "[hidden] ok");
    check(&"sk-".repeat(10_000), "[hidden]");
}

#[test]
fn prose_is_left_alone() {
    for text in ["the password form", "unexpected token: }", "ssh://git@host:22/a@b", "bearer of news"] {
        check(text, text);
    }
    let repetitive = "eyJ-string-".repeat(5_000);
    check(&repetitive, &repetitive);
}

const LOWER: &str = "abcdefghijklmnopqrstuvwxyz";
const UPPER: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const DIGITS: &str = "0123456789";

/// Of 300 prompts with a fresh secret at `{}`, how many give away eight characters of it in a row.
fn leaks(prompt: &str, alphabet: &str, length: usize) -> usize {
    let mut dice = fastrand::Rng::with_seed(15);
    let leaks = |_: &usize| {
        let secret: String =
            (0..length).map(|_| char::from(alphabet.as_bytes()[dice.usize(..alphabet.len())])).collect();
        let stored = crate::text::clean(&prompt.replace("{}", &secret), 500);
        assert_eq!(crate::text::clean(&stored, 500), stored, "masking twice changes nothing");
        (0..=length - 8).any(|at| stored.contains(&secret[at..at + 8]))
    };
    (0..300).filter(leaks).count()
}

#[test]
fn pasted_credentials_do_not_leak() {
    let (mixed, hex) = (&format!("{LOWER}{UPPER}{DIGITS}"), &format!("{DIGITS}abcdef"));
    let (letters, small) = (&format!("{LOWER}{UPPER}"), &format!("{LOWER}{DIGITS}"));
    let (base32, base64, url) = (&format!("{UPPER}234567"), &format!("{mixed}+/"), &format!("{mixed}-_"));
    let mut leaking = Vec::new();
    for (prompt, alphabet, length) in [
        ("Fetch the weights with hf_{}", letters, 34),
        ("The role has ASIA{} now", base32, 16),
        ("and for AWS {} too", base64, 40),
        ("Try dop_v1_{}", hex, 64),
        ("Try ya29.{}", url, 100),
        ("Try SG.{}", url, 66),
        ("Try acme_live_{} on their sandbox", mixed, 24),
        ("Try acme_{} on their sandbox", hex, 40),
        ("Twilio gave me SK{}", hex, 32),
        ("Datadog wants {}", hex, 32),
        ("Sign with 0x{}", hex, 64),
        ("Sign with {}", hex, 64),
        ("Use {}", mixed, 32),
        ("Use {}", small, 32),
        ("The seed is {}", base32, 32),
        ("AccountName=shop;AccountKey={}==;EndpointSuffix=example.com", base64, 86),
        ("Post to https://hooks.example.com/services/T01/B02/{}", mixed, 24),
        ("Post to https://example.com/api/webhooks/123456789012345678/{}", url, 68),
        ("Open https://example.com/export?token={}&page=2", hex, 32),
        ("Open https://example.com/blob?sv=2024&sig={}%3D", mixed, 43),
        ("Our API key is {}", hex, 40),
        ("The key for the staging bucket is {}", mixed, 16),
        ("curl -u deploy:{} https://example.com", letters, 10),
        ("curl -H 'Authorization: Basic {}' https://example.com", mixed, 28),
        ("mysql -u root -p{} shop", &LOWER.to_owned(), 10),
        ("sshpass -p {} ssh box", &LOWER.to_owned(), 10),
        ("docker login -u me -p {} registry.example.com", mixed, 10),
        ("redis-cli -h cache -a {} ping", mixed, 10),
        ("deploy --password {} --force", mixed, 14),
        ("Cookie: theme=dark; sid={}; other=1", small, 12),
        ("Log in, the password is {} for now", mixed, 14),
        ("Das Passwort ist {}", mixed, 14),
        ("{\"clientId\": \"shop\", \"clientSecret\": \"{}\"}", mixed, 16),
        ("registry:\n  token: {}\n  port: 443", mixed, 16),
        ("<password>{}</password>", mixed, 16),
        ("Use {} as the password", mixed, 14),
        ("{} is the API key", hex, 40),
        ("SECRET_KEY_BASE={}", hex, 40),
        ("Try {}", &format!("{mixed}!@#$%^&*"), 24),
    ] {
        // A short random string sometimes spells something like a name.
        leaking.extend(Some((prompt, leaks(prompt, alphabet, length))).filter(|(_, leaks)| *leaks > 3));
    }
    assert_eq!(leaking, []);
}

#[test]
fn a_chosen_password_need_not_be_random() {
    check("the password is hunter2, thanks", "the password is [hidden], thanks");
    check("set the admin password to Summer2026! now", "set the admin password to [hidden] now");
    check("my passphrase is 'correct horse' ok", "my passphrase is '[hidden]' ok");
    check("get(url, auth=('bob', 'open sesame'))", "get(url, auth=('bob', '[hidden]'))");
    check("user admin, pw p@ssword", "user admin, pw [hidden]");
    check("the token is 123e4567-e89b-12d3-a456-426614174000.", "the token is [hidden].");
}

#[test]
fn a_password_is_known_by_its_place() {
    for (text, password) in [
        ("DB_PASS={} make", "swordfish"),
        ("the password is {}", "correct-horse-battery-staple"),
        ("postgres://{}@db/app", "me:pa/ss"),
        ("CREATE USER bob IDENTIFIED BY '{}';", "swordfish"),
        ("ALTER ROLE bob PASSWORD '{}';", "swordfish"),
        ("bob:{}@tcp(db:3306)/shop", "swordfish"),
        ("sqlplus scott/{}@orcl", "swordfish"),
        ("htpasswd -bc users bob {}", "swordfish"),
        ("smbclient -U bob%{}", "swordfish"),
        ("echo {} | sudo -S ls", "swordfish"),
        ("keytool -storepass {}", "hunter2"),
        ("log in with admin / {}", "Xk9#mP2$vL7q"),
    ] {
        check(&text.replace("{}", password), &text.replace("{}", HIDDEN));
    }
}

#[test]
fn paths_names_and_ids_stay_readable() {
    let id = "9fceb02d0ae598e95dc970b74767f19372d61af8";
    for text in [
        &format!("Revert {id}, which broke the token refresh in {id}, and compare {id}..{}", &id[..12]),
        &format!("See https://example.com/acme/shop/blob/{id}/src/auth/key.ts#L10"),
        &format!("Revert commit {id}{}", &id[..24]),
        "Order 123e4567-e89b-12d3-a456-426614174000 fails in dist/assets/index-BxK3a9Qz.js",
        "Rename parseX509CertFromPkcs12Bundle and XMLHttpRequestEventTarget to TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256",
        "Build for x86_64-unknown-linux-gnu with k8s/i18n/a11y-e2e.config.v2.yaml",
        "Fix db/migrate/20240501123000_add_api_keys.rb on feature/SHOP-1234-add-oauth2-login",
        "The password is checked twice, the password field is in LoginForm2.tsx, and the key is userId",
        "Make the tests pass in auth2/token.ts, then pass utf8 to the tokenizer",
        "const accessToken = await fetchAccessToken(session);",
        "mkdir -p build && git push -u origin main && docker run -p 8080:80 -u 1000:1000 app",
        "mysql -u root -p shop && curl -u $USER:$PASS https://example.com",
        "The cookie banner sets theme=midnight",
        "docker login fails, and so does docker run -p 8080:80 app",
        "Use argon2id as the password hash, and orderId2 is the key",
        &format!("{id} is where the token broke"),
        "Rows are identified by name, in UserController#showV2 and x*Math2Utils&&isReady",
        "Open http://localhost:3000/@bob and http://localhost:$PORT/@vite/client with PWD=/srv/app",
    ] {
        check(text, text);
    }
}

#[test]
fn a_key_is_found_wherever_it_is_in_a_long_text() {
    // Only the vendors' rules know this one.
    let key = "otpauth://totp/shop?secret=ABABABABABABABAB";
    for before in (0..3000).step_by(37) {
        let text = format!("{}é {key} {}", "a".repeat(before), "and so on ".repeat(200));
        assert!(!mask(&text).contains("ABABABAB"), "{before}");
        let after_blanks = format!("{}{key}", " ".repeat(before * 3));
        assert!(!crate::text::clean(&after_blanks, 100).contains("ABABABAB"), "{before}");
    }
}
