-- {"recorded":"2026-12-31T18:40:14.169006375Z","about":{"key":"mash_52T0tvsbNVEWVkYUw0xG-xPYQjoG0Zck","former_key":"mash_z-fvVKoKexKX-PU4teeahu53M97fdESA","api_token":"amp_OZVKCpVM-ztolZq93fYLarn84JA9gF3s893ua23i","room_ref":"rm_c8a50444b1fcf947"}}
PRAGMA auto_vacuum = 0;
PRAGMA application_id = 0;
PRAGMA user_version = 0;
BEGIN;
CREATE TABLE migrations (version BIGINT PRIMARY KEY);
INSERT INTO migrations VALUES (1);
INSERT INTO migrations VALUES (2);
CREATE TABLE rooms (
    id BIGINT PRIMARY KEY,
    label TEXT,
    epoch TEXT NOT NULL,
    -- The number of the newest record. Writers take this row's lock to raise it.
    seq BIGINT NOT NULL,
    -- The settings and purge watermarks that the log has led to, as JSON.
    policy TEXT NOT NULL,
    deleted BIGINT
);
INSERT INTO rooms VALUES (-3988777201876272825, 'The shop', 'mP6PQTbDhUlOYryf', 52, '{"settings":{"reconcile_mode":"approve","stream_diffs":false,"branch_memory":"on","token_mode":"off","retention_days":30,"scope":null,"window_min":null,"default_branch":null},"settings_seq":2,"settings_ts":1798742407527,"prompts_purged":1798742407466,"events_purged":null,"erased":{}}', NULL);
CREATE TABLE credentials (
    hash TEXT PRIMARY KEY,
    room BIGINT NOT NULL,
    kind TEXT NOT NULL,
    id TEXT NOT NULL,
    name TEXT NOT NULL,
    writes BIGINT NOT NULL,
    repos TEXT NOT NULL,
    created BIGINT NOT NULL,
    expires BIGINT,
    revoked BIGINT,
    used BIGINT
, member TEXT, maker TEXT, role TEXT, machine TEXT, version TEXT);
INSERT INTO credentials VALUES ('3d49efcd526aadc1a8ac26abd40d2691a06cf027a97e8a6b0a9b52af4b23c25c', -3988777201876272825, 'key', '', '', 1, '[]', 1798742407405, 1799001607493, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO credentials VALUES ('367268992e06066624f9135fe47c4217c8e9cbe045e896358cd90250612052b2', -3988777201876272825, 'personal', 'cr_0525f11cd246', 'vm', 1, '[]', 1798742407405, NULL, NULL, 1798742407405, 'ff8d9819fc0e12bf0d24892e45987e249a28dce836a85cad60e28eaaa8c6d976', NULL, NULL, 'a3bf43b1eba69edb7444045003d5f4d6e62deba5012e3f67da9f885e8cdcc4d7', '0.2.0');
INSERT INTO credentials VALUES ('ba6d63d4e8951f6146d4bc81d0a60cadda4a2c9eaa4f75e9697a3957307761c8', -3988777201876272825, 'key', '', '', 1, '[]', 1798742407493, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO credentials VALUES ('2beaee324072d2bdfed5085842b58b6cab01e686b59ac9b7e9b173222fe209bc', -3988777201876272825, 'api', 'tok_Pg4zvctKIalW', 'reader', 0, '[]', 1798742407558, 1801334407558, NULL, NULL, NULL, 'ff8d9819fc0e12bf0d24892e45987e249a28dce836a85cad60e28eaaa8c6d976', NULL, NULL, NULL);
INSERT INTO credentials VALUES ('c61c845f550049bc1e3a992d7ef9b77d607bd309df1d70fa761cccfe79b28ba4', -3988777201876272825, 'personal', 'cr_5ec029cd391f', 'vm', 1, '[]', 1798742407606, NULL, NULL, 1798742407606, '5ff860bf1190596c7188ab851db691f0f3169c453936e9e1eba2f9a47f7a0018', NULL, NULL, 'ff23e5b36d89d52e3a57e5229186bc3fd8239ae0e65b1dc69163f605e25d96d0', '0.2.0');
INSERT INTO credentials VALUES ('c447faa1c42b3ef9fbf6a0bbb323d0f6995242e0fb0f32a42814d9259fe54f67', -3988777201876272825, 'ci', 'cr_c630bcddccf3', '', 1, '[]', 1798742409416, 1806518409416, NULL, NULL, '8459419d4cfe6b1acac1499410aacffaf38450db924d1002c9dd1f563d1bda55', 'ff8d9819fc0e12bf0d24892e45987e249a28dce836a85cad60e28eaaa8c6d976', 'member', NULL, NULL);
INSERT INTO credentials VALUES ('7183fcc7af5e30c39fcc69e0fc67f52e88d01cc050387416276820c00d3ac7eb', -3988777201876272825, 'api', 'tok_HByblvMLvCyq', 'spare', 1, '[]', 1798742413736, 1806518413736, 1798742413789, NULL, NULL, 'ff8d9819fc0e12bf0d24892e45987e249a28dce836a85cad60e28eaaa8c6d976', NULL, NULL, NULL);
CREATE INDEX credentials_by_room ON credentials (room, kind);
CREATE TABLE records (
    room BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    ts BIGINT NOT NULL,
    received BIGINT NOT NULL,
    -- A digest, since a path may be longer than an entry of a PostgreSQL index.
    path BIGINT,
    -- The task hint as JSON, apart from the body so that one statement can purge it.
    hint TEXT,
    body TEXT NOT NULL,
    PRIMARY KEY (room, seq)
);
INSERT INTO records VALUES (-3988777201876272825, 1, 'UmguMi8qikThnWiJKhMy0-', 'purge', 1798742407466, 1798742407466, NULL, NULL, '{"report_id":"UmguMi8qikThnWiJKhMy0-","event_type":"purge","ts":1798742407466,"scope":"prompts"}');
INSERT INTO records VALUES (-3988777201876272825, 2, 'tIaVrNDftcP9qoKEpuWDrF', 'settings', 1798742407527, 1798742407527, NULL, NULL, '{"report_id":"tIaVrNDftcP9qoKEpuWDrF","event_type":"settings","ts":1798742407527,"settings":{"reconcile_mode":"approve","stream_diffs":false,"branch_memory":"on","token_mode":"off","retention_days":30,"scope":null,"window_min":null,"default_branch":null}}');
INSERT INTO records VALUES (-3988777201876272825, 3, 'TL_vLWqn0rwzPal0wO7Vnp', 'heartbeat', 1798742407643, 1798742407659, NULL, NULL, '{"report_id":"TL_vLWqn0rwzPal0wO7Vnp","event_type":"heartbeat","ts":1798742407643,"developer":"bob@example.com","session_id":"bob","git_branch":"soft","checkout_id":"co_KZcr9i1J91O3qJjc_reJ7W","client":"claude"}');
INSERT INTO records VALUES (-3988777201876272825, 4, '8QJNwzwfkWwQ-k6w1ivZus', 'session_start', 1798742407643, 1798742407659, NULL, NULL, '{"report_id":"8QJNwzwfkWwQ-k6w1ivZus","event_type":"session_start","ts":1798742407643,"developer":"bob@example.com","session_id":"bob","git_branch":"soft","checkout_id":"co_KZcr9i1J91O3qJjc_reJ7W","client":"claude"}');
INSERT INTO records VALUES (-3988777201876272825, 5, 'ulQ2WNL4h5sgUBtdAIbGpW', 'edit', 1798742407633, 1798742408996, -3180805561600310857, NULL, '{"report_id":"ulQ2WNL4h5sgUBtdAIbGpW","event_type":"edit","ts":1798742407633,"developer":"bob@example.com","session_id":"commit-e8c03e6","tool":"git-commit","file_path":"src/cart.ts","git_branch":"soft","checkout_id":"co_KZcr9i1J91O3qJjc_reJ7W","change_summary":"commit e8c03e6 · +1/-0 lines","commit":"e8c03e678e5900561b4997ffc401ea464d71a516","counter":1798742407575,"footprint":{"bases":[{"commit":"e8c03e678e5900561b4997ffc401ea464d71a516","state":"text","hunks":[]},{"commit":"c0b3c4674fc974a403741f13c26df3370a2ea726","state":"text","hunks":[[1,0,1,"6cce3e1919558859"]]}],"commits":["e8c03e678e5900561b4997ffc401ea464d71a516"],"disposable":true},"symbols":["total"],"exports":{"changes":[{"name":"total","change":"added"}],"uses":[]}}');
INSERT INTO records VALUES (-3988777201876272825, 6, '1yINeAee8umaoLEYr5Cu-D', 'session_end', 1798742407633, 1798742408996, NULL, NULL, '{"report_id":"1yINeAee8umaoLEYr5Cu-D","event_type":"session_end","ts":1798742407633,"developer":"bob@example.com","session_id":"commit-e8c03e6","tool":"git-commit","git_branch":"soft","checkout_id":"co_KZcr9i1J91O3qJjc_reJ7W","end_reason":"other","commit":"e8c03e678e5900561b4997ffc401ea464d71a516"}');
INSERT INTO records VALUES (-3988777201876272825, 7, 'BGLfA7uCr98tXoduf8DW0M', 'prompt', 1798742409008, 1798742409011, NULL, '"Add soft deletes"', '{"report_id":"BGLfA7uCr98tXoduf8DW0M","event_type":"prompt","ts":1798742409008,"developer":"bob@example.com","session_id":"bob","git_branch":"soft","prompt_id":"p__SuoWBVlJjUs","checkout_id":"co_KZcr9i1J91O3qJjc_reJ7W","client":"claude"}');
INSERT INTO records VALUES (-3988777201876272825, 8, 'srzqFleEthSzzzM1eSy5m-', 'edit', 1798742409067, 1798742409073, 5357814235311345619, '"Add soft deletes"', '{"report_id":"srzqFleEthSzzzM1eSy5m-","event_type":"edit","ts":1798742409067,"developer":"bob@example.com","session_id":"bob","tool":"Edit","file_path":"notes.txt","git_branch":"soft","prompt_id":"p__SuoWBVlJjUs","checkout_id":"co_KZcr9i1J91O3qJjc_reJ7W","change_summary":"+1/-1 lines","client":"claude","counter":1798742407576,"footprint":{"bases":[{"commit":"e8c03e678e5900561b4997ffc401ea464d71a516","state":"text","hunks":[[4,1,1,"d4ac352691c58248"]]},{"commit":"c0b3c4674fc974a403741f13c26df3370a2ea726","state":"text","hunks":[[4,1,1,"10db692708a119b4"]]}],"disposable":true}}');
INSERT INTO records VALUES (-3988777201876272825, 9, 'b96W2sOKCxjsOybKvoXHQA', 'edit', 1798742409124, 1798742409131, 5357814235311345619, '"Add soft deletes"', '{"report_id":"b96W2sOKCxjsOybKvoXHQA","event_type":"edit","ts":1798742409124,"developer":"bob@example.com","session_id":"bob","tool":"Edit","file_path":"notes.txt","git_branch":"soft","prompt_id":"p__SuoWBVlJjUs","checkout_id":"co_KZcr9i1J91O3qJjc_reJ7W","change_summary":"+1/-1 lines","client":"claude","counter":1798742407577,"footprint":{"bases":[{"commit":"e8c03e678e5900561b4997ffc401ea464d71a516","state":"text","hunks":[[4,1,1,"d4ac352691c58248"],[29,1,1,"df8dad4cc7bcb7cd"]]},{"commit":"c0b3c4674fc974a403741f13c26df3370a2ea726","state":"text","hunks":[[4,1,1,"10db692708a119b4"],[29,1,1,"d51f81d3312d39f4"]]}],"disposable":true}}');
INSERT INTO records VALUES (-3988777201876272825, 10, 'fWsMeZ-bqTX6K_E2yjpcGP', 'edit', 1798742409181, 1798742409189, 5357814235311345619, '"Add soft deletes"', '{"report_id":"fWsMeZ-bqTX6K_E2yjpcGP","event_type":"edit","ts":1798742409181,"developer":"bob@example.com","session_id":"bob","tool":"Edit","file_path":"notes.txt","git_branch":"soft","prompt_id":"p__SuoWBVlJjUs","checkout_id":"co_KZcr9i1J91O3qJjc_reJ7W","change_summary":"+1/-1 lines","client":"claude","counter":1798742407578,"footprint":{"bases":[{"commit":"e8c03e678e5900561b4997ffc401ea464d71a516","state":"text","hunks":[[4,1,1,"d4ac352691c58248"],[29,1,1,"df8dad4cc7bcb7cd"],[34,1,1,"8ca62d0ab42e7b70"]]},{"commit":"c0b3c4674fc974a403741f13c26df3370a2ea726","state":"text","hunks":[[4,1,1,"10db692708a119b4"],[29,1,1,"d51f81d3312d39f4"],[34,1,1,"0811a38cb7f132cd"]]}],"disposable":true}}');
INSERT INTO records VALUES (-3988777201876272825, 11, 'aBtbuZJm0il9NnJh4yARuA', 'edit', 1798742409240, 1798742409246, 5529742490025390951, '"Add soft deletes"', '{"report_id":"aBtbuZJm0il9NnJh4yARuA","event_type":"edit","ts":1798742409240,"developer":"bob@example.com","session_id":"bob","tool":"Edit","file_path":"src/user.ts","git_branch":"soft","prompt_id":"p__SuoWBVlJjUs","checkout_id":"co_KZcr9i1J91O3qJjc_reJ7W","change_summary":"+1/-1 lines","client":"claude","counter":1798742407579,"footprint":{"bases":[{"commit":"e8c03e678e5900561b4997ffc401ea464d71a516","state":"text","hunks":[[0,1,1,"5a267f47b1eeb1db"]]},{"commit":"c0b3c4674fc974a403741f13c26df3370a2ea726","state":"text","hunks":[[0,1,1,"200b12ddb9f58550"]]}],"disposable":true},"symbols":["addUser","createUser"],"exports":{"changes":[{"name":"createUser","change":"renamed","to":"addUser"}],"uses":[]}}');
INSERT INTO records VALUES (-3988777201876272825, 12, 'FsLnXZVpMQZeNGoxzVz9Y3', 'heartbeat', 1798742409289, 1798742409301, NULL, NULL, '{"report_id":"FsLnXZVpMQZeNGoxzVz9Y3","event_type":"heartbeat","ts":1798742409289,"developer":"bob@example.com","session_id":"idle","git_branch":"soft","checkout_id":"co_KZcr9i1J91O3qJjc_reJ7W","client":"claude"}');
INSERT INTO records VALUES (-3988777201876272825, 13, 'IsXDqnVkeGSUvf-9UsROpo', 'prompt', 1798742409291, 1798742409301, NULL, '"Think it over"', '{"report_id":"IsXDqnVkeGSUvf-9UsROpo","event_type":"prompt","ts":1798742409291,"developer":"bob@example.com","session_id":"idle","git_branch":"soft","prompt_id":"p_jyZUBh3GPCOf","checkout_id":"co_KZcr9i1J91O3qJjc_reJ7W","client":"claude"}');
INSERT INTO records VALUES (-3988777201876272825, 14, 'c_62377daed237b320', 'claim', 1798742409353, 1798742409357, NULL, NULL, '{"report_id":"c_62377daed237b320","event_type":"claim","ts":1798742409353,"developer":"bob@example.com","session_id":"person-co_KZcr9i1J91O3qJjc_reJ7W","git_branch":"soft","checkout_id":"co_KZcr9i1J91O3qJjc_reJ7W","claim":{"id":"c_62377daed237b320","task":"Write the plan","paths":["docs/plan.md"],"symbols":["plan"],"until":null,"created_ts":1798742409353,"expires_ts":1798749609353}}');
INSERT INTO records VALUES (-3988777201876272825, 15, 'I5ksHC4DU403n_-dOgxj4j', 'edit', 1798742409396, 1798742409396, 5357814235311345619, '"Ünïcode, and ''quotes''"', '{"report_id":"I5ksHC4DU403n_-dOgxj4j","event_type":"edit","ts":1798742409396,"developer":"carol@example.com","session_id":"carol","tool":"Edit","file_path":"notes.txt","git_branch":"old"}');
INSERT INTO records VALUES (-3988777201876272825, 16, 'xp3bfZQBVENEoiG9f0nhqS', 'other', 1798742409398, 1798742409398, NULL, NULL, '{"report_id":"xp3bfZQBVENEoiG9f0nhqS","event_type":"other","ts":1798742409398,"developer":"carol@example.com","session_id":"carol","reported_type":"novel"}');
INSERT INTO records VALUES (-3988777201876272825, 17, 'qFx47q79ofy5I0rJY2fY6X', 'branch_settled', 1798742409399, 1798742409399, NULL, NULL, '{"report_id":"qFx47q79ofy5I0rJY2fY6X","event_type":"branch_settled","ts":1798742409399,"developer":"carol@example.com","session_id":"carol","settlement":{"state":"gone","branch":"old","commits":[],"files":[],"dirty":[],"into":null,"checkout_id":null,"at":null,"own_only":true}}');
INSERT INTO records VALUES (-3988777201876272825, 18, 'qFx47q79ofy5I0rJY2fY6X-1', 'settled', 1798742409399, 1798742409399, NULL, NULL, '{"report_id":"qFx47q79ofy5I0rJY2fY6X-1","event_type":"settled","ts":1798742409399,"developer":"carol@example.com","git_branch":"old","settled":"gone","cause":"qFx47q79ofy5I0rJY2fY6X"}');
INSERT INTO records VALUES (-3988777201876272825, 19, 'hcIxah9PmO9wRlFFWfxecP', 'edit', 1798742409427, 1798742410792, -1144375293845352508, NULL, '{"report_id":"hcIxah9PmO9wRlFFWfxecP","event_type":"edit","ts":1798742409427,"developer":"alice@example.com","session_id":"commit-0791a55","tool":"git-commit","file_path":"a.txt","git_branch":"brief","checkout_id":"<checkout>","change_summary":"commit 0791a55 · +1/-0 lines","commit":"0791a555f49d9b8d02e096d3a1ea9505929129d5","counter":1798742407399,"footprint":{"bases":[{"commit":"0791a555f49d9b8d02e096d3a1ea9505929129d5","state":"text","hunks":[]},{"commit":"c0b3c4674fc974a403741f13c26df3370a2ea726","state":"text","hunks":[[0,0,1,"68d3bda240be920e"]]}],"commits":["0791a555f49d9b8d02e096d3a1ea9505929129d5"],"disposable":true}}');
INSERT INTO records VALUES (-3988777201876272825, 20, 'UciYVLvV38woLgIv0aPtaF', 'session_end', 1798742409427, 1798742410792, NULL, NULL, '{"report_id":"UciYVLvV38woLgIv0aPtaF","event_type":"session_end","ts":1798742409427,"developer":"alice@example.com","session_id":"commit-0791a55","tool":"git-commit","git_branch":"brief","checkout_id":"<checkout>","end_reason":"other","commit":"0791a555f49d9b8d02e096d3a1ea9505929129d5"}');
INSERT INTO records VALUES (-3988777201876272825, 21, 'c_7716afa47c4f8472', 'claim', 1798742410804, 1798742410808, NULL, NULL, '{"report_id":"c_7716afa47c4f8472","event_type":"claim","ts":1798742410804,"developer":"alice@example.com","session_id":"person-<checkout>","git_branch":"brief","checkout_id":"<checkout>","claim":{"id":"c_7716afa47c4f8472","task":"A brief branch","paths":["a.txt"],"symbols":[],"until":"merged","created_ts":1798742410804,"expires_ts":1801334410804}}');
INSERT INTO records VALUES (-3988777201876272825, 22, 'w5snR5b83Oy0V_gsyhoQbI', 'settled', 1798742410835, 1798742410849, NULL, NULL, '{"report_id":"w5snR5b83Oy0V_gsyhoQbI","event_type":"settled","ts":1798742410835,"developer":"alice@example.com","session_id":"person-<checkout>","git_branch":"brief","checkout_id":"<checkout>","settled":"gone"}');
INSERT INTO records VALUES (-3988777201876272825, 23, 'W8XWPd9pxkBIT9yAo5W10g', 'footprint', 1798742410837, 1798742410849, -1144375293845352508, NULL, '{"report_id":"W8XWPd9pxkBIT9yAo5W10g","event_type":"footprint","ts":1798742410837,"developer":"alice@example.com","session_id":"worktree-PURvEBEy","tool":"worktree","file_path":"a.txt","git_branch":"brief","checkout_id":"<checkout>","counter":1798742407400,"footprint":{"bases":[]}}');
INSERT INTO records VALUES (-3988777201876272825, 24, 'c_591bb3cbcbe954f2', 'claim', 1798742410856, 1798742410860, NULL, NULL, '{"report_id":"c_591bb3cbcbe954f2","event_type":"claim","ts":1798742410856,"developer":"alice@example.com","session_id":"person-<checkout>","git_branch":"main","checkout_id":"<checkout>","claim":{"id":"c_591bb3cbcbe954f2","task":"A second thought","paths":["b.txt"],"symbols":[],"until":null,"created_ts":1798742410856,"expires_ts":1798749610856}}');
INSERT INTO records VALUES (-3988777201876272825, 25, 't6ecj4of1nlJFV7cM1ZcLh', 'release', 1798742410892, 1798742410896, NULL, NULL, '{"report_id":"t6ecj4of1nlJFV7cM1ZcLh","event_type":"release","ts":1798742410892,"developer":"alice@example.com","session_id":"person-<checkout>","git_branch":"main","checkout_id":"<checkout>","released":["c_591bb3cbcbe954f2"]}');
INSERT INTO records VALUES (-3988777201876272825, 26, 'S3Lu2R_Ka9NOD_tSqmyAKx', 'heartbeat', 1798742410952, 1798742410976, NULL, NULL, '{"report_id":"S3Lu2R_Ka9NOD_tSqmyAKx","event_type":"heartbeat","ts":1798742410952,"developer":"alice@example.com","session_id":"earlier","git_branch":"tidy","checkout_id":"<checkout>","client":"claude"}');
INSERT INTO records VALUES (-3988777201876272825, 27, 'gI85h9gPbFZ9GakvstgPEJ', 'edit', 1798742410979, 1798742410985, -3180805561600310857, NULL, '{"report_id":"gI85h9gPbFZ9GakvstgPEJ","event_type":"edit","ts":1798742410979,"developer":"alice@example.com","session_id":"earlier","tool":"Bash","file_path":"src/cart.ts","git_branch":"tidy","checkout_id":"<checkout>","change_summary":"changed by a Bash command","agent_type":"flex-frontend","client":"claude","agent_id":"helper","counter":1798742407401,"footprint":{"bases":[{"commit":"c0b3c4674fc974a403741f13c26df3370a2ea726","state":"text","hunks":[[1,0,1,"de11d388f15e8d5f"]]}],"disposable":true},"exports":{"changes":[],"uses":[]}}');
INSERT INTO records VALUES (-3988777201876272825, 28, 'JvKpjESzpBB6QOpf5gcR_g', 'heartbeat', 1798742411045, 1798742411057, NULL, NULL, '{"report_id":"JvKpjESzpBB6QOpf5gcR_g","event_type":"heartbeat","ts":1798742411045,"developer":"alice@example.com","session_id":"earlier","git_branch":"tidy","checkout_id":"<checkout>","client":"claude"}');
INSERT INTO records VALUES (-3988777201876272825, 29, '_TyKeX6murVICr9qs-crPm', 'undone', 1798742411074, 1798742411077, -3180805561600310857, NULL, '{"report_id":"_TyKeX6murVICr9qs-crPm","event_type":"undone","ts":1798742411074,"developer":"alice@example.com","session_id":"worktree-PURvEBEy","tool":"worktree","file_path":"src/cart.ts","git_branch":"tidy","checkout_id":"<checkout>","undone":{"sessions":["earlier"],"back":false}}');
INSERT INTO records VALUES (-3988777201876272825, 30, 'z9SYfEtCw3DhJWFupSWZoe', 'footprint', 1798742411089, 1798742411092, -3180805561600310857, NULL, '{"report_id":"z9SYfEtCw3DhJWFupSWZoe","event_type":"footprint","ts":1798742411089,"developer":"alice@example.com","session_id":"worktree-PURvEBEy","tool":"worktree","file_path":"src/cart.ts","git_branch":"tidy","checkout_id":"<checkout>","counter":1798742407402,"footprint":{"bases":[]},"exports":{"changes":[],"uses":[]}}');
INSERT INTO records VALUES (-3988777201876272825, 31, '85PdASn02pTmmWcozYP1Hh', 'session_end', 1798742411118, 1798742411122, NULL, NULL, '{"report_id":"85PdASn02pTmmWcozYP1Hh","event_type":"session_end","ts":1798742411118,"developer":"alice@example.com","session_id":"earlier","git_branch":"tidy","checkout_id":"<checkout>","end_reason":"exit","client":"claude"}');
INSERT INTO records VALUES (-3988777201876272825, 32, 'J0oYk5tQ5oLDuNEFhd5HS-', 'heartbeat', 1798742411129, 1798742411135, NULL, NULL, '{"report_id":"J0oYk5tQ5oLDuNEFhd5HS-","event_type":"heartbeat","ts":1798742411129,"developer":"alice@example.com","session_id":"alice","git_branch":"tidy","checkout_id":"<checkout>","client":"claude"}');
INSERT INTO records VALUES (-3988777201876272825, 33, 'TJ6dp0xbjHKGeq8v146PO4', 'session_start', 1798742411130, 1798742411135, NULL, NULL, '{"report_id":"TJ6dp0xbjHKGeq8v146PO4","event_type":"session_start","ts":1798742411130,"developer":"alice@example.com","session_id":"alice","git_branch":"tidy","checkout_id":"<checkout>","client":"claude"}');
INSERT INTO records VALUES (-3988777201876272825, 34, 'vn9SuYvLvKar2DwqCwb5kI', 'prompt', 1798742411164, 1798742411169, NULL, '"Tidy the notes"', '{"report_id":"vn9SuYvLvKar2DwqCwb5kI","event_type":"prompt","ts":1798742411164,"developer":"alice@example.com","session_id":"alice","git_branch":"tidy","prompt_id":"p_H9-LyFH8MpGZ","checkout_id":"<checkout>","client":"claude"}');
INSERT INTO records VALUES (-3988777201876272825, 35, 'pPcfUFzFvfVx8Qq_66BOoD', 'edit', 1798742411228, 1798742411232, 5357814235311345619, '"Tidy the notes"', '{"report_id":"pPcfUFzFvfVx8Qq_66BOoD","event_type":"edit","ts":1798742411228,"developer":"alice@example.com","session_id":"alice","tool":"Edit","file_path":"notes.txt","git_branch":"tidy","prompt_id":"p_H9-LyFH8MpGZ","checkout_id":"<checkout>","change_summary":"+1/-1 lines","client":"claude","counter":1798742407403,"footprint":{"bases":[{"commit":"c0b3c4674fc974a403741f13c26df3370a2ea726","state":"text","hunks":[[4,1,1,"d71969712da1db9f"]]}],"disposable":true}}');
INSERT INTO records VALUES (-3988777201876272825, 36, 'hpWP82jXgv7DUtnCleE5-J', 'heartbeat', 1798742411267, 1798742411274, NULL, NULL, '{"report_id":"hpWP82jXgv7DUtnCleE5-J","event_type":"heartbeat","ts":1798742411267,"developer":"alice@example.com","session_id":"alice","git_branch":"tidy","checkout_id":"<checkout>","client":"claude"}');
INSERT INTO records VALUES (-3988777201876272825, 37, '1T6QQDkbNi3ZTlx-KQQVb0', 'resolution', 1798742411330, 1798742411334, 5357814235311345619, NULL, '{"report_id":"1T6QQDkbNi3ZTlx-KQQVb0","event_type":"resolution","ts":1798742411330,"developer":"alice@example.com","session_id":"alice","file_path":"notes.txt","git_branch":"tidy","checkout_id":"<checkout>","client":"claude","resolution":{"outcome":"dismissed","url":null,"note":"We have talked","developers":["alice@example.com","bob@example.com","carol@example.com"],"pairs":[[{"developer":"alice@example.com","session_id":"alice"},{"developer":"bob@example.com","session_id":"bob"}],[{"developer":"alice@example.com","session_id":"alice"},{"developer":"carol@example.com","session_id":"carol"}]]}}');
INSERT INTO records VALUES (-3988777201876272825, 38, 'X8GJro2wnynQzoNHWpElUc', 'heartbeat', 1798742413338, 1798742413344, NULL, NULL, '{"report_id":"X8GJro2wnynQzoNHWpElUc","event_type":"heartbeat","ts":1798742413338,"developer":"alice@example.com","session_id":"later","git_branch":"tidy","checkout_id":"<checkout>","client":"claude"}');
INSERT INTO records VALUES (-3988777201876272825, 39, 'lCn19lWCjDB6p3Yugb4Oha', 'edit', 1798742413355, 1798742413359, 7208996406462006398, NULL, '{"report_id":"lCn19lWCjDB6p3Yugb4Oha","event_type":"edit","ts":1798742413355,"developer":"alice@example.com","session_id":"later","tool":"Write","file_path":"later.txt","git_branch":"tidy","checkout_id":"<checkout>","change_summary":"wrote 1 line","agent_type":"flex-frontend","client":"claude","agent_id":"helper","counter":1798742407404,"footprint":{"bases":[{"commit":"c0b3c4674fc974a403741f13c26df3370a2ea726","state":"text","hunks":[[0,0,1,"9fafe10ae1d10345"]]}],"disposable":true}}');
INSERT INTO records VALUES (-3988777201876272825, 40, 'c_9dc9335ac878f8dd', 'claim', 1798742413617, 1798742413621, NULL, NULL, '{"report_id":"c_9dc9335ac878f8dd","event_type":"claim","ts":1798742413617,"developer":"alice@example.com","session_id":"person-<checkout>","git_branch":"tidy","checkout_id":"<checkout>","claim":{"id":"c_9dc9335ac878f8dd","task":"Documenting","paths":["docs"],"symbols":[],"until":null,"created_ts":1798742413617,"expires_ts":1798749613617}}');
INSERT INTO records VALUES (-3988777201876272825, 41, 'kbT8OIVBwxFkPeBmpTUOQk', 'heartbeat', 1798742413886, 1798742413891, NULL, NULL, '{"report_id":"kbT8OIVBwxFkPeBmpTUOQk","event_type":"heartbeat","ts":1798742413886,"developer":"alice@example.com","session_id":"json quiet","git_branch":"tidy","checkout_id":"<checkout>","client":"acme"}');
INSERT INTO records VALUES (-3988777201876272825, 42, 'FPMkKd7QMWKliEkvS6nxZZ', 'heartbeat', 1798742413899, 1798742413908, NULL, NULL, '{"report_id":"FPMkKd7QMWKliEkvS6nxZZ","event_type":"heartbeat","ts":1798742413899,"developer":"alice@example.com","session_id":"json conflict","git_branch":"tidy","checkout_id":"<checkout>","client":"acme"}');
INSERT INTO records VALUES (-3988777201876272825, 43, '3rTru5t3PgEe3f7WnV9N_j', 'heartbeat', 1798742413916, 1798742413924, NULL, NULL, '{"report_id":"3rTru5t3PgEe3f7WnV9N_j","event_type":"heartbeat","ts":1798742413916,"developer":"alice@example.com","session_id":"json strict","git_branch":"tidy","checkout_id":"<checkout>","client":"acme"}');
INSERT INTO records VALUES (-3988777201876272825, 44, 'sY6rtF18H9eimyxNS1u9Yg', 'heartbeat', 1798742413932, 1798742413937, NULL, NULL, '{"report_id":"sY6rtF18H9eimyxNS1u9Yg","event_type":"heartbeat","ts":1798742413932,"developer":"alice@example.com","session_id":"plain quiet","git_branch":"tidy","checkout_id":"<checkout>","client":"acme"}');
INSERT INTO records VALUES (-3988777201876272825, 45, 'bjjjCGEJLFWLKXDEU_UKl4', 'heartbeat', 1798742413944, 1798742413953, NULL, NULL, '{"report_id":"bjjjCGEJLFWLKXDEU_UKl4","event_type":"heartbeat","ts":1798742413944,"developer":"alice@example.com","session_id":"plain conflict","git_branch":"tidy","checkout_id":"<checkout>","client":"acme"}');
INSERT INTO records VALUES (-3988777201876272825, 46, 'z9tTyhYrdh0gISkjBxLPOT', 'heartbeat', 1798742413961, 1798742413970, NULL, NULL, '{"report_id":"z9tTyhYrdh0gISkjBxLPOT","event_type":"heartbeat","ts":1798742413961,"developer":"alice@example.com","session_id":"plain strict","git_branch":"tidy","checkout_id":"<checkout>","client":"acme"}');
INSERT INTO records VALUES (-3988777201876272825, 47, 'Z-hkVAeeZnjXOcltSc2e0J', 'heartbeat', 1798742413978, 1798742413983, NULL, NULL, '{"report_id":"Z-hkVAeeZnjXOcltSc2e0J","event_type":"heartbeat","ts":1798742413978,"developer":"alice@example.com","session_id":"claude quiet","git_branch":"tidy","checkout_id":"<checkout>","client":"acme"}');
INSERT INTO records VALUES (-3988777201876272825, 48, 'I3FpUxBXh2N2P0G_q4yGZR', 'heartbeat', 1798742413991, 1798742414001, NULL, NULL, '{"report_id":"I3FpUxBXh2N2P0G_q4yGZR","event_type":"heartbeat","ts":1798742413991,"developer":"alice@example.com","session_id":"claude conflict","git_branch":"tidy","checkout_id":"<checkout>","client":"acme"}');
INSERT INTO records VALUES (-3988777201876272825, 49, 'uFSQd2e0NK5LkvB-90iBRR', 'heartbeat', 1798742414008, 1798742414016, NULL, NULL, '{"report_id":"uFSQd2e0NK5LkvB-90iBRR","event_type":"heartbeat","ts":1798742414008,"developer":"alice@example.com","session_id":"claude strict","git_branch":"tidy","checkout_id":"<checkout>","client":"acme"}');
INSERT INTO records VALUES (-3988777201876272825, 50, 'UI71z2BEqDLuSYAyk82Tna', 'heartbeat', 1798742414025, 1798742414030, NULL, NULL, '{"report_id":"UI71z2BEqDLuSYAyk82Tna","event_type":"heartbeat","ts":1798742414025,"developer":"alice@example.com","session_id":"deny-once quiet","git_branch":"tidy","checkout_id":"<checkout>","client":"acme"}');
INSERT INTO records VALUES (-3988777201876272825, 51, 'KE7FL_KExq4SeChgZ-QvUc', 'heartbeat', 1798742414039, 1798742414049, NULL, NULL, '{"report_id":"KE7FL_KExq4SeChgZ-QvUc","event_type":"heartbeat","ts":1798742414039,"developer":"alice@example.com","session_id":"deny-once conflict","git_branch":"tidy","checkout_id":"<checkout>","client":"acme"}');
INSERT INTO records VALUES (-3988777201876272825, 52, 'qOL70GoswDWxr8N2lSpq4z', 'heartbeat', 1798742414058, 1798742414067, NULL, NULL, '{"report_id":"qOL70GoswDWxr8N2lSpq4z","event_type":"heartbeat","ts":1798742414058,"developer":"alice@example.com","session_id":"deny-once strict","git_branch":"tidy","checkout_id":"<checkout>","client":"acme"}');
CREATE UNIQUE INDEX records_by_id ON records (room, id);
CREATE INDEX records_by_kind ON records (room, kind, ts);
CREATE INDEX records_by_path ON records (room, path, ts) WHERE path IS NOT NULL;
CREATE TABLE audit (
    room BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    ts BIGINT NOT NULL,
    action TEXT NOT NULL,
    actor TEXT NOT NULL,
    detail TEXT NOT NULL,
    PRIMARY KEY (room, seq)
);
INSERT INTO audit VALUES (-3988777201876272825, 1, 1798742407405, 'create', 'alice@example.com', 'The shop');
INSERT INTO audit VALUES (-3988777201876272825, 2, 1798742407466, 'purge', 'alice@example.com', 'prompts, 0 affected');
INSERT INTO audit VALUES (-3988777201876272825, 3, 1798742407493, 'rotate', 'alice@example.com', 'the old key ends at 2027-01-03T18:40:07.493Z');
INSERT INTO audit VALUES (-3988777201876272825, 4, 1798742407527, 'settings', 'alice@example.com', '{"retention_days":30}');
INSERT INTO audit VALUES (-3988777201876272825, 5, 1798742407558, 'api_token_create', 'alice@example.com', 'reader');
INSERT INTO audit VALUES (-3988777201876272825, 6, 1798742407606, 'join', 'bob@example.com', 'as member on vm, with the room''s key');
INSERT INTO audit VALUES (-3988777201876272825, 7, 1798742409416, 'invite', 'alice@example.com', 'ci cr_c630bcddccf3 for builds, as member');
INSERT INTO audit VALUES (-3988777201876272825, 8, 1798742413736, 'api_token_create', 'alice@example.com', 'spare');
INSERT INTO audit VALUES (-3988777201876272825, 9, 1798742413789, 'api_token_revoke', 'alice@example.com', 'tok_HByblvMLvCyq');
CREATE TABLE members (
    room BIGINT NOT NULL,
    -- A digest of the name in lower case.
    id TEXT NOT NULL,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    joined BIGINT NOT NULL,
    -- The row stays, so that nobody else can take the name.
    removed BIGINT,
    PRIMARY KEY (room, id)
);
INSERT INTO members VALUES (-3988777201876272825, 'ff8d9819fc0e12bf0d24892e45987e249a28dce836a85cad60e28eaaa8c6d976', 'alice@example.com', 'admin', 1798742407405, NULL);
INSERT INTO members VALUES (-3988777201876272825, '5ff860bf1190596c7188ab851db691f0f3169c453936e9e1eba2f9a47f7a0018', 'bob@example.com', 'member', 1798742407606, NULL);
INSERT INTO members VALUES (-3988777201876272825, '8459419d4cfe6b1acac1499410aacffaf38450db924d1002c9dd1f563d1bda55', 'builds', 'member', 1798742409416, NULL);
CREATE INDEX admins ON members (room) WHERE role = 'admin' AND removed IS NULL;
CREATE TABLE checkouts (
    room BIGINT NOT NULL,
    id TEXT NOT NULL,
    member TEXT NOT NULL,
    machine TEXT,
    seen BIGINT NOT NULL,
    PRIMARY KEY (room, id)
);
INSERT INTO checkouts VALUES (-3988777201876272825, '6f5d2d6530ad0b7ebd89a5ee8450cfd0689108c2f0f17adc81078783b763d1e4', '5ff860bf1190596c7188ab851db691f0f3169c453936e9e1eba2f9a47f7a0018', 'ff23e5b36d89d52e3a57e5229186bc3fd8239ae0e65b1dc69163f605e25d96d0', 1798742407659);
INSERT INTO checkouts VALUES (-3988777201876272825, 'b830b4fc3080788af88e51bc7b90b888852055b8c94302509951a7b90d462df6', 'ff8d9819fc0e12bf0d24892e45987e249a28dce836a85cad60e28eaaa8c6d976', 'a3bf43b1eba69edb7444045003d5f4d6e62deba5012e3f67da9f885e8cdcc4d7', 1798742410792);
COMMIT;
PRAGMA journal_mode = 'wal';
