-- {"recorded":"2026-12-31T16:02:32.362403367Z","about":{"key":"mash_lD4wIR1MM6lZRcVI59iX5HMIDu9FzcPC","former_key":"mash_4dk6HFmtwQoGbHCV8ji4e4d6HUGdcCnt","api_token":"amp_x09fDpdqPikatKtOwmkMlXt0KuMvJdaTtmEW8h5I","room_ref":"rm_5bc79d9e7fbe6342"}}
CREATE TABLE public.audit (
    room bigint NOT NULL,
    seq bigint NOT NULL,
    ts bigint NOT NULL,
    action text NOT NULL,
    actor text NOT NULL,
    detail text NOT NULL
);
CREATE TABLE public.checkouts (
    room bigint NOT NULL,
    id text NOT NULL,
    member text NOT NULL,
    machine text,
    seen bigint NOT NULL
);
CREATE TABLE public.credentials (
    hash text NOT NULL,
    room bigint NOT NULL,
    kind text NOT NULL,
    id text NOT NULL,
    name text NOT NULL,
    writes bigint NOT NULL,
    repos text NOT NULL,
    created bigint NOT NULL,
    expires bigint,
    revoked bigint,
    used bigint,
    member text,
    maker text,
    role text,
    machine text,
    version text
);
CREATE TABLE public.members (
    room bigint NOT NULL,
    id text NOT NULL,
    name text NOT NULL,
    role text NOT NULL,
    joined bigint NOT NULL,
    removed bigint
);
CREATE TABLE public.migrations (
    version bigint NOT NULL
);
CREATE TABLE public.records (
    room bigint NOT NULL,
    seq bigint NOT NULL,
    id text NOT NULL,
    kind text NOT NULL,
    ts bigint NOT NULL,
    received bigint NOT NULL,
    path bigint,
    hint text,
    body text NOT NULL
);
CREATE TABLE public.rooms (
    id bigint NOT NULL,
    label text,
    epoch text NOT NULL,
    seq bigint NOT NULL,
    policy text NOT NULL,
    deleted bigint
);
INSERT INTO public.audit VALUES (6613427881890440002, 1, 1798732931354, 'create', 'alice@example.com', 'The shop');
INSERT INTO public.audit VALUES (6613427881890440002, 2, 1798732932683, 'purge', 'alice@example.com', 'prompts, 0 affected');
INSERT INTO public.audit VALUES (6613427881890440002, 3, 1798732933283, 'rotate', 'alice@example.com', 'the old key ends at 2027-01-03T16:02:13.283Z');
INSERT INTO public.audit VALUES (6613427881890440002, 4, 1798732933822, 'settings', 'alice@example.com', '{"retention_days":30}');
INSERT INTO public.audit VALUES (6613427881890440002, 5, 1798732934602, 'api_token_create', 'alice@example.com', 'reader');
INSERT INTO public.audit VALUES (6613427881890440002, 6, 1798732935371, 'join', 'bob@example.com', 'as member on vm, with the room''s key');
INSERT INTO public.audit VALUES (6613427881890440002, 7, 1798732942509, 'invite', 'alice@example.com', 'ci cr_1068b8d74d5d for builds, as member');
INSERT INTO public.checkouts VALUES (6613427881890440002, '91138bcf6cfdee405015dea70ee9fd770e376100c02193e6244f2023b19802ec', '5ff860bf1190596c7188ab851db691f0f3169c453936e9e1eba2f9a47f7a0018', 'a71efba5f9f100950e77e6eb55e993642b3b4d2c92bbd6ed736aff5a9082fc7c', 1798732936079);
INSERT INTO public.checkouts VALUES (6613427881890440002, 'fd4a2c6569c0359cbb124f94c34145fdc8fd1f96dc86fc5f6447d3c6965b2dea', 'ff8d9819fc0e12bf0d24892e45987e249a28dce836a85cad60e28eaaa8c6d976', '05a77393fa21ce6bdd8db0b625f4542cd2067683b942b1998949873189c71096', 1798732944575);
INSERT INTO public.credentials VALUES ('92e16bf4f507b4d18baabf65b4004a05bc0e9386d9023c3883d36f4f6c384c0f', 6613427881890440002, 'personal', 'cr_17b454e43127', 'vm', 1, '[]', 1798732931354, NULL, NULL, 1798732931354, 'ff8d9819fc0e12bf0d24892e45987e249a28dce836a85cad60e28eaaa8c6d976', NULL, NULL, '05a77393fa21ce6bdd8db0b625f4542cd2067683b942b1998949873189c71096', '0.2.0');
INSERT INTO public.credentials VALUES ('b53854a77bb81d09ed0e1b506b45e9c7f8d9708bb349a8ab55935be9b9e565e3', 6613427881890440002, 'key', '', '', 1, '[]', 1798732931354, 1798992133283, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.credentials VALUES ('fd3abdf58fb16d603240c78ff97c0a524bdae7719fd37bbf5abd0e6bacd2d029', 6613427881890440002, 'key', '', '', 1, '[]', 1798732933283, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.credentials VALUES ('5bd18e9674b8c032a6c1851210a661f319bf924bc3e285e481f1edb3b3746d0e', 6613427881890440002, 'api', 'tok_x4bqSorX8IbH', 'reader', 0, '[]', 1798732934602, 1801324934602, NULL, NULL, NULL, 'ff8d9819fc0e12bf0d24892e45987e249a28dce836a85cad60e28eaaa8c6d976', NULL, NULL, NULL);
INSERT INTO public.credentials VALUES ('f5fc5b6e5f579db0bf60500e9207938507440d68c180d02ede6a7175ca850a6b', 6613427881890440002, 'personal', 'cr_d1cfcbca1621', 'vm', 1, '[]', 1798732935371, NULL, NULL, 1798732935371, '5ff860bf1190596c7188ab851db691f0f3169c453936e9e1eba2f9a47f7a0018', NULL, NULL, 'a71efba5f9f100950e77e6eb55e993642b3b4d2c92bbd6ed736aff5a9082fc7c', '0.2.0');
INSERT INTO public.credentials VALUES ('e532cf316883264cfbc8b58fca030e4973d42abfac4fdb8009f22f48e3b17320', 6613427881890440002, 'ci', 'cr_1068b8d74d5d', '', 1, '[]', 1798732942509, 1806508942509, NULL, NULL, '8459419d4cfe6b1acac1499410aacffaf38450db924d1002c9dd1f563d1bda55', 'ff8d9819fc0e12bf0d24892e45987e249a28dce836a85cad60e28eaaa8c6d976', 'member', NULL, NULL);
INSERT INTO public.members VALUES (6613427881890440002, 'ff8d9819fc0e12bf0d24892e45987e249a28dce836a85cad60e28eaaa8c6d976', 'alice@example.com', 'admin', 1798732931354, NULL);
INSERT INTO public.members VALUES (6613427881890440002, '5ff860bf1190596c7188ab851db691f0f3169c453936e9e1eba2f9a47f7a0018', 'bob@example.com', 'member', 1798732935371, NULL);
INSERT INTO public.members VALUES (6613427881890440002, '8459419d4cfe6b1acac1499410aacffaf38450db924d1002c9dd1f563d1bda55', 'builds', 'member', 1798732942509, NULL);
INSERT INTO public.migrations VALUES (1);
INSERT INTO public.migrations VALUES (2);
INSERT INTO public.records VALUES (6613427881890440002, 1, 'tqG3Er8w43UOBlnJFUhatx', 'purge', 1798732932683, 1798732932683, NULL, NULL, '{"report_id":"tqG3Er8w43UOBlnJFUhatx","event_type":"purge","ts":1798732932683,"scope":"prompts"}');
INSERT INTO public.records VALUES (6613427881890440002, 2, '7GUORZ8C9jt0e7r3xdzHwv', 'settings', 1798732933822, 1798732933822, NULL, NULL, '{"report_id":"7GUORZ8C9jt0e7r3xdzHwv","event_type":"settings","ts":1798732933822,"settings":{"reconcile_mode":"approve","stream_diffs":false,"branch_memory":"on","token_mode":"off","retention_days":30,"scope":null,"window_min":null,"default_branch":null}}');
INSERT INTO public.records VALUES (6613427881890440002, 3, 'RsL3GLSMUjYp24GNg8-MWT', 'heartbeat', 1798732935905, 1798732936079, NULL, NULL, '{"report_id":"RsL3GLSMUjYp24GNg8-MWT","event_type":"heartbeat","ts":1798732935905,"developer":"bob@example.com","session_id":"bob","git_branch":"soft","checkout_id":"co_iqjjZTFeT7PiX0bW0isUvc","client":"claude"}');
INSERT INTO public.records VALUES (6613427881890440002, 4, 'a5SuxQm21QNQImIHGlHrcR', 'session_start', 1798732935906, 1798732936079, NULL, NULL, '{"report_id":"a5SuxQm21QNQImIHGlHrcR","event_type":"session_start","ts":1798732935906,"developer":"bob@example.com","session_id":"bob","git_branch":"soft","checkout_id":"co_iqjjZTFeT7PiX0bW0isUvc","client":"claude"}');
INSERT INTO public.records VALUES (6613427881890440002, 5, 'VbZp1XcHPU8MgiGYN5pnkT', 'edit', 1798732935831, 1798732937655, -3180805561600310857, NULL, '{"report_id":"VbZp1XcHPU8MgiGYN5pnkT","event_type":"edit","ts":1798732935831,"developer":"bob@example.com","session_id":"commit-f81d338","tool":"git-commit","file_path":"src/cart.ts","git_branch":"soft","checkout_id":"co_iqjjZTFeT7PiX0bW0isUvc","change_summary":"commit f81d338 · +1/-0 lines","commit":"f81d338c24132248c4c843a9219e9077b9ec09e2","counter":1798732934995,"footprint":{"bases":[{"commit":"f81d338c24132248c4c843a9219e9077b9ec09e2","state":"text","hunks":[]},{"commit":"c0b3c4674fc974a403741f13c26df3370a2ea726","state":"text","hunks":[[1,0,1,"6cce3e1919558859"]]}],"commits":["f81d338c24132248c4c843a9219e9077b9ec09e2"]},"symbols":["total"],"exports":{"changes":[{"name":"total","change":"added"}],"uses":[]}}');
INSERT INTO public.records VALUES (6613427881890440002, 6, 'W3bTFEHGZ6hxsq6vGj7hxC', 'session_end', 1798732935831, 1798732937655, NULL, NULL, '{"report_id":"W3bTFEHGZ6hxsq6vGj7hxC","event_type":"session_end","ts":1798732935831,"developer":"bob@example.com","session_id":"commit-f81d338","tool":"git-commit","git_branch":"soft","checkout_id":"co_iqjjZTFeT7PiX0bW0isUvc","end_reason":"other","commit":"f81d338c24132248c4c843a9219e9077b9ec09e2"}');
INSERT INTO public.records VALUES (6613427881890440002, 7, 'KbN3d-qmVa2Vnx83QM0OFf', 'prompt', 1798732937832, 1798732937877, NULL, '"Add soft deletes"', '{"report_id":"KbN3d-qmVa2Vnx83QM0OFf","event_type":"prompt","ts":1798732937832,"developer":"bob@example.com","session_id":"bob","git_branch":"soft","prompt_id":"p_QdR0WT_lgKuJ","checkout_id":"co_iqjjZTFeT7PiX0bW0isUvc","client":"claude"}');
INSERT INTO public.records VALUES (6613427881890440002, 8, 'mqfbqjIpU2Vo7Y5g6Gkgtz', 'edit', 1798732938846, 1798732938867, 5357814235311345619, '"Add soft deletes"', '{"report_id":"mqfbqjIpU2Vo7Y5g6Gkgtz","event_type":"edit","ts":1798732938846,"developer":"bob@example.com","session_id":"bob","tool":"Edit","file_path":"notes.txt","git_branch":"soft","prompt_id":"p_QdR0WT_lgKuJ","checkout_id":"co_iqjjZTFeT7PiX0bW0isUvc","change_summary":"+1/-1 lines","client":"claude","counter":1798732934996,"footprint":{"bases":[{"commit":"f81d338c24132248c4c843a9219e9077b9ec09e2","state":"text","hunks":[[4,1,1,"d4ac352691c58248"]]},{"commit":"c0b3c4674fc974a403741f13c26df3370a2ea726","state":"text","hunks":[[4,1,1,"10db692708a119b4"]]}]}}');
INSERT INTO public.records VALUES (6613427881890440002, 9, 'o4jwPVZ4HsziWM7SsAgCBW', 'edit', 1798732939150, 1798732939213, 5357814235311345619, '"Add soft deletes"', '{"report_id":"o4jwPVZ4HsziWM7SsAgCBW","event_type":"edit","ts":1798732939150,"developer":"bob@example.com","session_id":"bob","tool":"Edit","file_path":"notes.txt","git_branch":"soft","prompt_id":"p_QdR0WT_lgKuJ","checkout_id":"co_iqjjZTFeT7PiX0bW0isUvc","change_summary":"+1/-1 lines","client":"claude","counter":1798732934997,"footprint":{"bases":[{"commit":"f81d338c24132248c4c843a9219e9077b9ec09e2","state":"text","hunks":[[4,1,1,"d4ac352691c58248"],[29,1,1,"df8dad4cc7bcb7cd"]]},{"commit":"c0b3c4674fc974a403741f13c26df3370a2ea726","state":"text","hunks":[[4,1,1,"10db692708a119b4"],[29,1,1,"d51f81d3312d39f4"]]}]}}');
INSERT INTO public.records VALUES (6613427881890440002, 10, 'lPfOuKFE3j5MtKQOS0RNfy', 'edit', 1798732939717, 1798732939805, 5357814235311345619, '"Add soft deletes"', '{"report_id":"lPfOuKFE3j5MtKQOS0RNfy","event_type":"edit","ts":1798732939717,"developer":"bob@example.com","session_id":"bob","tool":"Edit","file_path":"notes.txt","git_branch":"soft","prompt_id":"p_QdR0WT_lgKuJ","checkout_id":"co_iqjjZTFeT7PiX0bW0isUvc","change_summary":"+1/-1 lines","client":"claude","counter":1798732934998,"footprint":{"bases":[{"commit":"f81d338c24132248c4c843a9219e9077b9ec09e2","state":"text","hunks":[[4,1,1,"d4ac352691c58248"],[29,1,1,"df8dad4cc7bcb7cd"],[34,1,1,"8ca62d0ab42e7b70"]]},{"commit":"c0b3c4674fc974a403741f13c26df3370a2ea726","state":"text","hunks":[[4,1,1,"10db692708a119b4"],[29,1,1,"d51f81d3312d39f4"],[34,1,1,"0811a38cb7f132cd"]]}]}}');
INSERT INTO public.records VALUES (6613427881890440002, 11, '5sE55WkLql-_yvY9lmLBii', 'edit', 1798732940219, 1798732940338, 5529742490025390951, '"Add soft deletes"', '{"report_id":"5sE55WkLql-_yvY9lmLBii","event_type":"edit","ts":1798732940219,"developer":"bob@example.com","session_id":"bob","tool":"Edit","file_path":"src/user.ts","git_branch":"soft","prompt_id":"p_QdR0WT_lgKuJ","checkout_id":"co_iqjjZTFeT7PiX0bW0isUvc","change_summary":"+1/-1 lines","client":"claude","counter":1798732934999,"footprint":{"bases":[{"commit":"f81d338c24132248c4c843a9219e9077b9ec09e2","state":"text","hunks":[[0,1,1,"5a267f47b1eeb1db"]]},{"commit":"c0b3c4674fc974a403741f13c26df3370a2ea726","state":"text","hunks":[[0,1,1,"200b12ddb9f58550"]]}]},"symbols":["addUser","createUser"],"exports":{"changes":[{"name":"createUser","change":"renamed","to":"addUser"}],"uses":[]}}');
INSERT INTO public.records VALUES (6613427881890440002, 12, 'dowTDoeCriVdHBfbHp49Cs', 'heartbeat', 1798732940767, 1798732940950, NULL, NULL, '{"report_id":"dowTDoeCriVdHBfbHp49Cs","event_type":"heartbeat","ts":1798732940767,"developer":"bob@example.com","session_id":"idle","git_branch":"soft","checkout_id":"co_iqjjZTFeT7PiX0bW0isUvc","client":"claude"}');
INSERT INTO public.records VALUES (6613427881890440002, 13, 'gMVQK50qMVwyy1iehIWljj', 'prompt', 1798732940769, 1798732940950, NULL, '"Think it over"', '{"report_id":"gMVQK50qMVwyy1iehIWljj","event_type":"prompt","ts":1798732940769,"developer":"bob@example.com","session_id":"idle","git_branch":"soft","prompt_id":"p_S3eUWxZD72l1","checkout_id":"co_iqjjZTFeT7PiX0bW0isUvc","client":"claude"}');
INSERT INTO public.records VALUES (6613427881890440002, 14, 'c_05b1f558a133718e', 'claim', 1798732941632, 1798732941670, NULL, NULL, '{"report_id":"c_05b1f558a133718e","event_type":"claim","ts":1798732941632,"developer":"bob@example.com","session_id":"person-co_iqjjZTFeT7PiX0bW0isUvc","git_branch":"soft","checkout_id":"co_iqjjZTFeT7PiX0bW0isUvc","claim":{"id":"c_05b1f558a133718e","task":"Write the plan","paths":["docs/plan.md"],"symbols":["plan"],"until":null,"created_ts":1798732941632,"expires_ts":1798740141632}}');
INSERT INTO public.records VALUES (6613427881890440002, 15, 'E1PoEmYAFgh4zpQksZ8xBi', 'edit', 1798732942074, 1798732942074, 5357814235311345619, '"Ünïcode, and ''quotes''"', '{"report_id":"E1PoEmYAFgh4zpQksZ8xBi","event_type":"edit","ts":1798732942074,"developer":"carol@example.com","session_id":"carol","tool":"Edit","file_path":"notes.txt","git_branch":"old"}');
INSERT INTO public.records VALUES (6613427881890440002, 16, 'vfwyo8LeAhmQKybIg5qHb-', 'other', 1798732942116, 1798732942116, NULL, NULL, '{"report_id":"vfwyo8LeAhmQKybIg5qHb-","event_type":"other","ts":1798732942116,"developer":"carol@example.com","session_id":"carol","reported_type":"novel"}');
INSERT INTO public.records VALUES (6613427881890440002, 17, 'L3EB6gAkPCLU-mpWo5y9rB', 'branch_settled', 1798732942172, 1798732942172, NULL, NULL, '{"report_id":"L3EB6gAkPCLU-mpWo5y9rB","event_type":"branch_settled","ts":1798732942172,"developer":"carol@example.com","session_id":"carol","settlement":{"state":"gone","branch":"old","commits":[],"files":[],"dirty":[],"into":null,"checkout_id":null,"at":null,"own_only":true}}');
INSERT INTO public.records VALUES (6613427881890440002, 18, 'L3EB6gAkPCLU-mpWo5y9rB-1', 'settled', 1798732942172, 1798732942172, NULL, NULL, '{"report_id":"L3EB6gAkPCLU-mpWo5y9rB-1","event_type":"settled","ts":1798732942172,"developer":"carol@example.com","git_branch":"old","settled":"gone","cause":"L3EB6gAkPCLU-mpWo5y9rB"}');
INSERT INTO public.records VALUES (6613427881890440002, 19, 'tlDodWbZ0C1Sl04BNqsde5', 'edit', 1798732942950, 1798732944575, -1144375293845352508, NULL, '{"report_id":"tlDodWbZ0C1Sl04BNqsde5","event_type":"edit","ts":1798732942950,"developer":"alice@example.com","session_id":"commit-1a59fd3","tool":"git-commit","file_path":"a.txt","git_branch":"brief","checkout_id":"co_yDuY7U1OTalT4SYouiPlDk","change_summary":"commit 1a59fd3 · +1/-0 lines","commit":"1a59fd3dd8dd90c826f7aa81f5eea7a2e45d66df","counter":1798732931287,"footprint":{"bases":[{"commit":"1a59fd3dd8dd90c826f7aa81f5eea7a2e45d66df","state":"text","hunks":[]},{"commit":"c0b3c4674fc974a403741f13c26df3370a2ea726","state":"text","hunks":[[0,0,1,"68d3bda240be920e"]]}],"commits":["1a59fd3dd8dd90c826f7aa81f5eea7a2e45d66df"]}}');
INSERT INTO public.records VALUES (6613427881890440002, 20, 'uN0Fco0J3P_UHxFiNvzuBz', 'session_end', 1798732942950, 1798732944575, NULL, NULL, '{"report_id":"uN0Fco0J3P_UHxFiNvzuBz","event_type":"session_end","ts":1798732942950,"developer":"alice@example.com","session_id":"commit-1a59fd3","tool":"git-commit","git_branch":"brief","checkout_id":"co_yDuY7U1OTalT4SYouiPlDk","end_reason":"other","commit":"1a59fd3dd8dd90c826f7aa81f5eea7a2e45d66df"}');
INSERT INTO public.records VALUES (6613427881890440002, 21, 'c_bc5ea186d033f2d5', 'claim', 1798732944709, 1798732944786, NULL, NULL, '{"report_id":"c_bc5ea186d033f2d5","event_type":"claim","ts":1798732944709,"developer":"alice@example.com","session_id":"person-co_yDuY7U1OTalT4SYouiPlDk","git_branch":"brief","checkout_id":"co_yDuY7U1OTalT4SYouiPlDk","claim":{"id":"c_bc5ea186d033f2d5","task":"A brief branch","paths":["a.txt"],"symbols":[],"until":"merged","created_ts":1798732944709,"expires_ts":1801324944709}}');
INSERT INTO public.records VALUES (6613427881890440002, 22, '1vpyp451jRvOMuo15qIv0b', 'settled', 1798732945135, 1798732945306, NULL, NULL, '{"report_id":"1vpyp451jRvOMuo15qIv0b","event_type":"settled","ts":1798732945135,"developer":"alice@example.com","session_id":"person-co_yDuY7U1OTalT4SYouiPlDk","git_branch":"brief","checkout_id":"co_yDuY7U1OTalT4SYouiPlDk","settled":"gone"}');
INSERT INTO public.records VALUES (6613427881890440002, 23, 'TV_jQVj3s8BurF4Py9cb6e', 'footprint', 1798732945157, 1798732945306, -1144375293845352508, NULL, '{"report_id":"TV_jQVj3s8BurF4Py9cb6e","event_type":"footprint","ts":1798732945157,"developer":"alice@example.com","session_id":"worktree-yDuY7U1O","tool":"worktree","file_path":"a.txt","git_branch":"brief","checkout_id":"co_yDuY7U1OTalT4SYouiPlDk","counter":1798732931288,"footprint":{"bases":[]}}');
INSERT INTO public.records VALUES (6613427881890440002, 24, 'c_ae6206178bf31ce6', 'claim', 1798732945465, 1798732945542, NULL, NULL, '{"report_id":"c_ae6206178bf31ce6","event_type":"claim","ts":1798732945465,"developer":"alice@example.com","session_id":"person-co_yDuY7U1OTalT4SYouiPlDk","git_branch":"main","checkout_id":"co_yDuY7U1OTalT4SYouiPlDk","claim":{"id":"c_ae6206178bf31ce6","task":"A second thought","paths":["b.txt"],"symbols":[],"until":null,"created_ts":1798732945465,"expires_ts":1798740145465}}');
INSERT INTO public.records VALUES (6613427881890440002, 25, 'ZdgR8MNfHZW87G3I2e8Ggh', 'release', 1798732946036, 1798732946155, NULL, NULL, '{"report_id":"ZdgR8MNfHZW87G3I2e8Ggh","event_type":"release","ts":1798732946036,"developer":"alice@example.com","session_id":"person-co_yDuY7U1OTalT4SYouiPlDk","git_branch":"main","checkout_id":"co_yDuY7U1OTalT4SYouiPlDk","released":["c_ae6206178bf31ce6"]}');
INSERT INTO public.records VALUES (6613427881890440002, 26, 'kL46E7quggPcBz6KBbNTGV', 'heartbeat', 1798732946699, 1798732947303, NULL, NULL, '{"report_id":"kL46E7quggPcBz6KBbNTGV","event_type":"heartbeat","ts":1798732946699,"developer":"alice@example.com","session_id":"earlier","git_branch":"tidy","checkout_id":"co_yDuY7U1OTalT4SYouiPlDk","client":"claude"}');
INSERT INTO public.records VALUES (6613427881890440002, 27, 'rCUTHouDO7QQYJ6Ve_OQC8', 'edit', 1798732947523, 1798732947630, -3180805561600310857, NULL, '{"report_id":"rCUTHouDO7QQYJ6Ve_OQC8","event_type":"edit","ts":1798732947523,"developer":"alice@example.com","session_id":"earlier","tool":"Bash","file_path":"src/cart.ts","git_branch":"tidy","checkout_id":"co_yDuY7U1OTalT4SYouiPlDk","change_summary":"changed by a Bash command","agent_type":"flex-frontend","client":"claude","agent_id":"helper","counter":1798732931289,"footprint":{"bases":[{"commit":"c0b3c4674fc974a403741f13c26df3370a2ea726","state":"text","hunks":[[1,0,1,"de11d388f15e8d5f"]]}]},"exports":{"changes":[],"uses":[]}}');
INSERT INTO public.records VALUES (6613427881890440002, 28, 'AU0KGY2eI8MWuZO4O1Ncna', 'heartbeat', 1798732948130, 1798732948374, NULL, NULL, '{"report_id":"AU0KGY2eI8MWuZO4O1Ncna","event_type":"heartbeat","ts":1798732948130,"developer":"alice@example.com","session_id":"earlier","git_branch":"tidy","checkout_id":"co_yDuY7U1OTalT4SYouiPlDk","client":"claude"}');
INSERT INTO public.records VALUES (6613427881890440002, 29, 'QOOAg68DLOfuOlIl6IRVb4', 'undone', 1798732948557, 1798732948636, -3180805561600310857, NULL, '{"report_id":"QOOAg68DLOfuOlIl6IRVb4","event_type":"undone","ts":1798732948557,"developer":"alice@example.com","session_id":"worktree-yDuY7U1O","tool":"worktree","file_path":"src/cart.ts","git_branch":"tidy","checkout_id":"co_yDuY7U1OTalT4SYouiPlDk","undone":{"sessions":["earlier"],"back":false}}');
INSERT INTO public.records VALUES (6613427881890440002, 30, 'M_LtpYn-AXGNus9M5OO-9c', 'footprint', 1798732948735, 1798732948764, -3180805561600310857, NULL, '{"report_id":"M_LtpYn-AXGNus9M5OO-9c","event_type":"footprint","ts":1798732948735,"developer":"alice@example.com","session_id":"worktree-yDuY7U1O","tool":"worktree","file_path":"src/cart.ts","git_branch":"tidy","checkout_id":"co_yDuY7U1OTalT4SYouiPlDk","counter":1798732931290,"footprint":{"bases":[]},"exports":{"changes":[],"uses":[]}}');
INSERT INTO public.records VALUES (6613427881890440002, 31, 'K6lXJSGF4dABoaVgeSSfe6', 'session_end', 1798732948923, 1798732948932, NULL, NULL, '{"report_id":"K6lXJSGF4dABoaVgeSSfe6","event_type":"session_end","ts":1798732948923,"developer":"alice@example.com","session_id":"earlier","git_branch":"tidy","checkout_id":"co_yDuY7U1OTalT4SYouiPlDk","end_reason":"exit","client":"claude"}');
INSERT INTO public.records VALUES (6613427881890440002, 32, 'zykP-TBZY4-Pf4JV_8Nux7', 'heartbeat', 1798732948977, 1798732949087, NULL, NULL, '{"report_id":"zykP-TBZY4-Pf4JV_8Nux7","event_type":"heartbeat","ts":1798732948977,"developer":"alice@example.com","session_id":"alice","git_branch":"tidy","checkout_id":"co_yDuY7U1OTalT4SYouiPlDk","client":"claude"}');
INSERT INTO public.records VALUES (6613427881890440002, 33, 'TFHyI4zIupO8P7dxRm4jtU', 'session_start', 1798732948978, 1798732949087, NULL, NULL, '{"report_id":"TFHyI4zIupO8P7dxRm4jtU","event_type":"session_start","ts":1798732948978,"developer":"alice@example.com","session_id":"alice","git_branch":"tidy","checkout_id":"co_yDuY7U1OTalT4SYouiPlDk","client":"claude"}');
INSERT INTO public.records VALUES (6613427881890440002, 34, 'qLYz1Q6IFPAGMzIi4C36d7', 'prompt', 1798732949284, 1798732949309, NULL, '"Tidy the notes"', '{"report_id":"qLYz1Q6IFPAGMzIi4C36d7","event_type":"prompt","ts":1798732949284,"developer":"alice@example.com","session_id":"alice","git_branch":"tidy","prompt_id":"p_yKHsLSQuIJAE","checkout_id":"co_yDuY7U1OTalT4SYouiPlDk","client":"claude"}');
INSERT INTO public.records VALUES (6613427881890440002, 35, 'eMcpRcmDtVTLZcIe6iZwsk', 'edit', 1798732949830, 1798732949906, 5357814235311345619, '"Tidy the notes"', '{"report_id":"eMcpRcmDtVTLZcIe6iZwsk","event_type":"edit","ts":1798732949830,"developer":"alice@example.com","session_id":"alice","tool":"Edit","file_path":"notes.txt","git_branch":"tidy","prompt_id":"p_yKHsLSQuIJAE","checkout_id":"co_yDuY7U1OTalT4SYouiPlDk","change_summary":"+1/-1 lines","client":"claude","counter":1798732931291,"footprint":{"bases":[{"commit":"c0b3c4674fc974a403741f13c26df3370a2ea726","state":"text","hunks":[[4,1,1,"d71969712da1db9f"]]}]}}');
INSERT INTO public.records VALUES (6613427881890440002, 36, 'mm4qPgefnM70GwuFOsOTli', 'heartbeat', 1798732950058, 1798732950166, NULL, NULL, '{"report_id":"mm4qPgefnM70GwuFOsOTli","event_type":"heartbeat","ts":1798732950058,"developer":"alice@example.com","session_id":"alice","git_branch":"tidy","checkout_id":"co_yDuY7U1OTalT4SYouiPlDk","client":"claude"}');
INSERT INTO public.records VALUES (6613427881890440002, 37, 'wwbCUen41oYszVs_XxGNk0', 'resolution', 1798732950742, 1798732950803, 5357814235311345619, NULL, '{"report_id":"wwbCUen41oYszVs_XxGNk0","event_type":"resolution","ts":1798732950742,"developer":"alice@example.com","session_id":"alice","file_path":"notes.txt","git_branch":"tidy","checkout_id":"co_yDuY7U1OTalT4SYouiPlDk","client":"claude","resolution":{"outcome":"dismissed","url":null,"note":"We have talked","developers":["alice@example.com","bob@example.com","carol@example.com"],"pairs":[[{"developer":"alice@example.com","session_id":"alice"},{"developer":"bob@example.com","session_id":"bob"}],[{"developer":"alice@example.com","session_id":"alice"},{"developer":"carol@example.com","session_id":"carol"}]]}}');
INSERT INTO public.rooms VALUES (6613427881890440002, 'The shop', 'FwHNMaaxC6qJXB4a', 37, '{"settings":{"reconcile_mode":"approve","stream_diffs":false,"branch_memory":"on","token_mode":"off","retention_days":30,"scope":null,"window_min":null,"default_branch":null},"settings_seq":2,"settings_ts":1798732933822,"prompts_purged":1798732932683,"events_purged":null,"erased":{}}', NULL);
ALTER TABLE ONLY public.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (room, seq);
ALTER TABLE ONLY public.checkouts
    ADD CONSTRAINT checkouts_pkey PRIMARY KEY (room, id);
ALTER TABLE ONLY public.credentials
    ADD CONSTRAINT credentials_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.members
    ADD CONSTRAINT members_pkey PRIMARY KEY (room, id);
ALTER TABLE ONLY public.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.records
    ADD CONSTRAINT records_pkey PRIMARY KEY (room, seq);
ALTER TABLE ONLY public.rooms
    ADD CONSTRAINT rooms_pkey PRIMARY KEY (id);
CREATE INDEX admins ON public.members USING btree (room) WHERE ((role = 'admin'::text) AND (removed IS NULL));
CREATE INDEX credentials_by_room ON public.credentials USING btree (room, kind);
CREATE UNIQUE INDEX records_by_id ON public.records USING btree (room, id);
CREATE INDEX records_by_kind ON public.records USING btree (room, kind, ts);
CREATE INDEX records_by_path ON public.records USING btree (room, path, ts) WHERE (path IS NOT NULL);
