// What the server sends. The Rust types are in analysis/src/view and src/services/view/mod.rs.

type Few<T> = { items: T[]; total: number };
type Span = [first: number, last: number];
type Trouble = "conflict" | "break" | "duplicate" | "generated" | "unknown";
type Sight = "saves" | "disk" | "commits" | "branch" | "quiet" | "unseen";

interface Side {
  name: string;
  branch: string | null;
  is_trunk: boolean;
  is_ours: boolean;
  is_elsewhere: boolean;
  developer: string;
  task: string | null;
  presence: "active" | "idle" | "resting";
  ts: number;
  files: number;
  has_uncommitted: boolean;
  pairs: number;
  meets: number;
  rebase: Few<string>;
  has_resolved: boolean;
}

interface Meeting {
  id: string;
  path: string;
  other_path: string | null;
  trouble: Trouble;
  place: string | null;
  why: string;
}

interface Pair {
  sides: [earlier: number, later: number];
  troubles: Trouble[];
  files: Few<Meeting>;
}

interface Overview {
  sides: Few<Side>;
  pairs: Few<Pair>;
  counts: { conflicts: number; breaks: number; duplicates: number; unknown: number };
}

/** Made by the page: a pair with its sides looked up. */
interface Link {
  pair: Pair;
  key: string;
  sides: [earlier: Side, later: Side];
  label: string;
  /** The attributes that make an element lead to the pair. */
  handle: Record<string, string>;
  isLit: boolean;
}

interface Row {
  sign: "same" | "removed" | "added" | "range";
  line: number;
  text: string;
  is_marked: boolean;
}

interface Change {
  path: string;
  notes: string[];
  rows: Few<Row>;
}

interface Half {
  side: string;
  changes: Change[];
  limit: string | null;
}

interface Writer {
  developer: string;
  branch: string | null;
  task: string | null;
  lines: Span[];
}

interface SharedFile {
  path: string;
  writers: Few<Writer>;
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
  about: { label: string; is_on_server: boolean; warnings: string[]; diffs: Diff[] | null };
  agents: Record<string, string>;
  room: {
    now: number;
    window_minutes: number;
    cut_at: number | null;
    overview: Overview | null;
    shared: Few<SharedFile>;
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
