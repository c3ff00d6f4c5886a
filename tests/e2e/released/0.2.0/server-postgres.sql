-- {"recorded":"2026-12-31T18:40:18.631494473Z","about":{"key":"mash_OVdH_xCR2sjk0aXH4ULsTjxjBPagVrSy","former_key":"mash_T3cjUxyYuvUEYWKz_lp_ibkhCe8quy_6","api_token":"amp_oSRlPyyGVdL-tAo86hYx8_zYBaUfHGsKwE6qLt1l","room_ref":"rm_a1cd8e04864f2feb"}}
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
INSERT INTO public.audit VALUES (-6787612913293119509, 1, 1798742414430, 'create', 'alice@example.com', 'The shop');
INSERT INTO public.audit VALUES (-6787612913293119509, 2, 1798742414502, 'purge', 'alice@example.com', 'prompts, 0 affected');
INSERT INTO public.audit VALUES (-6787612913293119509, 3, 1798742414536, 'rotate', 'alice@example.com', 'the old key ends at 2027-01-03T18:40:14.536Z');
INSERT INTO public.audit VALUES (-6787612913293119509, 4, 1798742414579, 'settings', 'alice@example.com', '{"retention_days":30}');
INSERT INTO public.audit VALUES (-6787612913293119509, 5, 1798742414619, 'api_token_create', 'alice@example.com', 'reader');
INSERT INTO public.audit VALUES (-6787612913293119509, 6, 1798742414669, 'join', 'bob@example.com', 'as member on vm, with the room''s key');
INSERT INTO public.audit VALUES (-6787612913293119509, 7, 1798742416542, 'invite', 'alice@example.com', 'ci cr_03232e6a84c9 for builds, as member');
INSERT INTO public.checkouts VALUES (-6787612913293119509, 'b769f6d973d2eca3cc29331d91461670ef3f0112ca7d2435f86b705922c0f46f', '5ff860bf1190596c7188ab851db691f0f3169c453936e9e1eba2f9a47f7a0018', '36b4c566c136c61caa64047d5279845874b14153e449d262ed626557caab4265', 1798742414736);
INSERT INTO public.checkouts VALUES (-6787612913293119509, '2328f0e4d5b657166cce43581df50bb2aec5e358b37e020bd9d946d17cef584c', 'ff8d9819fc0e12bf0d24892e45987e249a28dce836a85cad60e28eaaa8c6d976', '4a63b51521cca78aa610fa06e98995f9493f99bad1af1f19ca05a2fd49163419', 1798742417921);
INSERT INTO public.credentials VALUES ('a8557d75c689ed69bee010a5f6839bfa410364f41bab3dfa8c09d50c2c7ad6dc', -6787612913293119509, 'personal', 'cr_b143b337ee44', 'vm', 1, '[]', 1798742414430, NULL, NULL, 1798742414430, 'ff8d9819fc0e12bf0d24892e45987e249a28dce836a85cad60e28eaaa8c6d976', NULL, NULL, '4a63b51521cca78aa610fa06e98995f9493f99bad1af1f19ca05a2fd49163419', '0.2.0');
INSERT INTO public.credentials VALUES ('df0f6652c6cc2a83842df939ab33f31522222ae7d67260821be08201099b53f4', -6787612913293119509, 'key', '', '', 1, '[]', 1798742414430, 1799001614536, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.credentials VALUES ('e345a933f351cd954d1da6d314370b43c77636b22038ee470aceb0a1c632e82e', -6787612913293119509, 'key', '', '', 1, '[]', 1798742414536, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.credentials VALUES ('553fed22a146e92a4b12e76c0aeb3c514b0a11c3f0dbb1f5b64b80b3dec73ede', -6787612913293119509, 'api', 'tok_Cp6m9HNzoLkQ', 'reader', 0, '[]', 1798742414619, 1801334414619, NULL, NULL, NULL, 'ff8d9819fc0e12bf0d24892e45987e249a28dce836a85cad60e28eaaa8c6d976', NULL, NULL, NULL);
INSERT INTO public.credentials VALUES ('e2dc2a42638c1f4d01edaeba29d4860d91c417741773a45a967393d53e00abbe', -6787612913293119509, 'personal', 'cr_12104f5adc31', 'vm', 1, '[]', 1798742414669, NULL, NULL, 1798742414669, '5ff860bf1190596c7188ab851db691f0f3169c453936e9e1eba2f9a47f7a0018', NULL, NULL, '36b4c566c136c61caa64047d5279845874b14153e449d262ed626557caab4265', '0.2.0');
INSERT INTO public.credentials VALUES ('67a924ae1ce431a12c1398609c59b383c5f6022ea5da3621a8d1ea6fcc9353f2', -6787612913293119509, 'ci', 'cr_03232e6a84c9', '', 1, '[]', 1798742416542, 1806518416542, NULL, NULL, '8459419d4cfe6b1acac1499410aacffaf38450db924d1002c9dd1f563d1bda55', 'ff8d9819fc0e12bf0d24892e45987e249a28dce836a85cad60e28eaaa8c6d976', 'member', NULL, NULL);
INSERT INTO public.members VALUES (-6787612913293119509, 'ff8d9819fc0e12bf0d24892e45987e249a28dce836a85cad60e28eaaa8c6d976', 'alice@example.com', 'admin', 1798742414430, NULL);
INSERT INTO public.members VALUES (-6787612913293119509, '5ff860bf1190596c7188ab851db691f0f3169c453936e9e1eba2f9a47f7a0018', 'bob@example.com', 'member', 1798742414669, NULL);
INSERT INTO public.members VALUES (-6787612913293119509, '8459419d4cfe6b1acac1499410aacffaf38450db924d1002c9dd1f563d1bda55', 'builds', 'member', 1798742416542, NULL);
INSERT INTO public.migrations VALUES (1);
INSERT INTO public.migrations VALUES (2);
INSERT INTO public.records VALUES (-6787612913293119509, 1, 'TVNVLfzezXjYoT8-VvLwfL', 'purge', 1798742414502, 1798742414502, NULL, NULL, '{"report_id":"TVNVLfzezXjYoT8-VvLwfL","event_type":"purge","ts":1798742414502,"scope":"prompts"}');
INSERT INTO public.records VALUES (-6787612913293119509, 2, 'A9bkUPCqwSuHi_7zYdKDBI', 'settings', 1798742414579, 1798742414579, NULL, NULL, '{"report_id":"A9bkUPCqwSuHi_7zYdKDBI","event_type":"settings","ts":1798742414579,"settings":{"reconcile_mode":"approve","stream_diffs":false,"branch_memory":"on","token_mode":"off","retention_days":30,"scope":null,"window_min":null,"default_branch":null}}');
INSERT INTO public.records VALUES (-6787612913293119509, 3, 'EUA5T42tX-n9RtEzh87i08', 'heartbeat', 1798742414717, 1798742414736, NULL, NULL, '{"report_id":"EUA5T42tX-n9RtEzh87i08","event_type":"heartbeat","ts":1798742414717,"developer":"bob@example.com","session_id":"bob","git_branch":"soft","checkout_id":"co_T9cgc_KNAP-SMoxypI6VLj","client":"claude"}');
INSERT INTO public.records VALUES (-6787612913293119509, 4, 'hRygmWGeCnBvrZ7uz-aHcX', 'session_start', 1798742414719, 1798742414736, NULL, NULL, '{"report_id":"hRygmWGeCnBvrZ7uz-aHcX","event_type":"session_start","ts":1798742414719,"developer":"bob@example.com","session_id":"bob","git_branch":"soft","checkout_id":"co_T9cgc_KNAP-SMoxypI6VLj","client":"claude"}');
INSERT INTO public.records VALUES (-6787612913293119509, 5, 'Ibz1sjpka78qYPGljNf1Yi', 'edit', 1798742414706, 1798742416074, -3180805561600310857, NULL, '{"report_id":"Ibz1sjpka78qYPGljNf1Yi","event_type":"edit","ts":1798742414706,"developer":"bob@example.com","session_id":"commit-675fab3","tool":"git-commit","file_path":"src/cart.ts","git_branch":"soft","checkout_id":"co_T9cgc_KNAP-SMoxypI6VLj","change_summary":"commit 675fab3 · +1/-0 lines","commit":"675fab3d5339e99f756cc668f56b7217f49fa2b7","counter":1798742414639,"footprint":{"bases":[{"commit":"675fab3d5339e99f756cc668f56b7217f49fa2b7","state":"text","hunks":[]},{"commit":"c0b3c4674fc974a403741f13c26df3370a2ea726","state":"text","hunks":[[1,0,1,"6cce3e1919558859"]]}],"commits":["675fab3d5339e99f756cc668f56b7217f49fa2b7"],"disposable":true},"symbols":["total"],"exports":{"changes":[{"name":"total","change":"added"}],"uses":[]}}');
INSERT INTO public.records VALUES (-6787612913293119509, 6, '2kOgIPWmFzCbxRBgz-fAKz', 'session_end', 1798742414706, 1798742416074, NULL, NULL, '{"report_id":"2kOgIPWmFzCbxRBgz-fAKz","event_type":"session_end","ts":1798742414706,"developer":"bob@example.com","session_id":"commit-675fab3","tool":"git-commit","git_branch":"soft","checkout_id":"co_T9cgc_KNAP-SMoxypI6VLj","end_reason":"other","commit":"675fab3d5339e99f756cc668f56b7217f49fa2b7"}');
INSERT INTO public.records VALUES (-6787612913293119509, 7, 'odOLbWcFaqvbdp3mEmbNn_', 'prompt', 1798742416086, 1798742416089, NULL, '"Add soft deletes"', '{"report_id":"odOLbWcFaqvbdp3mEmbNn_","event_type":"prompt","ts":1798742416086,"developer":"bob@example.com","session_id":"bob","git_branch":"soft","prompt_id":"p_CQKJEmOK8KqD","checkout_id":"co_T9cgc_KNAP-SMoxypI6VLj","client":"claude"}');
INSERT INTO public.records VALUES (-6787612913293119509, 8, 'vFBjdPbnK2hFc2UJVCD8xu', 'edit', 1798742416153, 1798742416161, 5357814235311345619, '"Add soft deletes"', '{"report_id":"vFBjdPbnK2hFc2UJVCD8xu","event_type":"edit","ts":1798742416153,"developer":"bob@example.com","session_id":"bob","tool":"Edit","file_path":"notes.txt","git_branch":"soft","prompt_id":"p_CQKJEmOK8KqD","checkout_id":"co_T9cgc_KNAP-SMoxypI6VLj","change_summary":"+1/-1 lines","client":"claude","counter":1798742414640,"footprint":{"bases":[{"commit":"675fab3d5339e99f756cc668f56b7217f49fa2b7","state":"text","hunks":[[4,1,1,"d4ac352691c58248"]]},{"commit":"c0b3c4674fc974a403741f13c26df3370a2ea726","state":"text","hunks":[[4,1,1,"10db692708a119b4"]]}],"disposable":true}}');
INSERT INTO public.records VALUES (-6787612913293119509, 9, 'MfowIyQotiLnu176hBWcBc', 'edit', 1798742416217, 1798742416225, 5357814235311345619, '"Add soft deletes"', '{"report_id":"MfowIyQotiLnu176hBWcBc","event_type":"edit","ts":1798742416217,"developer":"bob@example.com","session_id":"bob","tool":"Edit","file_path":"notes.txt","git_branch":"soft","prompt_id":"p_CQKJEmOK8KqD","checkout_id":"co_T9cgc_KNAP-SMoxypI6VLj","change_summary":"+1/-1 lines","client":"claude","counter":1798742414641,"footprint":{"bases":[{"commit":"675fab3d5339e99f756cc668f56b7217f49fa2b7","state":"text","hunks":[[4,1,1,"d4ac352691c58248"],[29,1,1,"df8dad4cc7bcb7cd"]]},{"commit":"c0b3c4674fc974a403741f13c26df3370a2ea726","state":"text","hunks":[[4,1,1,"10db692708a119b4"],[29,1,1,"d51f81d3312d39f4"]]}],"disposable":true}}');
INSERT INTO public.records VALUES (-6787612913293119509, 10, '5DUEhk3THCz68zOZ42qY82', 'edit', 1798742416280, 1798742416289, 5357814235311345619, '"Add soft deletes"', '{"report_id":"5DUEhk3THCz68zOZ42qY82","event_type":"edit","ts":1798742416280,"developer":"bob@example.com","session_id":"bob","tool":"Edit","file_path":"notes.txt","git_branch":"soft","prompt_id":"p_CQKJEmOK8KqD","checkout_id":"co_T9cgc_KNAP-SMoxypI6VLj","change_summary":"+1/-1 lines","client":"claude","counter":1798742414642,"footprint":{"bases":[{"commit":"675fab3d5339e99f756cc668f56b7217f49fa2b7","state":"text","hunks":[[4,1,1,"d4ac352691c58248"],[29,1,1,"df8dad4cc7bcb7cd"],[34,1,1,"8ca62d0ab42e7b70"]]},{"commit":"c0b3c4674fc974a403741f13c26df3370a2ea726","state":"text","hunks":[[4,1,1,"10db692708a119b4"],[29,1,1,"d51f81d3312d39f4"],[34,1,1,"0811a38cb7f132cd"]]}],"disposable":true}}');
INSERT INTO public.records VALUES (-6787612913293119509, 11, 'jmp3haEaWGunUaXbzBdsCt', 'edit', 1798742416345, 1798742416353, 5529742490025390951, '"Add soft deletes"', '{"report_id":"jmp3haEaWGunUaXbzBdsCt","event_type":"edit","ts":1798742416345,"developer":"bob@example.com","session_id":"bob","tool":"Edit","file_path":"src/user.ts","git_branch":"soft","prompt_id":"p_CQKJEmOK8KqD","checkout_id":"co_T9cgc_KNAP-SMoxypI6VLj","change_summary":"+1/-1 lines","client":"claude","counter":1798742414643,"footprint":{"bases":[{"commit":"675fab3d5339e99f756cc668f56b7217f49fa2b7","state":"text","hunks":[[0,1,1,"5a267f47b1eeb1db"]]},{"commit":"c0b3c4674fc974a403741f13c26df3370a2ea726","state":"text","hunks":[[0,1,1,"200b12ddb9f58550"]]}],"disposable":true},"symbols":["addUser","createUser"],"exports":{"changes":[{"name":"createUser","change":"renamed","to":"addUser"}],"uses":[]}}');
INSERT INTO public.records VALUES (-6787612913293119509, 12, 'm0ap1YDU80HqOF82EkbQJM', 'heartbeat', 1798742416399, 1798742416412, NULL, NULL, '{"report_id":"m0ap1YDU80HqOF82EkbQJM","event_type":"heartbeat","ts":1798742416399,"developer":"bob@example.com","session_id":"idle","git_branch":"soft","checkout_id":"co_T9cgc_KNAP-SMoxypI6VLj","client":"claude"}');
INSERT INTO public.records VALUES (-6787612913293119509, 13, '1LA_Vr0P6OjU1EIkXRQUPU', 'prompt', 1798742416400, 1798742416412, NULL, '"Think it over"', '{"report_id":"1LA_Vr0P6OjU1EIkXRQUPU","event_type":"prompt","ts":1798742416400,"developer":"bob@example.com","session_id":"idle","git_branch":"soft","prompt_id":"p_ocFnj51WY32u","checkout_id":"co_T9cgc_KNAP-SMoxypI6VLj","client":"claude"}');
INSERT INTO public.records VALUES (-6787612913293119509, 14, 'c_975b5ab259d682b0', 'claim', 1798742416466, 1798742416471, NULL, NULL, '{"report_id":"c_975b5ab259d682b0","event_type":"claim","ts":1798742416466,"developer":"bob@example.com","session_id":"person-co_T9cgc_KNAP-SMoxypI6VLj","git_branch":"soft","checkout_id":"co_T9cgc_KNAP-SMoxypI6VLj","claim":{"id":"c_975b5ab259d682b0","task":"Write the plan","paths":["docs/plan.md"],"symbols":["plan"],"until":null,"created_ts":1798742416466,"expires_ts":1798749616466}}');
INSERT INTO public.records VALUES (-6787612913293119509, 15, 'XIGdeofpMA-4UpdPe2UZl2', 'edit', 1798742416514, 1798742416514, 5357814235311345619, '"Ünïcode, and ''quotes''"', '{"report_id":"XIGdeofpMA-4UpdPe2UZl2","event_type":"edit","ts":1798742416514,"developer":"carol@example.com","session_id":"carol","tool":"Edit","file_path":"notes.txt","git_branch":"old"}');
INSERT INTO public.records VALUES (-6787612913293119509, 16, 'NKRT-UWJEZ66f1uF1z7l4l', 'other', 1798742416518, 1798742416518, NULL, NULL, '{"report_id":"NKRT-UWJEZ66f1uF1z7l4l","event_type":"other","ts":1798742416518,"developer":"carol@example.com","session_id":"carol","reported_type":"novel"}');
INSERT INTO public.records VALUES (-6787612913293119509, 17, 'cCUkVgdin185kmHB_6l4eP', 'branch_settled', 1798742416521, 1798742416521, NULL, NULL, '{"report_id":"cCUkVgdin185kmHB_6l4eP","event_type":"branch_settled","ts":1798742416521,"developer":"carol@example.com","session_id":"carol","settlement":{"state":"gone","branch":"old","commits":[],"files":[],"dirty":[],"into":null,"checkout_id":null,"at":null,"own_only":true}}');
INSERT INTO public.records VALUES (-6787612913293119509, 18, 'cCUkVgdin185kmHB_6l4eP-1', 'settled', 1798742416521, 1798742416521, NULL, NULL, '{"report_id":"cCUkVgdin185kmHB_6l4eP-1","event_type":"settled","ts":1798742416521,"developer":"carol@example.com","git_branch":"old","settled":"gone","cause":"cCUkVgdin185kmHB_6l4eP"}');
INSERT INTO public.records VALUES (-6787612913293119509, 19, 'DLlY9IFCWgZxq2cz-EPjiQ', 'edit', 1798742416557, 1798742417921, -1144375293845352508, NULL, '{"report_id":"DLlY9IFCWgZxq2cz-EPjiQ","event_type":"edit","ts":1798742416557,"developer":"alice@example.com","session_id":"commit-e41cea1","tool":"git-commit","file_path":"a.txt","git_branch":"brief","checkout_id":"co_wImfSxFjBer7CGQvjhhwd_","change_summary":"commit e41cea1 · +1/-0 lines","commit":"e41cea1f8a75753b35c323fddb89a6943d4a4345","counter":1798742414423,"footprint":{"bases":[{"commit":"e41cea1f8a75753b35c323fddb89a6943d4a4345","state":"text","hunks":[]},{"commit":"c0b3c4674fc974a403741f13c26df3370a2ea726","state":"text","hunks":[[0,0,1,"68d3bda240be920e"]]}],"commits":["e41cea1f8a75753b35c323fddb89a6943d4a4345"],"disposable":true}}');
INSERT INTO public.records VALUES (-6787612913293119509, 20, 'a8c_Jd73YPc4vDhxD-Rdri', 'session_end', 1798742416557, 1798742417921, NULL, NULL, '{"report_id":"a8c_Jd73YPc4vDhxD-Rdri","event_type":"session_end","ts":1798742416557,"developer":"alice@example.com","session_id":"commit-e41cea1","tool":"git-commit","git_branch":"brief","checkout_id":"co_wImfSxFjBer7CGQvjhhwd_","end_reason":"other","commit":"e41cea1f8a75753b35c323fddb89a6943d4a4345"}');
INSERT INTO public.records VALUES (-6787612913293119509, 21, 'c_af84694736eef554', 'claim', 1798742417936, 1798742417940, NULL, NULL, '{"report_id":"c_af84694736eef554","event_type":"claim","ts":1798742417936,"developer":"alice@example.com","session_id":"person-co_wImfSxFjBer7CGQvjhhwd_","git_branch":"brief","checkout_id":"co_wImfSxFjBer7CGQvjhhwd_","claim":{"id":"c_af84694736eef554","task":"A brief branch","paths":["a.txt"],"symbols":[],"until":"merged","created_ts":1798742417936,"expires_ts":1801334417936}}');
INSERT INTO public.records VALUES (-6787612913293119509, 22, 'Gw5mmm4ztnggYJ5dEa-i_o', 'settled', 1798742417970, 1798742417985, NULL, NULL, '{"report_id":"Gw5mmm4ztnggYJ5dEa-i_o","event_type":"settled","ts":1798742417970,"developer":"alice@example.com","session_id":"person-co_wImfSxFjBer7CGQvjhhwd_","git_branch":"brief","checkout_id":"co_wImfSxFjBer7CGQvjhhwd_","settled":"gone"}');
INSERT INTO public.records VALUES (-6787612913293119509, 23, 'ASuwqV6wVRKJ-Ojbpp3pr9', 'footprint', 1798742417973, 1798742417985, -1144375293845352508, NULL, '{"report_id":"ASuwqV6wVRKJ-Ojbpp3pr9","event_type":"footprint","ts":1798742417973,"developer":"alice@example.com","session_id":"worktree-wImfSxFj","tool":"worktree","file_path":"a.txt","git_branch":"brief","checkout_id":"co_wImfSxFjBer7CGQvjhhwd_","counter":1798742414424,"footprint":{"bases":[]}}');
INSERT INTO public.records VALUES (-6787612913293119509, 24, 'c_0fec8df442c4ca2e', 'claim', 1798742417994, 1798742417999, NULL, NULL, '{"report_id":"c_0fec8df442c4ca2e","event_type":"claim","ts":1798742417994,"developer":"alice@example.com","session_id":"person-co_wImfSxFjBer7CGQvjhhwd_","git_branch":"main","checkout_id":"co_wImfSxFjBer7CGQvjhhwd_","claim":{"id":"c_0fec8df442c4ca2e","task":"A second thought","paths":["b.txt"],"symbols":[],"until":null,"created_ts":1798742417994,"expires_ts":1798749617994}}');
INSERT INTO public.records VALUES (-6787612913293119509, 25, 'Uu6upXuhf__4ejCa7z02IK', 'release', 1798742418035, 1798742418039, NULL, NULL, '{"report_id":"Uu6upXuhf__4ejCa7z02IK","event_type":"release","ts":1798742418035,"developer":"alice@example.com","session_id":"person-co_wImfSxFjBer7CGQvjhhwd_","git_branch":"main","checkout_id":"co_wImfSxFjBer7CGQvjhhwd_","released":["c_0fec8df442c4ca2e"]}');
INSERT INTO public.records VALUES (-6787612913293119509, 26, 'YsuWj8sjQVWwQ9CxaSTGbi', 'heartbeat', 1798742418101, 1798742418127, NULL, NULL, '{"report_id":"YsuWj8sjQVWwQ9CxaSTGbi","event_type":"heartbeat","ts":1798742418101,"developer":"alice@example.com","session_id":"earlier","git_branch":"tidy","checkout_id":"co_wImfSxFjBer7CGQvjhhwd_","client":"claude"}');
INSERT INTO public.records VALUES (-6787612913293119509, 27, 'Oo2jSDp_IwGFYhuJT8vq5d', 'edit', 1798742418129, 1798742418137, -3180805561600310857, NULL, '{"report_id":"Oo2jSDp_IwGFYhuJT8vq5d","event_type":"edit","ts":1798742418129,"developer":"alice@example.com","session_id":"earlier","tool":"Bash","file_path":"src/cart.ts","git_branch":"tidy","checkout_id":"co_wImfSxFjBer7CGQvjhhwd_","change_summary":"changed by a Bash command","agent_type":"flex-frontend","client":"claude","agent_id":"helper","counter":1798742414425,"footprint":{"bases":[{"commit":"c0b3c4674fc974a403741f13c26df3370a2ea726","state":"text","hunks":[[1,0,1,"de11d388f15e8d5f"]]}],"disposable":true},"exports":{"changes":[],"uses":[]}}');
INSERT INTO public.records VALUES (-6787612913293119509, 28, 'o0PDENnxhXIRRGtCfS_A_l', 'heartbeat', 1798742418200, 1798742418213, NULL, NULL, '{"report_id":"o0PDENnxhXIRRGtCfS_A_l","event_type":"heartbeat","ts":1798742418200,"developer":"alice@example.com","session_id":"earlier","git_branch":"tidy","checkout_id":"co_wImfSxFjBer7CGQvjhhwd_","client":"claude"}');
INSERT INTO public.records VALUES (-6787612913293119509, 29, 'cAF24dIK6ibiWqj101l417', 'undone', 1798742418230, 1798742418233, -3180805561600310857, NULL, '{"report_id":"cAF24dIK6ibiWqj101l417","event_type":"undone","ts":1798742418230,"developer":"alice@example.com","session_id":"worktree-wImfSxFj","tool":"worktree","file_path":"src/cart.ts","git_branch":"tidy","checkout_id":"co_wImfSxFjBer7CGQvjhhwd_","undone":{"sessions":["earlier"],"back":false}}');
INSERT INTO public.records VALUES (-6787612913293119509, 30, 'pNg3IVqnMoB0GaJjTJyi8f', 'footprint', 1798742418246, 1798742418250, -3180805561600310857, NULL, '{"report_id":"pNg3IVqnMoB0GaJjTJyi8f","event_type":"footprint","ts":1798742418246,"developer":"alice@example.com","session_id":"worktree-wImfSxFj","tool":"worktree","file_path":"src/cart.ts","git_branch":"tidy","checkout_id":"co_wImfSxFjBer7CGQvjhhwd_","counter":1798742414426,"footprint":{"bases":[]},"exports":{"changes":[],"uses":[]}}');
INSERT INTO public.records VALUES (-6787612913293119509, 31, 'zTo1enMdz5ti6pBmQNdtZI', 'session_end', 1798742418276, 1798742418279, NULL, NULL, '{"report_id":"zTo1enMdz5ti6pBmQNdtZI","event_type":"session_end","ts":1798742418276,"developer":"alice@example.com","session_id":"earlier","git_branch":"tidy","checkout_id":"co_wImfSxFjBer7CGQvjhhwd_","end_reason":"exit","client":"claude"}');
INSERT INTO public.records VALUES (-6787612913293119509, 32, 'kcFyZhW2S4ZGlQpEulH21D', 'heartbeat', 1798742418289, 1798742418294, NULL, NULL, '{"report_id":"kcFyZhW2S4ZGlQpEulH21D","event_type":"heartbeat","ts":1798742418289,"developer":"alice@example.com","session_id":"alice","git_branch":"tidy","checkout_id":"co_wImfSxFjBer7CGQvjhhwd_","client":"claude"}');
INSERT INTO public.records VALUES (-6787612913293119509, 33, 'GJMg5S5CBIRINTDOaUSD8q', 'session_start', 1798742418290, 1798742418294, NULL, NULL, '{"report_id":"GJMg5S5CBIRINTDOaUSD8q","event_type":"session_start","ts":1798742418290,"developer":"alice@example.com","session_id":"alice","git_branch":"tidy","checkout_id":"co_wImfSxFjBer7CGQvjhhwd_","client":"claude"}');
INSERT INTO public.records VALUES (-6787612913293119509, 34, 'g---couh8eTzJQF8Xwi1F-', 'prompt', 1798742418325, 1798742418329, NULL, '"Tidy the notes"', '{"report_id":"g---couh8eTzJQF8Xwi1F-","event_type":"prompt","ts":1798742418325,"developer":"alice@example.com","session_id":"alice","git_branch":"tidy","prompt_id":"p_61quClUyh7tO","checkout_id":"co_wImfSxFjBer7CGQvjhhwd_","client":"claude"}');
INSERT INTO public.records VALUES (-6787612913293119509, 35, 'cCId2VKu_5nyTk9WI8xaul', 'edit', 1798742418390, 1798742418395, 5357814235311345619, '"Tidy the notes"', '{"report_id":"cCId2VKu_5nyTk9WI8xaul","event_type":"edit","ts":1798742418390,"developer":"alice@example.com","session_id":"alice","tool":"Edit","file_path":"notes.txt","git_branch":"tidy","prompt_id":"p_61quClUyh7tO","checkout_id":"co_wImfSxFjBer7CGQvjhhwd_","change_summary":"+1/-1 lines","client":"claude","counter":1798742414427,"footprint":{"bases":[{"commit":"c0b3c4674fc974a403741f13c26df3370a2ea726","state":"text","hunks":[[4,1,1,"d71969712da1db9f"]]}],"disposable":true}}');
INSERT INTO public.records VALUES (-6787612913293119509, 36, 'nHWLk4tqP2v5mJnSh27lNB', 'heartbeat', 1798742418432, 1798742418440, NULL, NULL, '{"report_id":"nHWLk4tqP2v5mJnSh27lNB","event_type":"heartbeat","ts":1798742418432,"developer":"alice@example.com","session_id":"alice","git_branch":"tidy","checkout_id":"co_wImfSxFjBer7CGQvjhhwd_","client":"claude"}');
INSERT INTO public.records VALUES (-6787612913293119509, 37, 'BnHz0IwjactTWcmhHxeyEl', 'resolution', 1798742418499, 1798742418504, 5357814235311345619, NULL, '{"report_id":"BnHz0IwjactTWcmhHxeyEl","event_type":"resolution","ts":1798742418499,"developer":"alice@example.com","session_id":"alice","file_path":"notes.txt","git_branch":"tidy","checkout_id":"co_wImfSxFjBer7CGQvjhhwd_","client":"claude","resolution":{"outcome":"dismissed","url":null,"note":"We have talked","developers":["alice@example.com","bob@example.com","carol@example.com"],"pairs":[[{"developer":"alice@example.com","session_id":"alice"},{"developer":"bob@example.com","session_id":"bob"}],[{"developer":"alice@example.com","session_id":"alice"},{"developer":"carol@example.com","session_id":"carol"}]]}}');
INSERT INTO public.rooms VALUES (-6787612913293119509, 'The shop', '12zTOpkgW1FAjMfQ', 37, '{"settings":{"reconcile_mode":"approve","stream_diffs":false,"branch_memory":"on","token_mode":"off","retention_days":30,"scope":null,"window_min":null,"default_branch":null},"settings_seq":2,"settings_ts":1798742414579,"prompts_purged":1798742414502,"events_purged":null,"erased":{}}', NULL);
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
