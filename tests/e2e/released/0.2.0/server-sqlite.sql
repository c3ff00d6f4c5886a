-- {"recorded":"2026-12-31T16:02:07.823991029Z","about":{"key":"mash_UMac22F65hw-xC2VtIdPY8iXmGPzzc73","former_key":"mash__Delh94galglwlPwq8A6zTaQhFSNkvnb","api_token":"amp_9LMgf6N90E8HrtSsuKQXOMTtp6OTFikqx1jvGRdb","room_ref":"rm_a9ab0a8f922032f2"}}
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
INSERT INTO rooms VALUES (-6220866848534023438, 'The shop', '5-CG-p3M-Eu0jBir', 52, '{"settings":{"reconcile_mode":"approve","stream_diffs":false,"branch_memory":"on","token_mode":"off","retention_days":30,"scope":null,"window_min":null,"default_branch":null},"settings_seq":2,"settings_ts":1798732847306,"prompts_purged":1798732846317,"events_purged":null,"erased":{}}', NULL);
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
INSERT INTO credentials VALUES ('780c2a6bcedfe249e0c7d7006111498fea104d2a8e3c116354d27fc4c80a7666', -6220866848534023438, 'key', '', '', 1, '[]', 1798732845632, 1798992046726, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO credentials VALUES ('fb54c6befe09f7586433dcd455cec24493698a6eed6a0e60f7b1c8f3b99d4b98', -6220866848534023438, 'personal', 'cr_defc45f2edd2', 'vm', 1, '[]', 1798732845632, NULL, NULL, 1798732923476, 'ff8d9819fc0e12bf0d24892e45987e249a28dce836a85cad60e28eaaa8c6d976', NULL, NULL, 'df52265d4eaf9238ad3ab3c8b590f4d376993e2c9784a079c461f38da0192042', '0.2.0');
INSERT INTO credentials VALUES ('b6560a5e1a15e3555929fad6f31c630fbcb71d01b059d9c3ba6bfc1d495e562a', -6220866848534023438, 'key', '', '', 1, '[]', 1798732846726, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO credentials VALUES ('a7a3b7340566e4d1bb5c19df824fd803f69a8438341359cc664273ca20827d04', -6220866848534023438, 'api', 'tok_B-yoPtPptmJC', 'reader', 0, '[]', 1798732847683, 1801324847683, NULL, NULL, NULL, 'ff8d9819fc0e12bf0d24892e45987e249a28dce836a85cad60e28eaaa8c6d976', NULL, NULL, NULL);
INSERT INTO credentials VALUES ('b4e7def07b9560983b8eb65b55d68bf6bf4b9455f48189fff5b0855d3ea26427', -6220866848534023438, 'personal', 'cr_fd8e36522366', 'vm', 1, '[]', 1798732848430, NULL, NULL, 1798732848430, '5ff860bf1190596c7188ab851db691f0f3169c453936e9e1eba2f9a47f7a0018', NULL, NULL, 'a6058135b4840664cbf9e9b96acf1c380603960200c1a0b58f83e3a142295aaf', '0.2.0');
INSERT INTO credentials VALUES ('97ad5831ab31b5d1a5cae73e749a65b5aa5663d08685a0e876ed735594809255', -6220866848534023438, 'ci', 'cr_577aaa392c7a', '', 1, '[]', 1798732855616, 1806508855616, NULL, NULL, '8459419d4cfe6b1acac1499410aacffaf38450db924d1002c9dd1f563d1bda55', 'ff8d9819fc0e12bf0d24892e45987e249a28dce836a85cad60e28eaaa8c6d976', 'member', NULL, NULL);
INSERT INTO credentials VALUES ('5cd5ee69caa7bc73e880c6197b8c24e5a1d14506144fb09b712020b27381662c', -6220866848534023438, 'api', 'tok_SQ1IIMJxiTmG', 'spare', 1, '[]', 1798732921726, 1806508921726, 1798732923487, NULL, NULL, 'ff8d9819fc0e12bf0d24892e45987e249a28dce836a85cad60e28eaaa8c6d976', NULL, NULL, NULL);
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
INSERT INTO records VALUES (-6220866848534023438, 1, 'OteCYydPeCliYc9yx2i4nS', 'purge', 1798732846317, 1798732846317, NULL, NULL, '{"report_id":"OteCYydPeCliYc9yx2i4nS","event_type":"purge","ts":1798732846317,"scope":"prompts"}');
INSERT INTO records VALUES (-6220866848534023438, 2, 'mJ7JhNYZ5ymJxu5Rcy0Y0d', 'settings', 1798732847306, 1798732847306, NULL, NULL, '{"report_id":"mJ7JhNYZ5ymJxu5Rcy0Y0d","event_type":"settings","ts":1798732847306,"settings":{"reconcile_mode":"approve","stream_diffs":false,"branch_memory":"on","token_mode":"off","retention_days":30,"scope":null,"window_min":null,"default_branch":null}}');
INSERT INTO records VALUES (-6220866848534023438, 3, 'T4yZaUg8vy5fm9Qg4zszk0', 'heartbeat', 1798732849439, 1798732849711, NULL, NULL, '{"report_id":"T4yZaUg8vy5fm9Qg4zszk0","event_type":"heartbeat","ts":1798732849439,"developer":"bob@example.com","session_id":"bob","git_branch":"soft","checkout_id":"co_CfBBVukbRCg6ehTasmVae9","client":"claude"}');
INSERT INTO records VALUES (-6220866848534023438, 4, 'fMLtwamCIzJtijSsWxovzK', 'session_start', 1798732849440, 1798732849711, NULL, NULL, '{"report_id":"fMLtwamCIzJtijSsWxovzK","event_type":"session_start","ts":1798732849440,"developer":"bob@example.com","session_id":"bob","git_branch":"soft","checkout_id":"co_CfBBVukbRCg6ehTasmVae9","client":"claude"}');
INSERT INTO records VALUES (-6220866848534023438, 5, 'iPxLl-EpFy5xXq--jMucMw', 'edit', 1798732849195, 1798732850859, -3180805561600310857, NULL, '{"report_id":"iPxLl-EpFy5xXq--jMucMw","event_type":"edit","ts":1798732849195,"developer":"bob@example.com","session_id":"commit-e2b9b3e","tool":"git-commit","file_path":"src/cart.ts","git_branch":"soft","checkout_id":"co_CfBBVukbRCg6ehTasmVae9","change_summary":"commit e2b9b3e · +1/-0 lines","commit":"e2b9b3e9cf617ed7d1b8a9585cace7db753fed5d","counter":1798732848059,"footprint":{"bases":[{"commit":"e2b9b3e9cf617ed7d1b8a9585cace7db753fed5d","state":"text","hunks":[]},{"commit":"c0b3c4674fc974a403741f13c26df3370a2ea726","state":"text","hunks":[[1,0,1,"6cce3e1919558859"]]}],"commits":["e2b9b3e9cf617ed7d1b8a9585cace7db753fed5d"]},"symbols":["total"],"exports":{"changes":[{"name":"total","change":"added"}],"uses":[]}}');
INSERT INTO records VALUES (-6220866848534023438, 6, 'cUv8lBA7uTgexQvT2TPwH2', 'session_end', 1798732849195, 1798732850859, NULL, NULL, '{"report_id":"cUv8lBA7uTgexQvT2TPwH2","event_type":"session_end","ts":1798732849195,"developer":"bob@example.com","session_id":"commit-e2b9b3e","tool":"git-commit","git_branch":"soft","checkout_id":"co_CfBBVukbRCg6ehTasmVae9","end_reason":"other","commit":"e2b9b3e9cf617ed7d1b8a9585cace7db753fed5d"}');
INSERT INTO records VALUES (-6220866848534023438, 7, '3eLnQFjT142mmrYe4bB5AR', 'prompt', 1798732850996, 1798732851059, NULL, '"Add soft deletes"', '{"report_id":"3eLnQFjT142mmrYe4bB5AR","event_type":"prompt","ts":1798732850996,"developer":"bob@example.com","session_id":"bob","git_branch":"soft","prompt_id":"p_-D6WBSthZ1Wy","checkout_id":"co_CfBBVukbRCg6ehTasmVae9","client":"claude"}');
INSERT INTO records VALUES (-6220866848534023438, 8, 'YWLLKwuvYFBeRQ8TBqZde7', 'edit', 1798732851674, 1798732851715, 5357814235311345619, '"Add soft deletes"', '{"report_id":"YWLLKwuvYFBeRQ8TBqZde7","event_type":"edit","ts":1798732851674,"developer":"bob@example.com","session_id":"bob","tool":"Edit","file_path":"notes.txt","git_branch":"soft","prompt_id":"p_-D6WBSthZ1Wy","checkout_id":"co_CfBBVukbRCg6ehTasmVae9","change_summary":"+1/-1 lines","client":"claude","counter":1798732848060,"footprint":{"bases":[{"commit":"e2b9b3e9cf617ed7d1b8a9585cace7db753fed5d","state":"text","hunks":[[4,1,1,"d4ac352691c58248"]]},{"commit":"c0b3c4674fc974a403741f13c26df3370a2ea726","state":"text","hunks":[[4,1,1,"10db692708a119b4"]]}]}}');
INSERT INTO records VALUES (-6220866848534023438, 9, 'm3jPARP6sJKB7zoZmuXVX3', 'edit', 1798732852077, 1798732852152, 5357814235311345619, '"Add soft deletes"', '{"report_id":"m3jPARP6sJKB7zoZmuXVX3","event_type":"edit","ts":1798732852077,"developer":"bob@example.com","session_id":"bob","tool":"Edit","file_path":"notes.txt","git_branch":"soft","prompt_id":"p_-D6WBSthZ1Wy","checkout_id":"co_CfBBVukbRCg6ehTasmVae9","change_summary":"+1/-1 lines","client":"claude","counter":1798732848061,"footprint":{"bases":[{"commit":"e2b9b3e9cf617ed7d1b8a9585cace7db753fed5d","state":"text","hunks":[[4,1,1,"d4ac352691c58248"],[29,1,1,"df8dad4cc7bcb7cd"]]},{"commit":"c0b3c4674fc974a403741f13c26df3370a2ea726","state":"text","hunks":[[4,1,1,"10db692708a119b4"],[29,1,1,"d51f81d3312d39f4"]]}]}}');
INSERT INTO records VALUES (-6220866848534023438, 10, 'nFUWxDIo26c__0LwsMbf6Z', 'edit', 1798732852601, 1798732852785, 5357814235311345619, '"Add soft deletes"', '{"report_id":"nFUWxDIo26c__0LwsMbf6Z","event_type":"edit","ts":1798732852601,"developer":"bob@example.com","session_id":"bob","tool":"Edit","file_path":"notes.txt","git_branch":"soft","prompt_id":"p_-D6WBSthZ1Wy","checkout_id":"co_CfBBVukbRCg6ehTasmVae9","change_summary":"+1/-1 lines","client":"claude","counter":1798732848062,"footprint":{"bases":[{"commit":"e2b9b3e9cf617ed7d1b8a9585cace7db753fed5d","state":"text","hunks":[[4,1,1,"d4ac352691c58248"],[29,1,1,"df8dad4cc7bcb7cd"],[34,1,1,"8ca62d0ab42e7b70"]]},{"commit":"c0b3c4674fc974a403741f13c26df3370a2ea726","state":"text","hunks":[[4,1,1,"10db692708a119b4"],[29,1,1,"d51f81d3312d39f4"],[34,1,1,"0811a38cb7f132cd"]]}]}}');
INSERT INTO records VALUES (-6220866848534023438, 11, 'doiL_-0UxE3RqXs-fpvanQ', 'edit', 1798732853205, 1798732853332, 5529742490025390951, '"Add soft deletes"', '{"report_id":"doiL_-0UxE3RqXs-fpvanQ","event_type":"edit","ts":1798732853205,"developer":"bob@example.com","session_id":"bob","tool":"Edit","file_path":"src/user.ts","git_branch":"soft","prompt_id":"p_-D6WBSthZ1Wy","checkout_id":"co_CfBBVukbRCg6ehTasmVae9","change_summary":"+1/-1 lines","client":"claude","counter":1798732848063,"footprint":{"bases":[{"commit":"e2b9b3e9cf617ed7d1b8a9585cace7db753fed5d","state":"text","hunks":[[0,1,1,"5a267f47b1eeb1db"]]},{"commit":"c0b3c4674fc974a403741f13c26df3370a2ea726","state":"text","hunks":[[0,1,1,"200b12ddb9f58550"]]}]},"symbols":["addUser","createUser"],"exports":{"changes":[{"name":"createUser","change":"renamed","to":"addUser"}],"uses":[]}}');
INSERT INTO records VALUES (-6220866848534023438, 12, '8N81Sd2fWTRhXLgwtoyGBm', 'heartbeat', 1798732853720, 1798732853951, NULL, NULL, '{"report_id":"8N81Sd2fWTRhXLgwtoyGBm","event_type":"heartbeat","ts":1798732853720,"developer":"bob@example.com","session_id":"idle","git_branch":"soft","checkout_id":"co_CfBBVukbRCg6ehTasmVae9","client":"claude"}');
INSERT INTO records VALUES (-6220866848534023438, 13, 'sMh8bDJECYK-ypp5h8NO8R', 'prompt', 1798732853722, 1798732853951, NULL, '"Think it over"', '{"report_id":"sMh8bDJECYK-ypp5h8NO8R","event_type":"prompt","ts":1798732853722,"developer":"bob@example.com","session_id":"idle","git_branch":"soft","prompt_id":"p_UGo6GLdNblLz","checkout_id":"co_CfBBVukbRCg6ehTasmVae9","client":"claude"}');
INSERT INTO records VALUES (-6220866848534023438, 14, 'c_0f3e37b28c1be40b', 'claim', 1798732854698, 1798732854731, NULL, NULL, '{"report_id":"c_0f3e37b28c1be40b","event_type":"claim","ts":1798732854698,"developer":"bob@example.com","session_id":"person-co_CfBBVukbRCg6ehTasmVae9","git_branch":"soft","checkout_id":"co_CfBBVukbRCg6ehTasmVae9","claim":{"id":"c_0f3e37b28c1be40b","task":"Write the plan","paths":["docs/plan.md"],"symbols":["plan"],"until":null,"created_ts":1798732854698,"expires_ts":1798740054698}}');
INSERT INTO records VALUES (-6220866848534023438, 15, '9WvfLsRwXTWac7_geE1iaY', 'edit', 1798732855339, 1798732855339, 5357814235311345619, '"Ünïcode, and ''quotes''"', '{"report_id":"9WvfLsRwXTWac7_geE1iaY","event_type":"edit","ts":1798732855339,"developer":"carol@example.com","session_id":"carol","tool":"Edit","file_path":"notes.txt","git_branch":"old"}');
INSERT INTO records VALUES (-6220866848534023438, 16, 'Y31lM7lwl47r9gWV0XQFVj', 'other', 1798732855359, 1798732855359, NULL, NULL, '{"report_id":"Y31lM7lwl47r9gWV0XQFVj","event_type":"other","ts":1798732855359,"developer":"carol@example.com","session_id":"carol","reported_type":"novel"}');
INSERT INTO records VALUES (-6220866848534023438, 17, 'VSM9cIIpbI9rb6w96g4iZU', 'branch_settled', 1798732855371, 1798732855371, NULL, NULL, '{"report_id":"VSM9cIIpbI9rb6w96g4iZU","event_type":"branch_settled","ts":1798732855371,"developer":"carol@example.com","session_id":"carol","settlement":{"state":"gone","branch":"old","commits":[],"files":[],"dirty":[],"into":null,"checkout_id":null,"at":null,"own_only":true}}');
INSERT INTO records VALUES (-6220866848534023438, 18, 'VSM9cIIpbI9rb6w96g4iZU-1', 'settled', 1798732855371, 1798732855371, NULL, NULL, '{"report_id":"VSM9cIIpbI9rb6w96g4iZU-1","event_type":"settled","ts":1798732855371,"developer":"carol@example.com","git_branch":"old","settled":"gone","cause":"VSM9cIIpbI9rb6w96g4iZU"}');
INSERT INTO records VALUES (-6220866848534023438, 19, 'Jfm7oNfwSyiTIZAH7kDZoN', 'edit', 1798732856205, 1798732857940, -1144375293845352508, NULL, '{"report_id":"Jfm7oNfwSyiTIZAH7kDZoN","event_type":"edit","ts":1798732856205,"developer":"alice@example.com","session_id":"commit-63666ca","tool":"git-commit","file_path":"a.txt","git_branch":"brief","checkout_id":"<checkout>","change_summary":"commit 63666ca · +1/-0 lines","commit":"63666ca761d6f83089f082fa0b0af65e3b16d071","counter":1798732845571,"footprint":{"bases":[{"commit":"63666ca761d6f83089f082fa0b0af65e3b16d071","state":"text","hunks":[]},{"commit":"c0b3c4674fc974a403741f13c26df3370a2ea726","state":"text","hunks":[[0,0,1,"68d3bda240be920e"]]}],"commits":["63666ca761d6f83089f082fa0b0af65e3b16d071"]}}');
INSERT INTO records VALUES (-6220866848534023438, 20, '28nM27-BQ3QRbQnt7LzNZw', 'session_end', 1798732856205, 1798732857940, NULL, NULL, '{"report_id":"28nM27-BQ3QRbQnt7LzNZw","event_type":"session_end","ts":1798732856205,"developer":"alice@example.com","session_id":"commit-63666ca","tool":"git-commit","git_branch":"brief","checkout_id":"<checkout>","end_reason":"other","commit":"63666ca761d6f83089f082fa0b0af65e3b16d071"}');
INSERT INTO records VALUES (-6220866848534023438, 21, 'c_8b1064fff7eeb46f', 'claim', 1798732858128, 1798732858256, NULL, NULL, '{"report_id":"c_8b1064fff7eeb46f","event_type":"claim","ts":1798732858128,"developer":"alice@example.com","session_id":"person-<checkout>","git_branch":"brief","checkout_id":"<checkout>","claim":{"id":"c_8b1064fff7eeb46f","task":"A brief branch","paths":["a.txt"],"symbols":[],"until":"merged","created_ts":1798732858128,"expires_ts":1801324858128}}');
INSERT INTO records VALUES (-6220866848534023438, 22, 'FLYoHCuwn95Y9jvOGcS6xz', 'settled', 1798732858814, 1798732859044, NULL, NULL, '{"report_id":"FLYoHCuwn95Y9jvOGcS6xz","event_type":"settled","ts":1798732858814,"developer":"alice@example.com","session_id":"person-<checkout>","git_branch":"brief","checkout_id":"<checkout>","settled":"gone"}');
INSERT INTO records VALUES (-6220866848534023438, 23, 'N4WQjrT5BqFWh76af8ZJRX', 'footprint', 1798732858837, 1798732859044, -1144375293845352508, NULL, '{"report_id":"N4WQjrT5BqFWh76af8ZJRX","event_type":"footprint","ts":1798732858837,"developer":"alice@example.com","session_id":"worktree-JATdl9nL","tool":"worktree","file_path":"a.txt","git_branch":"brief","checkout_id":"<checkout>","counter":1798732845572,"footprint":{"bases":[]}}');
INSERT INTO records VALUES (-6220866848534023438, 24, 'c_513389a293a6c27e', 'claim', 1798732859142, 1798732859187, NULL, NULL, '{"report_id":"c_513389a293a6c27e","event_type":"claim","ts":1798732859142,"developer":"alice@example.com","session_id":"person-<checkout>","git_branch":"main","checkout_id":"<checkout>","claim":{"id":"c_513389a293a6c27e","task":"A second thought","paths":["b.txt"],"symbols":[],"until":null,"created_ts":1798732859142,"expires_ts":1798740059142}}');
INSERT INTO records VALUES (-6220866848534023438, 25, 'RK8UinTUIC73DkBIFMCKmR', 'release', 1798732859644, 1798732859678, NULL, NULL, '{"report_id":"RK8UinTUIC73DkBIFMCKmR","event_type":"release","ts":1798732859644,"developer":"alice@example.com","session_id":"person-<checkout>","git_branch":"main","checkout_id":"<checkout>","released":["c_513389a293a6c27e"]}');
INSERT INTO records VALUES (-6220866848534023438, 26, 'gryYl_0DNZ5RVfMks86cRH', 'heartbeat', 1798732860285, 1798732860761, NULL, NULL, '{"report_id":"gryYl_0DNZ5RVfMks86cRH","event_type":"heartbeat","ts":1798732860285,"developer":"alice@example.com","session_id":"earlier","git_branch":"tidy","checkout_id":"<checkout>","client":"claude"}');
INSERT INTO records VALUES (-6220866848534023438, 27, 'Vp_OjOU5vJf9P2tdKnwzQG', 'edit', 1798732860736, 1798732860839, -3180805561600310857, NULL, '{"report_id":"Vp_OjOU5vJf9P2tdKnwzQG","event_type":"edit","ts":1798732860736,"developer":"alice@example.com","session_id":"earlier","tool":"Bash","file_path":"src/cart.ts","git_branch":"tidy","checkout_id":"<checkout>","change_summary":"changed by a Bash command","agent_type":"flex-frontend","client":"claude","agent_id":"helper","counter":1798732845573,"footprint":{"bases":[{"commit":"c0b3c4674fc974a403741f13c26df3370a2ea726","state":"text","hunks":[[1,0,1,"de11d388f15e8d5f"]]}]},"exports":{"changes":[],"uses":[]}}');
INSERT INTO records VALUES (-6220866848534023438, 28, 'nVccMkVRv68IBVWT3FKq4y', 'heartbeat', 1798732861423, 1798732861610, NULL, NULL, '{"report_id":"nVccMkVRv68IBVWT3FKq4y","event_type":"heartbeat","ts":1798732861423,"developer":"alice@example.com","session_id":"earlier","git_branch":"tidy","checkout_id":"<checkout>","client":"claude"}');
INSERT INTO records VALUES (-6220866848534023438, 29, 'MK5HLJxArL0R5H6Sr55hjb', 'undone', 1798732861820, 1798732861876, -3180805561600310857, NULL, '{"report_id":"MK5HLJxArL0R5H6Sr55hjb","event_type":"undone","ts":1798732861820,"developer":"alice@example.com","session_id":"worktree-JATdl9nL","tool":"worktree","file_path":"src/cart.ts","git_branch":"tidy","checkout_id":"<checkout>","undone":{"sessions":["earlier"],"back":false}}');
INSERT INTO records VALUES (-6220866848534023438, 30, 'qciPJC9Jv25rsDkm3QoMTP', 'footprint', 1798732862002, 1798732862087, -3180805561600310857, NULL, '{"report_id":"qciPJC9Jv25rsDkm3QoMTP","event_type":"footprint","ts":1798732862002,"developer":"alice@example.com","session_id":"worktree-JATdl9nL","tool":"worktree","file_path":"src/cart.ts","git_branch":"tidy","checkout_id":"<checkout>","counter":1798732845574,"footprint":{"bases":[]},"exports":{"changes":[],"uses":[]}}');
INSERT INTO records VALUES (-6220866848534023438, 31, 'T34ImtIkdscGxWhTO8lCvr', 'session_end', 1798732862383, 1798732862389, NULL, NULL, '{"report_id":"T34ImtIkdscGxWhTO8lCvr","event_type":"session_end","ts":1798732862383,"developer":"alice@example.com","session_id":"earlier","git_branch":"tidy","checkout_id":"<checkout>","end_reason":"exit","client":"claude"}');
INSERT INTO records VALUES (-6220866848534023438, 32, 'O5Ffyrd3VxU3gTNWTn0ITS', 'heartbeat', 1798732862583, 1798732862630, NULL, NULL, '{"report_id":"O5Ffyrd3VxU3gTNWTn0ITS","event_type":"heartbeat","ts":1798732862583,"developer":"alice@example.com","session_id":"alice","git_branch":"tidy","checkout_id":"<checkout>","client":"claude"}');
INSERT INTO records VALUES (-6220866848534023438, 33, 'rJv9z21XxN2RYEtR9zRVfv', 'session_start', 1798732862591, 1798732862630, NULL, NULL, '{"report_id":"rJv9z21XxN2RYEtR9zRVfv","event_type":"session_start","ts":1798732862591,"developer":"alice@example.com","session_id":"alice","git_branch":"tidy","checkout_id":"<checkout>","client":"claude"}');
INSERT INTO records VALUES (-6220866848534023438, 34, 'XFQdvr8JI_iw2Qn8tmUucj', 'prompt', 1798732863057, 1798732863136, NULL, '"Tidy the notes"', '{"report_id":"XFQdvr8JI_iw2Qn8tmUucj","event_type":"prompt","ts":1798732863057,"developer":"alice@example.com","session_id":"alice","git_branch":"tidy","prompt_id":"p_fZTsTtVxm95x","checkout_id":"<checkout>","client":"claude"}');
INSERT INTO records VALUES (-6220866848534023438, 35, 'oopyfawzjeuWPRcovKWG7v', 'edit', 1798732864574, 1798732864613, 5357814235311345619, '"Tidy the notes"', '{"report_id":"oopyfawzjeuWPRcovKWG7v","event_type":"edit","ts":1798732864574,"developer":"alice@example.com","session_id":"alice","tool":"Edit","file_path":"notes.txt","git_branch":"tidy","prompt_id":"p_fZTsTtVxm95x","checkout_id":"<checkout>","change_summary":"+1/-1 lines","client":"claude","counter":1798732845575,"footprint":{"bases":[{"commit":"c0b3c4674fc974a403741f13c26df3370a2ea726","state":"text","hunks":[[4,1,1,"d71969712da1db9f"]]}]}}');
INSERT INTO records VALUES (-6220866848534023438, 36, '5AcPLsK1MjkdZSo5aZl7Dm', 'heartbeat', 1798732865320, 1798732865546, NULL, NULL, '{"report_id":"5AcPLsK1MjkdZSo5aZl7Dm","event_type":"heartbeat","ts":1798732865320,"developer":"alice@example.com","session_id":"alice","git_branch":"tidy","checkout_id":"<checkout>","client":"claude"}');
INSERT INTO records VALUES (-6220866848534023438, 37, 'jReYNeWAgBazj4oa7Da9Fy', 'resolution', 1798732866619, 1798732866681, 5357814235311345619, NULL, '{"report_id":"jReYNeWAgBazj4oa7Da9Fy","event_type":"resolution","ts":1798732866619,"developer":"alice@example.com","session_id":"alice","file_path":"notes.txt","git_branch":"tidy","checkout_id":"<checkout>","client":"claude","resolution":{"outcome":"dismissed","url":null,"note":"We have talked","developers":["alice@example.com","bob@example.com","carol@example.com"],"pairs":[[{"developer":"alice@example.com","session_id":"alice"},{"developer":"bob@example.com","session_id":"bob"}],[{"developer":"alice@example.com","session_id":"alice"},{"developer":"carol@example.com","session_id":"carol"}]]}}');
INSERT INTO records VALUES (-6220866848534023438, 38, 'F2RjhY1IO6Fx3OyWkRaE8s', 'heartbeat', 1798732911438, 1798732911614, NULL, NULL, '{"report_id":"F2RjhY1IO6Fx3OyWkRaE8s","event_type":"heartbeat","ts":1798732911438,"developer":"alice@example.com","session_id":"later","git_branch":"tidy","checkout_id":"<checkout>","client":"claude"}');
INSERT INTO records VALUES (-6220866848534023438, 39, 'SpYSS2RwJ07RA86SjssYuf', 'edit', 1798732912081, 1798732912402, 7208996406462006398, NULL, '{"report_id":"SpYSS2RwJ07RA86SjssYuf","event_type":"edit","ts":1798732912081,"developer":"alice@example.com","session_id":"later","tool":"Write","file_path":"later.txt","git_branch":"tidy","checkout_id":"<checkout>","change_summary":"wrote 1 line","agent_type":"flex-frontend","client":"claude","agent_id":"helper","counter":1798732845576,"footprint":{"bases":[{"commit":"c0b3c4674fc974a403741f13c26df3370a2ea726","state":"text","hunks":[[0,0,1,"9fafe10ae1d10345"]]}]}}');
INSERT INTO records VALUES (-6220866848534023438, 40, 'c_134325304b7c950e', 'claim', 1798732919375, 1798732919526, NULL, NULL, '{"report_id":"c_134325304b7c950e","event_type":"claim","ts":1798732919375,"developer":"alice@example.com","session_id":"person-<checkout>","git_branch":"tidy","checkout_id":"<checkout>","claim":{"id":"c_134325304b7c950e","task":"Documenting","paths":["docs"],"symbols":[],"until":null,"created_ts":1798732919375,"expires_ts":1798740119375}}');
INSERT INTO records VALUES (-6220866848534023438, 41, 'yG0-EJBvXM4XPyBx3nCmQs', 'heartbeat', 1798732925030, 1798732925075, NULL, NULL, '{"report_id":"yG0-EJBvXM4XPyBx3nCmQs","event_type":"heartbeat","ts":1798732925030,"developer":"alice@example.com","session_id":"json quiet","git_branch":"tidy","checkout_id":"<checkout>","client":"acme"}');
INSERT INTO records VALUES (-6220866848534023438, 42, 'sRl9pELOJBQBHF0GnmjbRf', 'heartbeat', 1798732925239, 1798732925296, NULL, NULL, '{"report_id":"sRl9pELOJBQBHF0GnmjbRf","event_type":"heartbeat","ts":1798732925239,"developer":"alice@example.com","session_id":"json conflict","git_branch":"tidy","checkout_id":"<checkout>","client":"acme"}');
INSERT INTO records VALUES (-6220866848534023438, 43, 'q1GVLnMfAv-aU05CBkvAmK', 'heartbeat', 1798732925389, 1798732925483, NULL, NULL, '{"report_id":"q1GVLnMfAv-aU05CBkvAmK","event_type":"heartbeat","ts":1798732925389,"developer":"alice@example.com","session_id":"json strict","git_branch":"tidy","checkout_id":"<checkout>","client":"acme"}');
INSERT INTO records VALUES (-6220866848534023438, 44, 'ZuTz7Z0aALhOazR9vMirzP', 'heartbeat', 1798732925650, 1798732925770, NULL, NULL, '{"report_id":"ZuTz7Z0aALhOazR9vMirzP","event_type":"heartbeat","ts":1798732925650,"developer":"alice@example.com","session_id":"plain quiet","git_branch":"tidy","checkout_id":"<checkout>","client":"acme"}');
INSERT INTO records VALUES (-6220866848534023438, 45, 'HuhHH-3WiVD4a_vpyfkkjU', 'heartbeat', 1798732925829, 1798732925958, NULL, NULL, '{"report_id":"HuhHH-3WiVD4a_vpyfkkjU","event_type":"heartbeat","ts":1798732925829,"developer":"alice@example.com","session_id":"plain conflict","git_branch":"tidy","checkout_id":"<checkout>","client":"acme"}');
INSERT INTO records VALUES (-6220866848534023438, 46, 'YY9hqrzubAS2tGTzP0Wefd', 'heartbeat', 1798732926077, 1798732926248, NULL, NULL, '{"report_id":"YY9hqrzubAS2tGTzP0Wefd","event_type":"heartbeat","ts":1798732926077,"developer":"alice@example.com","session_id":"plain strict","git_branch":"tidy","checkout_id":"<checkout>","client":"acme"}');
INSERT INTO records VALUES (-6220866848534023438, 47, 'GH42VfCqBNQHdSkfyg2j4w', 'heartbeat', 1798732926381, 1798732926455, NULL, NULL, '{"report_id":"GH42VfCqBNQHdSkfyg2j4w","event_type":"heartbeat","ts":1798732926381,"developer":"alice@example.com","session_id":"claude quiet","git_branch":"tidy","checkout_id":"<checkout>","client":"acme"}');
INSERT INTO records VALUES (-6220866848534023438, 48, '7yzziXVfvcTXpZQIC70rc5', 'heartbeat', 1798732926525, 1798732926639, NULL, NULL, '{"report_id":"7yzziXVfvcTXpZQIC70rc5","event_type":"heartbeat","ts":1798732926525,"developer":"alice@example.com","session_id":"claude conflict","git_branch":"tidy","checkout_id":"<checkout>","client":"acme"}');
INSERT INTO records VALUES (-6220866848534023438, 49, 'xZVx7bKX1DhwFNQJOwdhXf', 'heartbeat', 1798732926718, 1798732926772, NULL, NULL, '{"report_id":"xZVx7bKX1DhwFNQJOwdhXf","event_type":"heartbeat","ts":1798732926718,"developer":"alice@example.com","session_id":"claude strict","git_branch":"tidy","checkout_id":"<checkout>","client":"acme"}');
INSERT INTO records VALUES (-6220866848534023438, 50, 'sRiHzFWNaIdQHUvxF68uc8', 'heartbeat', 1798732926875, 1798732926931, NULL, NULL, '{"report_id":"sRiHzFWNaIdQHUvxF68uc8","event_type":"heartbeat","ts":1798732926875,"developer":"alice@example.com","session_id":"deny-once quiet","git_branch":"tidy","checkout_id":"<checkout>","client":"acme"}');
INSERT INTO records VALUES (-6220866848534023438, 51, 'Dx3Os-_yO5D-srfxr9AHo8', 'heartbeat', 1798732927002, 1798732927102, NULL, NULL, '{"report_id":"Dx3Os-_yO5D-srfxr9AHo8","event_type":"heartbeat","ts":1798732927002,"developer":"alice@example.com","session_id":"deny-once conflict","git_branch":"tidy","checkout_id":"<checkout>","client":"acme"}');
INSERT INTO records VALUES (-6220866848534023438, 52, 'kNaN3ApYTpmtmPTFbcrTNZ', 'heartbeat', 1798732927138, 1798732927204, NULL, NULL, '{"report_id":"kNaN3ApYTpmtmPTFbcrTNZ","event_type":"heartbeat","ts":1798732927138,"developer":"alice@example.com","session_id":"deny-once strict","git_branch":"tidy","checkout_id":"<checkout>","client":"acme"}');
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
INSERT INTO audit VALUES (-6220866848534023438, 1, 1798732845632, 'create', 'alice@example.com', 'The shop');
INSERT INTO audit VALUES (-6220866848534023438, 2, 1798732846317, 'purge', 'alice@example.com', 'prompts, 0 affected');
INSERT INTO audit VALUES (-6220866848534023438, 3, 1798732846726, 'rotate', 'alice@example.com', 'the old key ends at 2027-01-03T16:00:46.726Z');
INSERT INTO audit VALUES (-6220866848534023438, 4, 1798732847306, 'settings', 'alice@example.com', '{"retention_days":30}');
INSERT INTO audit VALUES (-6220866848534023438, 5, 1798732847683, 'api_token_create', 'alice@example.com', 'reader');
INSERT INTO audit VALUES (-6220866848534023438, 6, 1798732848430, 'join', 'bob@example.com', 'as member on vm, with the room''s key');
INSERT INTO audit VALUES (-6220866848534023438, 7, 1798732855616, 'invite', 'alice@example.com', 'ci cr_577aaa392c7a for builds, as member');
INSERT INTO audit VALUES (-6220866848534023438, 8, 1798732921726, 'api_token_create', 'alice@example.com', 'spare');
INSERT INTO audit VALUES (-6220866848534023438, 9, 1798732923487, 'api_token_revoke', 'alice@example.com', 'tok_SQ1IIMJxiTmG');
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
INSERT INTO members VALUES (-6220866848534023438, 'ff8d9819fc0e12bf0d24892e45987e249a28dce836a85cad60e28eaaa8c6d976', 'alice@example.com', 'admin', 1798732845632, NULL);
INSERT INTO members VALUES (-6220866848534023438, '5ff860bf1190596c7188ab851db691f0f3169c453936e9e1eba2f9a47f7a0018', 'bob@example.com', 'member', 1798732848430, NULL);
INSERT INTO members VALUES (-6220866848534023438, '8459419d4cfe6b1acac1499410aacffaf38450db924d1002c9dd1f563d1bda55', 'builds', 'member', 1798732855616, NULL);
CREATE INDEX admins ON members (room) WHERE role = 'admin' AND removed IS NULL;
CREATE TABLE checkouts (
    room BIGINT NOT NULL,
    id TEXT NOT NULL,
    member TEXT NOT NULL,
    machine TEXT,
    seen BIGINT NOT NULL,
    PRIMARY KEY (room, id)
);
INSERT INTO checkouts VALUES (-6220866848534023438, '92ee19523ca6a916a092a305ab636f5a9b119c78f7507d01d790f31249c191f7', '5ff860bf1190596c7188ab851db691f0f3169c453936e9e1eba2f9a47f7a0018', 'a6058135b4840664cbf9e9b96acf1c380603960200c1a0b58f83e3a142295aaf', 1798732849711);
INSERT INTO checkouts VALUES (-6220866848534023438, '608058f96054556129bfcf7ead839223e99b018fab179db69ec590ab32888cb9', 'ff8d9819fc0e12bf0d24892e45987e249a28dce836a85cad60e28eaaa8c6d976', 'df52265d4eaf9238ad3ab3c8b590f4d376993e2c9784a079c461f38da0192042', 1798732857940);
COMMIT;
PRAGMA journal_mode = 'wal';
