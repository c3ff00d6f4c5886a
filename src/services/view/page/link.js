// The page's connection to its room: listening for changes, fetching, and coming back after a failure.

/** The server speaks at least every ten seconds, so this much silence means that the line is dead. */
const SILENCE_MS = 25_000;
/** Presence fades without any record arriving. */
const REFRESH_MS = 20_000;
const MAX_RETRY_MS = 5000;

/** The server answered, and said no. */
export class Refused extends Error {
  /**
   * @param {number} status
   * @param {string} reason
   */
  constructor(status, reason) {
    super(reason);
    this.status = status;
  }
}

/** The secret in a local view's address. A team server's pages are under /r/. */
const TOKEN = location.pathname.match(/^\/v\/([^/]+)$/)?.[1];

/** A WebSocket is not one of the six connections that a browser's tabs share. @type {WebSocket | null} */
let socket = null;
/** Of the binary that first answered. @type {string | null} */
let version = null;

/** @param {string} address */
const get = (address) => fetch(address, { signal: AbortSignal.timeout(SILENCE_MS) });

/** While no local view runs, anyone may listen at its port. So the token goes only to one who shows that they have it. */
async function recognise() {
  if (!TOKEN || socket?.readyState === WebSocket.OPEN) return;
  const challenge = crypto.randomUUID();
  const proof = await (await get(`/proof/${challenge}`)).text();
  const [secret, text] = [TOKEN, challenge].map((it) => new TextEncoder().encode(it));
  const key = await crypto.subtle.importKey("raw", secret, { name: "HMAC", hash: "SHA-256" }, false, [
    "sign",
  ]);
  const expected = [...new Uint8Array(await crypto.subtle.sign("HMAC", key, text))];
  if (proof !== expected.map((byte) => byte.toString(16).padStart(2, "0")).join(""))
    throw new Refused(404, "");
}

/** @param {Record<string, string>} query */
export async function ask(query) {
  await recognise();
  const answer = await get(`?${new URLSearchParams(query)}`);
  if (!answer.ok) {
    const isOurs = answer.headers.get("content-type")?.startsWith("text/plain");
    throw new Refused(answer.status, isOurs ? (await answer.text()).slice(0, 300) : "");
  }
  // Another version's answers may have other shapes than this script knows.
  const answering = answer.headers.get("x-agentmash-version");
  version ??= answering;
  if (answering && answering !== version) location.reload();
  return answer.json();
}

/**
 * Calls `load` whenever the room may have changed: never twice at once, and less often the longer it takes.
 * @param {() => Promise<void>} load
 * @param {(isLive: boolean, cause?: unknown) => void} report
 * @returns {() => void} Asks for a load.
 */
export function follow(load, report) {
  let failures = 0;
  let timer = 0;
  /** Counts the hang-ups, so that an attempt to connect can tell that it has been called off. */
  let turn = 0;
  let isLoading = false;
  let isWanted = false;

  async function refresh() {
    isWanted = true;
    if (isLoading || document.hidden) return;
    isLoading = true;
    while (isWanted) {
      isWanted = false;
      const began = performance.now();
      try {
        await load();
        const isListening = socket?.readyState === WebSocket.OPEN;
        if (isListening) failures = 0;
        // Behind a proxy that passes no WebSocket, each attempt at one is a poll. A local view looks at the
        // repository only while a page listens.
        if (isListening || !TOKEN) report(true);
      } catch (error) {
        report(false, error);
        if (socket) retry();
      }
      const pause = Math.min(Math.max(250, 2 * (performance.now() - began)), 5000);
      await new Promise((resume) => setTimeout(resume, pause));
    }
    isLoading = false;
  }

  function hangUp() {
    turn++;
    clearTimeout(timer);
    if (!socket) return;
    socket.onclose = null;
    socket.close();
    socket = null;
  }

  function retry() {
    hangUp();
    timer = setTimeout(connect, Math.min(500 * 2 ** failures++, MAX_RETRY_MS) * (0.5 + Math.random() / 2));
  }

  function expectMore() {
    clearTimeout(timer);
    timer = setTimeout(() => {
      report(false);
      retry();
    }, SILENCE_MS);
  }

  async function connect() {
    hangUp();
    // A tab that nobody sees shows nothing new, so it takes none of a server's streams, and lets a local view rest.
    if (document.hidden) return;
    const mine = turn;
    const failure = await recognise().catch((error) => error);
    if (mine !== turn) return;
    if (failure) {
      report(false, failure);
      retry();
      return;
    }
    socket = new WebSocket(`${location.origin.replace("http", "ws")}${location.pathname}?part=events`);
    socket.onmessage = (event) => {
      expectMore();
      if (event.data === "changed") refresh();
    };
    // A socket does not say why it failed, and a fetch does.
    socket.onclose = () => {
      retry();
      refresh();
    };
    expectMore();
  }

  connect();
  setInterval(refresh, REFRESH_MS);
  document.addEventListener("visibilitychange", connect);
  return refresh;
}
