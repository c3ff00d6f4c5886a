// What the server sends. The Rust types are in analysis/src/view and src/view/mod.rs.

type Few<T> = { items: T[]; total: number };
type Span = [first: number, last: number];
type Outlook = "clean" | "shared" | "unknown" | "conflict";
type Sight = "saves" | "disk" | "commits" | "branch" | "quiet" | "unseen";

interface Party {
  developer: string;
  branch: string | null;
  task: string | null;
  lines: Span[];
  deleted: boolean;
  outlook: Outlook;
  ts: number;
}

interface Contest {
  path: string;
  outlook: Outlook;
  parties: Few<Party>;
  conflicts: Span[];
  line_count: number | null;
}

interface Session {
  id: string;
  developer: string;
  presence: "working" | "idle" | "silent" | "ended";
  client: string | null;
  branch: string | null;
  task: string | null;
  ts: number;
  files: Few<{ path: string; summary: string | null }>;
}

interface Claim {
  id: string;
  developer: string;
  task: string;
  paths: Few<string>;
  branch: string | null;
  expires: number | null;
}

interface Glimpse {
  name: string;
  sight: Sight;
  branch: string | null;
  ts: number | null;
}

interface Diff {
  event_id: number;
  developer: string;
  file_path: string | null;
  before: string | null;
  after: string | null;
  truncated: boolean;
  ts: number;
}

interface Snapshot {
  about: { label: string; join_link: string | null; warnings: string[]; diffs: Diff[] | null };
  agents: Record<string, string>;
  room: {
    now: number;
    window_minutes: number;
    cut_at: number | null;
    contests: Few<Contest>;
    conflict_count: number;
    sessions: Few<Session>;
    claims: Few<Claim>;
    glimpses: Few<Glimpse>;
  };
}

interface Block {
  developer: string;
  session_id: string;
  kind: "agent" | "commit" | "person" | "unknown";
  client: string | null;
  branch: string | null;
  task: string | null;
  start: number;
  end: number;
  edits: number;
  commits: number;
  files: Few<string>;
}

interface Past {
  since: number;
  now: number;
  kept_days: number;
  cut_at: number | null;
  blocks: Few<Block>;
}
